"""The tool that shows a class of a dependency or of the JDK."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pracrepair.errors import BadReference
from pracrepair.source.layout import Module
from pracrepair.source.sources import SourceFile
from pracrepair.system import process
from pracrepair.toolchain.jdk import Jdk
from pracrepair.tools.definition import Page, Tool
from pracrepair.tools.listings import listing
from pracrepair.tools.paging import paged
from pracrepair.workspace.workspace import Workspace

_JAVAP_SECONDS = 30
_NAME = re.compile(r"\w[\w$]*(\.\w[\w$]*)*")


@Tool
def get_library_class(
    workspace: Workspace,
    name: Annotated[str, Field(description="With or without its package")],
    member: Annotated[str | None, Field(description="Only the methods whose names hold this")] = None,
    page: Page = 1,
) -> str:
    """A class of a dependency: its source if that is on this machine, or else its signatures."""
    if not _NAME.fullmatch(name := name.strip()):
        raise BadReference(f"Cannot read {name!r} as a class. Write it as pkg.Class or Class.")
    modules = workspace.project.layout.modules
    found = {binary: (module, jar) for module, jar, binary in reversed(list(_classes_named(modules, name)))}
    if len(found) > 1:
        raise BadReference(f"{name} is ambiguous. Choose from {'; '.join(sorted(found)[:12])}.")
    if not found:
        return paged(f"{name}, from the JDK", _signatures(modules[0], None, name, member), page)
    [(binary, (module, jar))] = found.items()
    if file := _source(jar, binary):
        return paged(f"{binary}, from the sources of {jar.name}", _code(file, binary, member), page)
    return paged(
        f"{binary}, from {jar.name}, which has no sources here", _signatures(module, jar, binary, member), page
    )


def _classes_named(modules: tuple[Module, ...], name: str) -> Iterator[tuple[Module, Path, str]]:
    wanted = "." + name.replace("$", ".")
    jars = {jar: module for module in modules for jar in (*module.compile_class_path, *module.tests.class_path)}
    for jar, module in jars.items():
        for entry in _entries(jar):
            binary = entry.removesuffix(".class").replace("/", ".")
            is_class = entry.endswith(".class") and not entry.startswith("META-INF/")
            if is_class and f".{binary}".replace("$", ".").endswith(wanted):
                yield module, jar, binary


def _entries(jar: Path) -> list[str]:
    if not zipfile.is_zipfile(jar):
        return []
    with zipfile.ZipFile(jar) as archive:
        return archive.namelist()


def _source(jar: Path, binary: str) -> SourceFile | None:
    """Maven keeps the sources beside the jar, and Gradle in a folder beside the jar's."""
    path = binary.partition("$")[0].replace(".", "/") + ".java"
    for sources in jar.parent.parent.glob(f"*/{jar.stem}-sources.jar"):
        if path in _entries(sources):
            return SourceFile(path, zipfile.Path(sources, path).read_bytes(), "utf-8", "other")
    return None


def _code(file: SourceFile, binary: str, member: str | None) -> list[str]:
    types = [declared for declared in file.outline.types if declared.owner == binary]
    methods = [m for m in file.outline.methods if m.owner == binary and member and member.lower() in m.name.lower()]
    if member and not methods:
        raise BadReference(f"{binary} declares no method like {member}. Leave out member to see them all.")
    return [row for found in methods or types for row in listing(file, found).splitlines()]


def _signatures(module: Module, jar: Path | None, binary: str, member: str | None) -> list[str]:
    class_path = ["-cp", str(jar)] if jar else []
    command = [str(Jdk(module.jdk).program("javap")), "-protected", "-constants", *class_path, binary]
    finished = process.run(command, timeout=_JAVAP_SECONDS, cwd=module.jdk)
    if finished.status != 0:
        raise BadReference(f"No dependency has a class {binary}. For one of the JDK, give its package too.")
    rows = [
        row.replace("java.lang.", "") for row in finished.output.splitlines() if not row.startswith("Compiled from")
    ]
    return [*rows[:1], *(row for row in rows[1:] if not member or member.lower() in row.lower())]
