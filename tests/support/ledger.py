"""Two releases of a small library, as the jars that its makers would publish."""

import zipfile

from pracrepair.eval.recent.published import Published
from pracrepair.eval.released.layout import write_files
from pracrepair.system import process
from pracrepair.toolchain.jdk import tool_jdk

OLD_MAIN = {
    "ledger/Ledger.java": """package ledger;

public class Ledger {
    public static int clamp(int value, int most) {
        return value > most + 1 ? most : value;
    }

    public static String label(String name) {
        return name.trim();
    }

    public static int share(int total, int parts) {
        if (parts == 0) {
            throw new IllegalArgumentException("zero");
        }
        return total / parts;
    }

    public static int twice(int value) {
        return value + value;
    }
}
"""
}

NEW_MAIN = {
    "ledger/Ledger.java": """package ledger;

import java.util.Objects;

public class Ledger {
    public static int clamp(final int value, final int most) {
        return value > most ? most : value;
    }

    public static String label(final String name) {
        return orEmpty(name).trim();
    }

    private static String orEmpty(final String name) {
        return Objects.toString(name, "");
    }

    public static int share(final int total, final int parts) {
        if (parts == 0) {
            throw new IllegalArgumentException("No parts");
        }
        return total / parts;
    }

    public static int twice(final int value) {
        return 2 * value;
    }

    public static int thrice(final int value) {
        return 3 * value;
    }
}
"""
}

_SUITE = """package ledger;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class LedgerTest {
    @Test void clampsFarValues() { assertEquals(5, Ledger.clamp(9, 5)); }
    @Test void trims() { assertEquals("a", Ledger.label(" a ")); }
    @Test void waits() throws Exception { Thread.sleep(60_000); }
    @Test void listens() throws Exception {
        new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).close();
    }
    @Test void exits() { System.exit(1); }
%s}
"""

_ADDED_TESTS = """
    @Test void clampsNearValues() { assertEquals(10, Ledger.clamp(Ledger.twice(5) + 1, 10)); }
    @Test void clampsNegativeValues() { assertEquals(-3, Ledger.clamp(-2, -3)); }
    @Test void labelsNull() { assertEquals("", Ledger.label(null)); }
    @Test void triples() { assertEquals(6, Ledger.thrice(2)); }
    @Test void saysNoParts() {
        Exception thrown = assertThrows(IllegalArgumentException.class, () -> Ledger.share(1, 0));
        assertEquals("No parts", thrown.getMessage());
    }
"""

OLD_TESTS = {"ledger/LedgerTest.java": _SUITE % ""}
NEW_TESTS = {"ledger/LedgerTest.java": _SUITE % _ADDED_TESTS}


def publish(folder, version, main, tests, *, compiled=False):
    """The binary jar is empty unless `compiled` is set, which starts a JVM."""
    classes = folder / version / "classes"
    classes.mkdir(parents=True)
    if compiled:
        sources = write_files({name: text.encode() for name, text in main.items()}, folder / version)
        finished = process.run([tool_jdk().program("javac"), "--release", "8", "-d", classes, *sources], timeout=300)
        assert finished.status == 0, finished.output
    binary = {file.relative_to(classes).as_posix(): file.read_bytes() for file in classes.rglob("*.class")}
    jars = []
    for name, entries in {"binary": binary, "sources": main, "test-sources": tests}.items():
        jars.append(folder / version / f"{name}.jar")
        with zipfile.ZipFile(jars[-1], "w") as jar:
            for entry, content in entries.items():
                jar.writestr(entry, content)
    return Published(f"example:ledger:{version}", *jars, ())


def releases(folder, *, compiled=False):
    old = publish(folder, "1", OLD_MAIN, OLD_TESTS, compiled=compiled)
    return old, publish(folder, "2", NEW_MAIN, NEW_TESTS, compiled=compiled)
