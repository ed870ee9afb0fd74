"""Putting a bug's project, and its developers' fix, together from the two releases' jars."""

from pathlib import Path

from pracrepair.eval.members import remove, source_path, transplant
from pracrepair.eval.released import layout
from pracrepair.eval.released.layout import MAIN, TEST, as_bytes, as_text, by_file
from pracrepair.eval.released.manifest import JUNIT, ReleasedBug
from pracrepair.source.syntax import Outline
from pracrepair.values.records import Changes


def make_project(bug: ReleasedBug, folder: Path) -> Path:
    """Write the buggy release, with its triggering test and without its further tests, as a Maven project."""
    layout.require_empty(folder)
    pom = layout.pom(f"{bug.artifact}:{bug.buggy}", bug.release, (JUNIT, *bug.release.test_dependencies))
    resources = layout.resource_files(bug.jar(bug.buggy), bug.release)
    layout.write_files({"pom.xml": pom, **main_sources(bug, bug.buggy), **resources, **_tests(bug)}, folder)
    return folder


def main_sources(bug: ReleasedBug, version: str) -> dict[str, bytes]:
    return layout.main_files(bug.jar(version, "sources"), bug.release)


def developers_fix(bug: ReleasedBug) -> Changes:
    """The faulty methods as the fixed release has them, with the members that they need."""
    buggy, fixed = main_sources(bug, bug.buggy), main_sources(bug, bug.fixed)
    return {
        path: fixed[path] if bug.rewritten else _transplanted(buggy[path], fixed[path], members)
        for path, members in by_file(MAIN, (*bug.faulty_methods, *bug.also_changed)).items()
    }


def _tests(bug: ReleasedBug) -> dict[str, bytes]:
    files = layout.suite_files(bug.jar(bug.buggy, "test-sources"), bug.release) if bug.has_suite else {}
    if bug.borrowed.files or bug.borrowed.members:
        later = layout.suite_files(bug.jar(bug.fixed, "test-sources"), bug.release)
        files |= {path: later[path] for path in map(layout.path_in_suite, bug.borrowed.files)}
        for path, members in by_file(TEST, bug.borrowed.members).items():
            files[path] = _transplanted(files[path], later[path], members)
    for path, members in by_file(TEST, (*bug.release.omitted_tests, *bug.borrowed.without)).items():
        files[path] = as_bytes(remove(as_text(files[path]), members))
    for sample in sorted(bug.further_tests.parent.glob("*.java")):
        if sample != bug.further_tests:
            files[TEST + source_path(class_in(sample))] = sample.read_bytes()
    return files


def class_in(file: Path) -> str:
    return Outline(file.name, as_text(file.read_bytes())).types[0].owner


def _transplanted(taker: bytes, donor: bytes, members: list[str]) -> bytes:
    return as_bytes(transplant(as_text(taker), as_text(donor), members))
