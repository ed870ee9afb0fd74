"""Putting a bug's project, and its developers' fix, together from the two releases' jars."""

import zipfile
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

import jinja2

from pracrepair.errors import UsageError
from pracrepair.eval.members import remove, source_path, transplant
from pracrepair.eval.released.manifest import JUNIT, JVM_ARGS, ReleasedBug
from pracrepair.records import Changes
from pracrepair.source.syntax import Outline

MAIN = "src/main/java/"
TEST = "src/test/java/"

_PACKAGING = ("*/", "*.class", "META-INF/MANIFEST.MF", "META-INF/maven/*")


def make_project(bug: ReleasedBug, folder: Path) -> Path:
    """Write the buggy release, with its triggering test and without its further tests, as a Maven project."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already exists and is not an empty folder. Choose another, or delete it.")
    # The binary jar has the resources that the release's own build generated, such as time zone tables.
    resources = {f"src/main/resources/{name}": data for name, data in _entries(bug, bug.buggy, "").items()}
    files = {"pom.xml": _pom(bug), **main_sources(bug, bug.buggy), **resources, **_tests(bug)}
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def main_sources(bug: ReleasedBug, version: str) -> dict[str, bytes]:
    return {MAIN + name: data for name, data in _entries(bug, version, "sources").items() if name.endswith(".java")}


def developers_fix(bug: ReleasedBug) -> Changes:
    """The faulty methods as the fixed release has them, with the members that they need."""
    buggy, fixed = main_sources(bug, bug.buggy), main_sources(bug, bug.fixed)
    return {
        path: fixed[path] if bug.rewritten else _bytes(transplant(_text(buggy[path]), _text(fixed[path]), members))
        for path, members in _by_file(MAIN, (*bug.faulty_methods, *bug.also_changed)).items()
    }


def _tests(bug: ReleasedBug) -> dict[str, bytes]:
    own = _entries(bug, bug.buggy, "test-sources") if bug.has_suite else {}
    files = {_test_path(name): data for name, data in own.items()}
    if bug.borrowed.files or bug.borrowed.members:
        later = {_test_path(name): data for name, data in _entries(bug, bug.fixed, "test-sources").items()}
        files |= {path: later[path] for path in map(_test_path, bug.borrowed.files)}
        for path, members in _by_file(TEST, bug.borrowed.members).items():
            files[path] = _bytes(transplant(_text(files[path]), _text(later[path]), members))
    for path, members in _by_file(TEST, (*bug.release.omitted_tests, *bug.borrowed.without)).items():
        files[path] = _bytes(remove(_text(files[path]), members))
    for sample in sorted(bug.further_tests.parent.glob("*.java")):
        if sample != bug.further_tests:
            files[TEST + source_path(class_in(sample))] = sample.read_bytes()
    return files


def class_in(file: Path) -> str:
    return Outline(file.name, _text(file.read_bytes())).types[0].owner


def _entries(bug: ReleasedBug, version: str, classifier: str) -> dict[str, bytes]:
    omitted = (*_PACKAGING, *bug.release.omitted_files)
    with zipfile.ZipFile(bug.jar(version, classifier)) as jar:
        return {name: jar.read(name) for name in jar.namelist() if not any(fnmatchcase(name, o) for o in omitted)}


def _test_path(entry: str) -> str:
    return (TEST if entry.endswith(".java") else "src/test/resources/") + entry


def _by_file(root: str, members: Iterable[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for member in members:
        files.setdefault(root + source_path(member), []).append(member)
    return files


def _text(data: bytes) -> str:
    """Latin-1 maps every byte to a character and back, whatever the file's real encoding."""
    return data.decode("latin-1")


def _bytes(text: str) -> bytes:
    return text.encode("latin-1")


def _pom(bug: ReleasedBug) -> bytes:
    source = Path(__file__).with_name("pom.xml.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    dependencies = {"compile": bug.release.dependencies, "test": (JUNIT, *bug.release.test_dependencies)}
    pom: str = template.render(
        project=f"{bug.artifact}:{bug.buggy}", release=bug.release, dependencies=dependencies, jvm_args=JVM_ARGS
    )
    return pom.encode()
