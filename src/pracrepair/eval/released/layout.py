"""Where a release's files go in a Maven project, and the POM that builds them."""

import zipfile
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

import jinja2

from pracrepair.errors import UsageError
from pracrepair.eval.members import source_path
from pracrepair.eval.released.manifest import JVM_ARGS, Release
from pracrepair.values.records import Changes

MAIN = "src/main/java/"
TEST = "src/test/java/"
TEST_RESOURCES = "src/test/resources/"

_PACKAGING = ("*/", "*.class", "META-INF/MANIFEST.MF", "META-INF/maven/*")


def main_files(sources_jar: Path, release: Release) -> dict[str, bytes]:
    return {MAIN + name: data for name, data in _entries(sources_jar, release).items() if name.endswith(".java")}


def resource_files(binary_jar: Path, release: Release) -> dict[str, bytes]:
    """The binary jar has the resources that the release's own build generated, such as time zone tables."""
    return {f"src/main/resources/{name}": data for name, data in _entries(binary_jar, release).items()}


def suite_files(test_sources_jar: Path, release: Release) -> dict[str, bytes]:
    return {path_in_suite(name): data for name, data in _entries(test_sources_jar, release).items()}


def path_in_suite(entry: str) -> str:
    return (TEST if entry.endswith(".java") else TEST_RESOURCES) + entry


def by_file(root: str, members: Iterable[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for member in members:
        files.setdefault(root + source_path(member), []).append(member)
    return files


def as_text(data: bytes) -> str:
    """Latin-1 maps every byte to a character and back, whatever the file's real encoding."""
    return data.decode("latin-1")


def as_bytes(text: str) -> bytes:
    return text.encode("latin-1")


def pom(coordinate: str, release: Release, test_dependencies: Iterable[str]) -> bytes:
    source = Path(__file__).with_name("pom.xml.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    dependencies = {"compile": release.dependencies, "test": test_dependencies}
    jvm_args = (*JVM_ARGS, *release.jvm_args)
    text: str = template.render(project=coordinate, release=release, dependencies=dependencies, jvm_args=jvm_args)
    return text.encode()


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already exists and is not an empty folder. Choose another, or delete it.")


def write_files(files: Changes, folder: Path) -> list[Path]:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return [folder / path for path in files]


def affected_files(sources: Mapping[str, bytes], changes: Changes) -> dict[str, bytes]:
    """The changed files, and those that name a changed class and so may have inlined one of its constants."""
    names = [Path(path).stem.encode() for path in changes]
    return {path: data for path, data in sources.items() if any(name in data for name in names)} | dict(changes)


def _entries(jar: Path, release: Release) -> dict[str, bytes]:
    omitted = (*_PACKAGING, *release.omitted_files)
    with zipfile.ZipFile(jar) as opened:
        return {name: opened.read(name) for name in opened.namelist() if not any(fnmatchcase(name, o) for o in omitted)}
