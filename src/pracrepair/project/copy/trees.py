"""Removing and copying folders in which tests may have done anything."""

import os
import shutil
import stat
from pathlib import Path


def remove(path: Path) -> None:
    """A file, a link or a whole folder, whatever its rights. Harmless if it is absent."""
    if path.is_symlink() or not path.is_dir():
        if os.name == "nt" and path.is_file():
            path.chmod(stat.S_IWRITE)
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(stat.S_IRWXU)
        for entry in path.iterdir():
            remove(entry)
        path.rmdir()


def copy(source: Path, target: Path) -> None:
    """A file, a link or a whole folder, with its times, by which `alike` knows it again."""
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def alike(one: Path, other: Path) -> bool:
    """Whether two files or links are copies that nothing has written to."""
    try:
        first, second = one.lstat(), other.lstat()
    except OSError:
        return False
    if stat.S_ISLNK(first.st_mode) and stat.S_ISLNK(second.st_mode):
        return one.readlink() == other.readlink()
    return (first.st_mode, first.st_size, first.st_mtime_ns) == (second.st_mode, second.st_size, second.st_mtime_ns)


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
