"""The classes and reports that the user's own last build left, where they are newer than every input.

An input's time is the later of its modification and its change of status, so a file that was moved or restored with
an old date counts as new. A folder's time tells of a deletion.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pracrepair.project.builds.reports import REPORT_FILES, read_reports
from pracrepair.project.copy.project_files import Entry
from pracrepair.project.unread_files import OF_EDITORS, READ_BY_NO_BUILD
from pracrepair.settings import FILE_NAME
from pracrepair.source.layout import Layout
from pracrepair.values.records import TestReport

_DEBUG_TABLES = (b"LineNumberTable", b"LocalVariableTable")
_ECLIPSE_STUB = b"Unresolved compilation problem"


@dataclass(frozen=True)
class _SourceSet:
    """Where a build tool puts what it makes of a module's production code, or of its tests."""

    name: str
    classes: str
    generated: str


_SOURCE_SETS = {
    "Maven": (
        _SourceSet("main", "target/classes", "target/generated-sources/annotations"),
        _SourceSet("test", "target/test-classes", "target/generated-test-sources/test-annotations"),
    ),
    "Gradle": tuple(
        _SourceSet(name, f"build/classes/java/{name}", f"build/generated/sources/annotationProcessor/java/{name}")
        for name in ("main", "test")
    ),
}


class UsersBuild:
    def __init__(self, tool: str, entries: Iterable[Entry]) -> None:
        self._tool = tool
        self._modules: dict[str, Path] = {}
        """The folders that hold a `src`, by their paths from the project's root."""
        self._last_change = {"main": 0, "test": 0}
        """Of the inputs of each kind of source set, in any module."""
        for entry in entries if tool in _SOURCE_SETS else ():
            path = PurePosixPath(entry.path)
            if entry.kind == "folder" and path.name == "src":
                self._modules[str(path.parent)] = Path(entry.source).parent
            if _is_input(entry):
                changed = _changed(entry.source)
                is_of_tests = "/src/test/" in f"/{entry.path}/"
                for name in ("test",) if is_of_tests else self._last_change:
                    self._last_change[name] = max(self._last_change[name], changed)

    def copy_classes(self, root: Path) -> list[Path]:
        """Copy each folder of up-to-date classes into the working copy at `root`, and return those copies."""
        copies = []
        for path, module in self._modules.items():
            for sources in _SOURCE_SETS[self._tool]:
                if self._is_current(module, sources) and _can_be_traced(module / sources.classes):
                    for folder in (sources.classes, sources.generated):
                        self._copy(module / folder, root / path / folder, sources)
                    copies.append(Path(os.path.normpath(root / path / sources.classes)))
        return copies

    def suits(self, layout: Layout, copies: Collection[Path]) -> bool:
        """Whether the copied classes are those that the build would make, as far as its layout tells."""
        made = {folder: {file.stem for file in folder.rglob("*.class")} for folder in copies}
        for module in layout.modules:
            roots = {module.classes: module.source_roots} | dict.fromkeys(module.test_classes[:1], module.test_roots)
            sources = (
                (folder, file) for folder in made.keys() & roots for r in roots[folder] for file in _sources_in(r)
            )
            if any(file.stem not in made[folder] for folder, file in sources):  # As under another profile.
                return False
        # A module that the user left out may have come as an old jar, whose constants are now in others' classes.
        for module in layout.modules[:-1]:
            theirs = self._modules.get(Path(os.path.relpath(module.directory, layout.root)).as_posix())
            classes = _SOURCE_SETS[self._tool][0].classes
            if theirs and not _each_source_has_a_newer_class(theirs / "src" / "main" / "java", theirs / classes):
                return False
        return True

    def report(self) -> TestReport:
        return TestReport(results=tuple(read_reports(self.report_files())))

    def report_files(self) -> list[Path]:
        """The reports of the modules whose classes are up to date, if they were written after those."""
        files: list[Path] = []
        for module in self._modules.values():
            if self._is_current(module, tests := _SOURCE_SETS[self._tool][1]):
                compiled = max(file.stat().st_mtime_ns for file in (module / tests.classes).rglob("*.class"))
                files += self._reports_after(module, max(compiled, self._last_change[tests.name]))
        return files

    def _is_current(self, module: Path, sources: _SourceSet) -> bool:
        folder, changed = module / sources.classes, self._last_change[sources.name]
        written = [file.stat().st_mtime_ns for file in folder.rglob("*.class")]
        if not written or not _each_source_has_a_newer_class(module / "src" / sources.name / "java", folder):
            return False
        # Maven compiles a whole module anew. Gradle keeps classes that still hold, and checks that before it tests.
        return min(written) > changed or (self._tool == "Gradle" and any(self._reports_after(module, changed)))

    def _reports_after(self, module: Path, time: int) -> Iterator[Path]:
        return (file for file in module.glob(REPORT_FILES[self._tool][0]) if file.stat().st_mtime_ns > time)

    def _copy(self, folder: Path, copy: Path, sources: _SourceSet) -> None:
        """Maven leaves the copy of a deleted resource behind. The build copies the present ones again."""

        def outdated(parent: str, names: list[str]) -> list[str]:
            files = (Path(parent, name) for name in names if self._tool == "Maven")
            return [f.name for f in files if f.is_file() and f.stat().st_mtime_ns <= self._last_change[sources.name]]

        if folder.is_dir():
            shutil.copytree(folder, copy, ignore=outdated, copy_function=shutil.copyfile, dirs_exist_ok=True)


def _each_source_has_a_newer_class(root: Path, classes: Path) -> bool:
    pairs = ((source, (classes / source.relative_to(root)).with_suffix(".class")) for source in _sources_in(root))
    return all(made.is_file() and made.stat().st_mtime_ns > _changed(str(source)) for source, made in pairs)


def _sources_in(root: Path) -> Iterator[Path]:
    return (file for file in root.rglob("*.java") if not file.stem.endswith("-info"))


def _is_input(entry: Entry) -> bool:
    is_source = "src" in entry.path.split("/")
    if entry.kind == "folder":
        return is_source  # Any other changes whenever a build makes its output there, or the user saves a log.
    is_unread = entry.path == FILE_NAME or OF_EDITORS.match_file(entry.path)
    return not is_unread and (is_source or not READ_BY_NO_BUILD.match_file(entry.path))


def _changed(file: str) -> int:
    status = os.lstat(file)
    return max(status.st_mtime_ns, status.st_ctime_ns)


def _can_be_traced(folder: Path) -> bool:
    """Whether the classes have debug information, and none is what an IDE writes for code that does not compile."""
    found: set[bytes] = set()
    for file in folder.rglob("*.class"):
        content = file.read_bytes()
        found.update(mark for mark in (*_DEBUG_TABLES, _ECLIPSE_STUB) if mark in content)
    return found == set(_DEBUG_TABLES)
