"""Running Joern on a project's sources."""

import json
import os
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pracrepair.cpg_loader.class_archive import ClassArchive, Spawn
from pracrepair.errors import EnvironmentFault
from pracrepair.source.layout import Layout
from pracrepair.source.sources import SourceFile
from pracrepair.system.home import cached, digest, home
from pracrepair.system.process import Command, Finished
from pracrepair.toolchain.java_tool import JSON_WRITER, JavaTool
from pracrepair.toolchain.jdk import EARLY_JIT, QUICK_START, Jdk, tool_jdk, write_argument_file

JOERN = JavaTool(
    "cpg",
    Path(__file__).parent / "java",
    libraries=("io.joern:javasrc2cpg_3:4.0.379",),
    exclusions=("org.gradle:*",),
    release=17,
    shared=(JSON_WRITER,),
)

Row = dict[str, Any]
"""A node's properties. Joern's own are in capitals."""
Edge = tuple[str, int | str, int | str, Row]
"""Type, the ids of both ends, properties."""


class Fragment(NamedTuple):
    nodes: list[tuple[str, Row]]
    """The nodes, each with its label."""
    edges: list[Edge]


_TIMEOUT = 3600
# A fixed young generation keeps the memory near what is live. Long expressions need the stack.
_MEMORY = ("-Xms352m", "-Xmn192m", "-Xss16m")
# The type solver reports each miss by an exception, from deep in the stack.
_CHEAP_EXCEPTIONS = "-XX:-StackTraceInThrowable"


class Joern:
    def __init__(self, layout: Layout, files: Sequence[SourceFile], spawn: Spawn, data_flow: bool) -> None:
        self._data_flow = str(data_flow)
        self._files = files
        self._spawn = spawn
        self._jdk = max((Jdk(module.jdk) for module in layout.modules), key=lambda jdk: jdk.version)
        paths = (path for module in layout.modules for path in (*module.compile_class_path, *module.tests.class_path))
        self._jars = [path for path in dict.fromkeys(paths) if path.suffix == ".jar" and path.is_file()]

    def key(self) -> str:
        """Stands for everything that the result depends on."""
        return digest(
            JOERN.jar().parent.name,
            str(self._jdk.version),
            self._data_flow,
            *(f"{jar.name} {jar.stat().st_size}" for jar in self._jars),
            *(part for file in self._files for part in (file.path, file.encoding, file.data)),
        )

    def run(self, folder: Path) -> Row:
        """Write the methods' bodies into `folder`, and return the declarations and calls."""
        staged = folder / "staged"
        staged.mkdir()
        # Joern reads UTF-8 alone, and numbers spare it whatever the real paths hold.
        paths = {}
        for number, file in enumerate(self._files):
            paths[f"{number}.java"] = file.path
            (staged / f"{number}.java").write_bytes("\n".join(file.lines).replace("\ufeff", " ").encode())
        (staged / "jars").write_text("".join(f"{jar}\n" for jar in self._jars), encoding="utf-8")
        archive = ClassArchive("Joern", JOERN.class_path()[1:], staged)
        arguments = (staged, self._jdk_classes(), staged / "jars", folder, self._data_flow)
        self._java(staged, "BuildGraph", *arguments, flags=archive.flags())
        archive.save(self._spawn)
        shutil.rmtree(staged)
        declarations: Row = json.loads((folder / "declarations.json").read_bytes())
        (folder / "declarations.json").unlink()
        types = [row | {"path": paths[row["file"]]} for row in declarations["types"] if row["file"] in paths]
        return declarations | {"types": sorted(types, key=lambda row: (row["path"], row.get("LINE_NUMBER", 0)))}

    def _jdk_classes(self) -> Path:
        """Joern reads jars and jmods. Some JDKs ship neither, and one jar is quicker to scan than all the jmods."""
        jdk = self._jdk
        if jdk.version == 8:
            return jdk.home
        folder = home() / "tools" / f"jdk-classes-{digest((jdk.home / 'release').read_bytes())}"
        return cached(folder, lambda partial: self._java(partial, "PackRuntime", jdk.home, partial / "classes.jar"))

    def _java(self, scratch: Path, main: str, *arguments: Path | str, flags: Sequence[str] = ()) -> None:
        ours, *libraries = map(str, JOERN.class_path())
        class_path = write_argument_file(scratch / "arguments", ["-cp", os.pathsep.join((*libraries, ours))])
        java: Command = [
            tool_jdk().program("java"),
            *QUICK_START,
            *_MEMORY,
            _CHEAP_EXCEPTIONS,
            *EARLY_JIT,
            *flags,
            "-Dfile.encoding=UTF-8",
            class_path,
        ]
        with self._spawn([*java, f"pracrepair.cpg.{main}", *arguments]) as child:
            status = child.wait(_TIMEOUT)
        if status != 0:
            cause = "did not finish within an hour" if status is None else "failed"
            raise EnvironmentFault(
                f"Joern {cause} on this project. Check the free memory and disk, or go on with --variant no-context, "
                f"which needs no code graph.\n{Finished(status, child.output).tail()[-2000:]}"
            )


def read_body(folder: Path, offset: int, size: int) -> Fragment:
    with (folder / "bodies").open("rb") as bodies:
        bodies.seek(offset)
        return Fragment(*json.loads(zlib.decompress(bodies.read(size))))
