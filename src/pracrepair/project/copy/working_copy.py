"""Copying a project as it is on disk, so that nothing we run can write to the user's files."""

import os
import shutil
import stat
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pracrepair.project.copy.overlay import NO_OVERLAY, Overlay
from pracrepair.project.copy.project_files import PROJECT
from pracrepair.project.copy.repository import repository_top
from pracrepair.project.copy.size_limits import entries_of
from pracrepair.project.copy.snapshot import Snapshot
from pracrepair.settings import FILE_NAME

_TOP = "p"
"""The folder in a tree that holds the project. It is short, since Windows allows a path only 260 characters."""


def fingerprint(origin: Path, ignore: Sequence[str] = ()) -> str:
    """A key for the content that would be copied."""
    return Snapshot.take(origin, ignore).fingerprint


def file_digests(origin: Path, ignore: Sequence[str] = ()) -> dict[str, str]:
    """The SHA-256 of each file that would be copied, by its path from the project's root."""
    items = Snapshot.take(origin, ignore).items
    files = (entry for entry in entries_of(origin, ignore) if entry.kind == "file" and entry.place in items)
    return {entry.path: items[entry.place].sha256 for entry in files}


def copy_project(origin: Path, tree: Path, ignore: Sequence[str] = (), overlay: Overlay = NO_OVERLAY) -> None:
    """Fill `tree`, with the project at `root_in(tree, origin)`. No link leads out of it, so it can be copied on."""
    root = root_in(tree, origin)

    def located(place: str) -> Path:
        path = PurePosixPath(place)
        return root / path.relative_to(PROJECT) if path.is_relative_to(PROJECT) else tree / path

    for entry in overlay.over(entries_of(origin, ignore)):
        if entry.place == f"{PROJECT}/{FILE_NAME}":
            continue  # No build needs it, and a licence check would object to it.
        path = Path(os.path.normpath(located(entry.place)))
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
