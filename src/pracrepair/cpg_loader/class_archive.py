"""Joern and Neo4j spend seconds loading classes. Their first run lists them, and later runs map an archive of them."""

import contextlib
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from pracrepair.system.home import cached, digest, home
from pracrepair.system.process import Child
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk, write_argument_file

log = logging.getLogger(__name__)

Spawn = Callable[..., Child]
"""Starts a `Child` that ends with its owner."""

_LONGEST_LINE = 4000


class ClassArchive:
    """A class data archive for one run of a JVM whose class path starts with `jars`.

    The JVM ignores an archive that does not fit.
    """

    def __init__(self, name: str, jars: Sequence[Path], scratch: Path) -> None:
        self._name = name
        self._jars = jars
        self._listing = scratch / "loaded-classes"
        self._java = tool_jdk().program("java")
        versions = (f"{file} {file.stat().st_mtime_ns}" for file in (self._java.resolve(), *jars))
        self._folder = home() / "tools" / f"archive-{name}-{digest(*versions)}"

    @property
    def is_missing(self) -> bool:
        return not self._folder.is_dir()

    def flags(self) -> list[str]:
        if self.is_missing:
            return [f"-XX:DumpLoadedClassList={self._listing}"]
        return [f"-XX:SharedArchiveFile={archive}" for archive in self._folder.glob("*.jsa")]

    def save(self, spawn: Spawn) -> None:
        """Call once the JVM has done typical work. A JVM that cannot make an archive is not asked again."""
        if self._listing.is_file():
            with contextlib.suppress(InterruptedError):  # Killed on the way: the next run tries again.
                cached(self._folder, lambda folder: self._dump(folder, spawn))

    def _dump(self, folder: Path, spawn: Spawn) -> None:
        log.info("Preparing %s to start faster (once)", self._name)
        # The JVM may still be writing the last line, and it writes longer lines than it can read.
        lines = self._listing.read_bytes().split(b"\n")[:-1]
        (folder / "classes").write_bytes(b"".join(line + b"\n" for line in lines if len(line) < _LONGEST_LINE))
        class_path = write_argument_file(folder / "arguments", ["-cp", os.pathsep.join(map(str, self._jars))])
        files = (f"-XX:SharedClassListFile={folder / 'classes'}", f"-XX:SharedArchiveFile={folder / 'classes.jsa'}")
        with spawn([self._java, *QUICK_START, "-Xshare:dump", *files, class_path]) as child:
            status = child.wait(600)
        if status is None or status < 0:
            raise InterruptedError
        if status != 0:
            (folder / "classes.jsa").unlink(missing_ok=True)
