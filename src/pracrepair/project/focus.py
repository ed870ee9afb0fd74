"""The test classes that a piece of work starts from, found before anything is built."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath

from pracrepair.project.builds.reports import REPORT_FILES, read_reports
from pracrepair.project.copy.size_limits import entries_of
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.source.test_names import words_of
from pracrepair.values.records import Record

_LANGUAGES = (".java", ".kt", ".groovy")
_TELLS_OF_FAILURES = re.compile(rb'<testsuite\b[^>]*\b(?:failures|errors)="[1-9]')
_HEADING_BYTES = 4096


class Focus(Record):
    """Empty for the whole project."""

    classes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """Their sources, which tell the modules."""

    def __bool__(self) -> bool:
        return bool(self.classes)


def named_focus(origin: Path, ignore: Sequence[str], names: Sequence[str]) -> Focus:
    """Every test class that the names can mean. It is empty unless each name means one."""
    files = test_sources(origin, ignore)
    chosen = [files_named(name, files) for name in names]
    return _focus(origin, {path for paths in chosen for path in paths}) if all(chosen) else Focus()


def reported_focus(origin: Path, ignore: Sequence[str], within: Path) -> Focus:
    """The classes that fail in the reports of the user's last build, under the folder `within`."""
    files = test_sources(origin, ignore)
    modules = {origin / path.partition("src/")[0] for path in files}
    folders = [folder for folder in modules if folder.is_relative_to(within) or within.is_relative_to(folder / "src")]
    reports = [file for folder in folders for pattern in chain(*REPORT_FILES.values()) for file in folder.glob(pattern)]
    failures = (result for result in read_reports(filter(_has_failures, reports)) if result.broken)
    classes = {TestId.parse(failure.id).outer_class for failure in failures}
    stems = {name.rpartition(".")[2] for name in classes}
    alike = (path for path in files if PurePosixPath(path).stem in stems)
    return _focus(origin, [path for path in alike if _class_of(origin, path) in classes])


def folder_focus(origin: Path, ignore: Sequence[str], folder: Path) -> Focus:
    """The classes among the tests' sources under a folder."""
    return _focus(origin, [path for path in test_sources(origin, ignore) if (origin / path).is_relative_to(folder)])


def files_named(name: str, paths: Iterable[str]) -> list[str]:
    """The source files whose class a test's name, as a person wrote it, may speak of."""
    words = words_of(name)
    return [path for path in paths if any(fnmatch.fnmatchcase(PurePosixPath(path).stem, word) for word in words)]


def source_set_of(path: str) -> str | None:
    """Returns NAME for a source file under `src/NAME/java`, or under the folder of another language."""
    found = re.search(r"(?:^|/)src/([^/]+)/(?:java|kotlin|groovy)/", path)
    return found[1] if found else None


def test_sources(origin: Path, ignore: Sequence[str]) -> list[str]:
    paths = (entry.path for entry in entries_of(origin, ignore) if entry.kind == "file")
    return [path for path in paths if path.endswith(_LANGUAGES) and _lies_among_tests(path)]


def _lies_among_tests(path: str) -> bool:
    is_apart = "test" in path.rpartition("/")[0].lower() or source_set_of(path) is not None
    return is_apart and "src/main/" not in path and "/resources/" not in path


def _focus(origin: Path, paths: Collection[str]) -> Focus:
    return Focus(classes=tuple(sorted({_class_of(origin, path) for path in paths})), files=tuple(sorted(paths)))


def _class_of(origin: Path, path: str) -> str:
    data = (origin / path).read_bytes()
    if not path.endswith(".java"):  # Kotlin and Groovy need no semicolon.
        data = re.sub(rb"(?m)^(package [\w.]+)\s*$", rb"\1;", data)
    return qualified_name(SourceFile(path, data, "utf-8", "test"))


def _has_failures(report: Path) -> bool:
    """By its heading, since reports can be huge."""
    try:
        with report.open("rb") as file:
            return bool(_TELLS_OF_FAILURES.search(file.read(_HEADING_BYTES)))
    except OSError:
        return False
