"""Other versions of the project, as the explorer loads them."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from pracrepair.source.layout import Layout, Module
from pracrepair.system.home import digest
from pracrepair.testing.jvm.frameworks import find_frameworks
from pracrepair.testing.service import TestService
from pracrepair.values.records import DELETED, Changes
from pracrepair.verdict.witnesses.explorer import LoadedVersion


def compiled_version(service: TestService, changes: Changes) -> LoadedVersion | None:
    """Compiles changes to Java files in memory, or returns None if only the build can compile them."""
    sources = service.project.sources
    if service.project.only_build_can_run(changes):
        return None
    compilation = service.compile({path: b"" if data is DELETED else data for path, data in changes.items()})
    if not compilation.ok:
        return None
    files = (sources[path] for path in changes if path in sources.files and sources[path].role == "main")
    declared = {declaration.owner for file in files for declaration in file.outline.types}
    # A single method's compilation leaves the file's other classes as they are.
    absent = declared - compilation.bytecode.keys() if compilation.outputs else set()
    classes = {name: code for name, code in compilation.bytecode.items() if name not in compilation.test_homes}
    tests = {name: code for name, code in compilation.bytecode.items() if name in compilation.test_homes}
    return LoadedVersion(name_of(changes), classes, tests, absent=frozenset(absent))


def built_version(module: Module, built: Layout, changes: Changes) -> LoadedVersion | None:
    """Returns the production code and the libraries of another build, beneath the project's own test classes."""
    other = next((other for other in built.modules if other.name == module.name), None)
    if not other:
        return None
    frameworks = find_frameworks(other.tests.class_path)
    entries = (entry for entry in frameworks.class_path if entry not in (*frameworks.lasting, *other.test_classes))
    return LoadedVersion(f"built {name_of(changes)}", {}, class_path=(*module.test_classes, *entries))


def changed_packages(layout: Layout, other: Layout) -> set[str]:
    """Returns the packages of the libraries that one layout has and the other has not, or has in another version."""
    ours, theirs = ({jar for m in one.modules for jar in m.tests.class_path} for one in (layout, other))
    return set(_packages(jar for jar in ours - theirs if not jar.is_relative_to(layout.root)))


def name_of(changes: Changes) -> str:
    return digest(*(part for item in sorted(changes.items()) for part in item))


def _packages(jars: Iterable[Path]) -> Iterable[str]:
    for jar in filter(zipfile.is_zipfile, jars):
        with zipfile.ZipFile(jar) as archive:
            names = (name for name in archive.namelist() if name.endswith(".class") and "-" not in name)
            yield from (name.rpartition("/")[0].replace("/", ".") for name in names if "/" in name)
