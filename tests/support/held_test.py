"""A Java test that tells when it has begun, and does not end while it is held."""

from tests.support.projects import junit_class


class HeldTest:
    def __init__(self, folder):
        self._folder, self._hold = folder, folder / "hold"

    def files(self):
        waits = f"""@Test public void waits() throws Exception {{
            java.io.File.createTempFile("run", ".began", new java.io.File("{self._folder.as_posix()}"));
            while (new java.io.File("{self._hold.as_posix()}").exists()) Thread.sleep(10);
        }}"""
        return junit_class("HeldTest", waits)

    def runs(self):
        return len(list(self._folder.glob("*.began")))

    def hold(self):
        self._hold.touch()

    def release(self):
        self._hold.unlink()
