"""Copying a project as it is on disk, so that nothing we run can write to the user's files."""

import hashlib
import os
import shutil
import stat
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pracrepair.errors import UsageError
from pracrepair.project.copy.project_files import GRADLE_FILES, PROJECT, Entry, walk
from pracrepair.project.copy.repository import repository_top
from pracrepair.project.copy.size_limits import MOST_BYTES, MOST_FILES, within_limits
from pracrepair.settings import FILE_NAME

__all__ = ["GRADLE_FILES", "MOST_BYTES", "MOST_FILES", "copy_project", "file_digests", "fingerprint", "root_in"]

_TOP = "p"
"""The folder in a tree that holds the project. It is short, since Windows allows a path only 260 characters."""


def fingerprint(origin: Path, ignore: Sequence[str] = ()) -> str:
    """A key for the content that would be copied."""
    total = hashlib.sha256()
    for entry in _entries(origin, ignore):
        total.update(os.fsencode(f"{entry.kind}\0{entry.place}\0{entry.target}\0"))
        if entry.kind == "file":
            total.update(_sha256(entry))
    return total.hexdigest()[:16]


def file_digests(origin: Path, ignore: Sequence[str] = ()) -> dict[str, str]:
    """The SHA-256 of each file that would be copied, by its path from the project's root."""
    return {entry.path: _sha256(entry).hex() for entry in _entries(origin, ignore) if entry.kind == "file"}


def copy_project(origin: Path, tree: Path, ignore: Sequence[str] = ()) -> None:
    """Fill `tree`, with the project at `root_in(tree, origin)`. No link leads out of it, so it can be copied on."""
    root = root_in(tree, origin)

    def located(place: str) -> Path:
        path = PurePosixPath(place)
        return root / path.relative_to(PROJECT) if path.is_relative_to(PROJECT) else tree / path

    for entry in _entries(origin, ignore):
        if entry.place == f"{PROJECT}/{FILE_NAME}":
            continue  # No build needs it, and a licence check would object to it.
        path = located(entry.place)
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry.kind == "folder":
            path.mkdir(exist_ok=True)
        elif entry.kind == "link":
            path.symlink_to(os.path.relpath(located(entry.target), path.parent), Path(entry.source).is_dir())
        else:
            shutil.copyfile(entry.source, path)
            path.chmod(Path(entry.source).stat().st_mode & 0o777 | stat.S_IWUSR)


def root_in(tree: Path, origin: Path) -> Path:
    # Gradle names a project after its folder, and Git knows a file by its path from the repository's top.
    return tree.joinpath(_TOP, *origin.relative_to(repository_top(origin)).parts[:-1], origin.name)


def _entries(origin: Path, ignore: Sequence[str]) -> list[Entry]:
    origin = origin.resolve()
    try:
        return within_limits(origin, walk(origin, ignore))
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Check the path and its rights.") from error


def _sha256(entry: Entry) -> bytes:
    with Path(entry.source).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
