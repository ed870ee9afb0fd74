"""Our own Java code ships as source and is built once into the cache."""

import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.system import process
from pracrepair.system.home import cached, digest, home
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk, write_argument_file

JSON_WRITER = Path(__file__).parent / "java" / "json"
CLASS_VERSION = Path(__file__).parent / "java" / "versions"


@dataclass(frozen=True)
class JavaTool:
    """One jar of ours. Declare it at module level, where the Java linter finds it."""

    name: str
    sources: Path
    """A source root. Files in it that are not Java go into the jar as they are."""
    libraries: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    provided: tuple["str | JavaTool", ...] = ()
    """Libraries and tools of ours that it is compiled against, and that something else supplies when it runs."""
    release: int = 8
    manifest: str = ""
    shared: tuple[Path, ...] = ()
    """Further roots of Java sources, which other tools compile into their jars too."""

    def jar(self) -> Path:
        return cached(home() / "tools" / f"{self.name}-{self._key()}", self._build) / f"{self.name}.jar"

    def class_path(self) -> list[Path]:
        return [self.jar(), *fetch_jars(self.libraries, self.exclusions)]

    def compile(self, into: Path, flags: Sequence[str] = ()) -> process.Finished:
        jdk = tool_jdk(self.release)
        class_path = [
            *fetch_jars(self.libraries, self.exclusions),
            *fetch_jars([needed for needed in self.provided if isinstance(needed, str)]),
            *(needed.jar() for needed in self.provided if isinstance(needed, JavaTool)),
        ]
        arguments = [
            *(("--release", str(self.release)) if jdk.version > 8 else ()),
            *("-g", "-proc:none", "-encoding", "UTF-8", "-d", str(into), *flags),
            *("-cp", os.pathsep.join(map(str, (into, *class_path)))),
            *(str(file) for file in self._files() if file.suffix == ".java"),
        ]
        listing = write_argument_file(into.with_suffix(".arguments"), arguments, javac=jdk)
        return process.run([jdk.program("javac"), *(f"-J{flag}" for flag in QUICK_START), listing], timeout=600)

    def _files(self) -> list[Path]:
        return sorted(file for root in (self.sources, *self.shared) for file in root.rglob("*") if file.is_file())

    def _key(self) -> str:
        provided = (needed if isinstance(needed, str) else needed._key() for needed in self.provided)
        contents = (file.read_bytes() for file in self._files())
        return digest(str(self.release), self.manifest, *self.libraries, *provided, *contents)

    def _build(self, folder: Path) -> None:
        classes = folder / "classes"
        classes.mkdir()
        finished = self.compile(classes)
        if finished.status != 0:
            raise EnvironmentFault(f"Cannot compile PracRepair's {self.name}. Check the JDK.\n{finished.tail(40)}")
        with zipfile.ZipFile(folder / f"{self.name}.jar", "w", strict_timestamps=False) as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{self.manifest}\n")
            for file in sorted(classes.rglob("*.class")):
                jar.write(file, file.relative_to(classes))
            for file in self._files():
                if file.suffix != ".java":
                    jar.write(file, file.relative_to(self.sources))
