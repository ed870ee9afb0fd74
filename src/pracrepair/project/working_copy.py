"""Copying a project as it is on disk, so that nothing we run can write to the user's files."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from pathspec import GitIgnoreSpec

from pracrepair.errors import UsageError
from pracrepair.home import digest, home
from pracrepair.project.repository import repository_top
from pracrepair.settings import FILE_NAME

MOST_FILES = 200_000
MOST_BYTES = 4 << 30

GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_NEVER_INPUT = {".git", ".hg", ".svn", ".idea", ".gradle", ".kotlin", ".venv", "node_modules", ".DS_Store"}
_PROJECT = PurePosixPath("project")


@dataclass(frozen=True)
class _Entry:
    kind: Literal["folder", "file", "link"]
    source: Path
    place: PurePosixPath
    """Under `project/`, or under `linked/` for what a symbolic link brings in from outside."""
    target: PurePosixPath = _PROJECT
    """The place that a link points to."""


def fingerprint(origin: Path, ignore: Sequence[str] = ()) -> str:
    """A key for the content that would be copied."""
    total = hashlib.sha256()
    for entry in _entries(origin, ignore):
        total.update(os.fsencode(f"{entry.kind}\0{entry.place}\0{entry.target}\0"))
        if entry.kind == "file":
            with entry.source.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def file_digests(origin: Path, ignore: Sequence[str] = ()) -> dict[str, str]:
    """The SHA-256 of each file that would be copied, by its path from the project's root."""
    digests = {}
    for entry in _entries(origin, ignore):
        if entry.kind == "file":
            with entry.source.open("rb") as file:
                digests[entry.place.as_posix().removeprefix("project/")] = hashlib.file_digest(
                    file, "sha256"
                ).hexdigest()
    return digests


def copy_project(origin: Path, tree: Path, ignore: Sequence[str] = ()) -> None:
    """Fill `tree`, with the project at `root_in(tree, origin)`. No link leads out of it, so it can be copied on."""
    root = root_in(tree, origin)

    def located(place: PurePosixPath) -> Path:
        return root / place.relative_to(_PROJECT) if place.is_relative_to(_PROJECT) else tree / place

    for entry in _entries(origin, ignore):
        if entry.place == _PROJECT / FILE_NAME:
            continue  # No build needs it, and a licence check would object to it.
        path = located(entry.place)
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry.kind == "folder":
            path.mkdir(exist_ok=True)
        elif entry.kind == "link":
            path.symlink_to(os.path.relpath(located(entry.target), path.parent), entry.source.is_dir())
        else:
            shutil.copyfile(entry.source, path)
            path.chmod(entry.source.stat().st_mode & 0o777 | stat.S_IWUSR)


def root_in(tree: Path, origin: Path) -> Path:
    # Gradle names a project after its folder, and Git knows a file by its path from the repository's top.
    return tree.joinpath(_PROJECT, *origin.relative_to(repository_top(origin)).parts[:-1], origin.name)


def _entries(origin: Path, ignore: Sequence[str]) -> list[_Entry]:
    origin = origin.resolve()
    entries, size = [], 0
    try:
        for entry in _Walk(origin, ignore).visit(origin, _PROJECT):
            entries.append(entry)
            size += entry.source.stat().st_size if entry.kind == "file" else 0
            if len(entries) > MOST_FILES or size > MOST_BYTES:
                raise UsageError(
                    f"{origin} holds more than {MOST_FILES:,} files or {MOST_BYTES >> 30} GB, which is too much to "
                    "copy. Name the folder of one build, or move large data out of it."
                )
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Check the path and its rights.") from error
    return entries


class _Walk:
    def __init__(self, origin: Path, ignore: Sequence[str]) -> None:
        self._ignored = GitIgnoreSpec.from_lines(ignore)
        self._home = home()
        self._gradle = any((origin / name).is_file() for name in GRADLE_FILES)
        self._places = {origin: _PROJECT}

    def visit(self, source: Path, place: PurePosixPath) -> Iterator[_Entry]:
        mode = source.lstat().st_mode
        path = "/".join(place.parts[1:]) + ("/" if stat.S_ISDIR(mode) else "")
        if place != _PROJECT and self._ignored.match_file(path):
            return
        if stat.S_ISLNK(mode):
            yield from self._link(source, place)
        elif stat.S_ISREG(mode):
            if not os.access(source, os.R_OK):
                return  # The user's own build cannot read it either.
            yield _Entry("file", source, place)
        elif stat.S_ISDIR(mode) and source != self._home:
            yield _Entry("folder", source, place)
            names = {child.name for child in source.iterdir()}
            # Test data may look like build output.
            left_out = set() if "src" in place.parts else self._derived(names)
            for name in sorted(names - left_out):
                yield from self.visit(source / name, place / name)

    def _derived(self, names: set[str]) -> set[str]:
        derived = set(_NEVER_INPUT)
        if "pom.xml" in names:
            derived.add("target")
        if self._gradle and names.intersection((*GRADLE_FILES, "src")):
            derived.add("build")
        if names.intersection(("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel")):
            derived.update(name for name in names if name.startswith("bazel-"))
        return derived

    def _link(self, source: Path, place: PurePosixPath) -> Iterator[_Entry]:
        real = Path(os.path.realpath(source))
        for known, known_place in self._places.items():
            if real.is_relative_to(known):
                yield _Entry("link", source, place, known_place / real.relative_to(known).as_posix())
                return
        if real.exists() and not any(known.is_relative_to(real) for known in self._places):
            target = self._places[real] = PurePosixPath("linked", digest(str(place)), real.name)
            yield from self.visit(real, target)
            yield _Entry("link", source, place, target)
