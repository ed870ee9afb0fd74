"""Walking a project's folder for the files that its build may read."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from pathspec import GitIgnoreSpec

from pracrepair.errors import UsageError
from pracrepair.project.copy.build_top import GRADLE_FILES, builds_outside, parents_outside
from pracrepair.project.copy.repository import repository_top
from pracrepair.system.home import digest, home

PROJECT = "project"
_NEVER_INPUT = {".git", ".hg", ".svn", ".idea", ".gradle", ".kotlin", ".venv", "node_modules", ".DS_Store"}


@dataclass(frozen=True, slots=True)
class Entry:
    """A folder, file or link. Its paths are plain text, since a walk may meet a million."""

    kind: Literal["folder", "file", "link"]
    source: str
    path: str
    """From the project's root, as the user knows it."""
    place: str
    """Under `project/`, or under `linked/` for what a symbolic link brings in from outside."""
    size: int = 0
    target: str = PROJECT
    """The place that a link points to."""


def walk(origin: Path, ignore: Sequence[str]) -> Iterator[Entry]:
    """All but build output, what cannot be read, and what matches the .gitignore patterns of `ignore`.

    Parent POMs and included builds that lie outside come last.
    """
    walker = _Walk(origin, ignore)
    yield from walker.visit(str(origin), "", PROJECT)
    # The copy has the folders from the repository's top, and two more above those.
    room = len(origin.relative_to(repository_top(origin)).parts[1:]) + 2
    for path in parents_outside(origin):
        if path.split("/").count("..") <= room:
            yield Entry("file", os.path.normpath(origin / path), path, f"{PROJECT}/{path}")
    for path in builds_outside(origin):
        if path.split("/").count("..") <= room:
            yield from walker.visit(os.path.normpath(origin / path), path, f"{PROJECT}/{path}")


class _Walk:
    def __init__(self, origin: Path, ignore: Sequence[str]) -> None:
        try:
            self._ignored = GitIgnoreSpec.from_lines(ignore)
        except ValueError as error:
            raise UsageError(f"The setting `ignore` takes patterns as in .gitignore. {error}. Correct it.") from error
        self._home = str(home())
        self._gradle = any((origin / name).is_file() for name in GRADLE_FILES)
        self._places = {origin: PurePosixPath(PROJECT)}

    def visit(self, source: str, path: str, place: str) -> Iterator[Entry]:
        if path and self._is_ignored(source, path):
            return
        try:
            status = os.lstat(source)
        except FileNotFoundError:
            if not path:
                raise
            return  # An editor's file may be gone again.
        if stat.S_ISLNK(status.st_mode):
            yield from self._link(source, path, place)
        elif stat.S_ISREG(status.st_mode):
            if os.access(source, os.R_OK):  # Otherwise the user's own build cannot read it either.
                yield Entry("file", source, path, place, status.st_size)
        elif stat.S_ISDIR(status.st_mode) and source != self._home:
            yield from self._folder(source, path, place)

    def _is_ignored(self, source: str, path: str) -> bool:
        return bool(self._ignored.patterns) and self._ignored.match_file(f"{path}/" if Path(source).is_dir() else path)

    def _folder(self, source: str, path: str, place: str) -> Iterator[Entry]:
        if path and not os.access(source, os.R_OK | os.X_OK):
            return
        yield Entry("folder", source, path, place)
        names = set(os.listdir(source))  # noqa: PTH208
        # Test data may look like build output.
        left_out = set() if "src" in place.split("/") else self._derived(names)
        for name in sorted(names - left_out):
            yield from self.visit(f"{source}{os.sep}{name}", f"{path}/{name}" if path else name, f"{place}/{name}")

    def _derived(self, names: set[str]) -> set[str]:
        derived = set(_NEVER_INPUT)
        if "pom.xml" in names:
            derived.add("target")
        if self._gradle and names.intersection((*GRADLE_FILES, "src")):
            derived.add("build")
        if names.intersection(("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel")):
            derived.update(name for name in names if name.startswith("bazel-"))
        return derived

    def _link(self, source: str, path: str, place: str) -> Iterator[Entry]:
        real = Path(os.path.realpath(source))
        for known, known_place in self._places.items():
            if real.is_relative_to(known):
                yield Entry("link", source, path, place, target=str(known_place / real.relative_to(known).as_posix()))
                return
        if os.access(real, os.F_OK) and not any(known.is_relative_to(real) for known in self._places):
            target = self._places[real] = PurePosixPath("linked", digest(place), real.name)
            yield from self.visit(str(real), path, str(target))
            yield Entry("link", source, path, place, target=str(target))
