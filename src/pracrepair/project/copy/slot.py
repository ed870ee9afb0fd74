"""The folder that holds one working copy and all that is derived from it."""

import contextlib
import itertools
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from pracrepair.errors import EnvironmentFault
from pracrepair.home import home
from pracrepair.project.copy import trees
from pracrepair.project.copy.working_copy import copy_project

_KEPT_SECONDS = 14 * 24 * 3600
_LAYOUT = "layout.json"
_TEMPORARY = ".temporary"
_TEMPORARY_PREFIX = "pr-"


class Slot:
    """The first folder for `key` that nobody else has open. It stays locked until `release`."""

    def __init__(self, key: str) -> None:
        for number in itertools.count():
            self.folder = home() / "projects" / f"{key}-{number}"
            self._lock = _lock_of(self.folder)
            with contextlib.suppress(Timeout):
                self._lock.acquire()
                break
        self.folder.mkdir(exist_ok=True)
        self.folder.touch()
        self.pristine = self.folder / "pristine"
        """The user's files as they were, so that a later edit of theirs cannot change a run."""
        self.compiled = self.folder / "compiled"
        self.tested = self.folder / "tested"
        """A file that appears before the first test runs in `compiled`."""
        self.model = self.folder / "model"
        """`compiled` as it would be if no test had run in it."""
        self.protection = self.folder / "protection"
        self.trial = self.folder / "trial"
        self.scratch = self.folder / "scratch"
        self.jobs = self.folder / "jobs"
        self.layout = self.folder / _LAYOUT
        self.baseline = self.folder / "baseline.json"

    def fill(self, origin: Path, ignore: Sequence[str] = ()) -> None:
        _remove(self.folder)
        with self._copying():
            copy_project(origin, self.pristine, ignore)
        self.copy_pristine(self.compiled)

    def copy_pristine(self, tree: Path) -> None:
        with self._copying():
            trees.remove(tree)
            trees.copy(self.pristine, tree)

    def temporary(self, name: str) -> Path:
        """A new folder in place of the last one of this name. It is the system's, as tests need short paths."""
        pointer = self.folder / f"{name}{_TEMPORARY}"
        _remove_temporary(pointer)
        folder = Path(tempfile.mkdtemp(prefix=_TEMPORARY_PREFIX)).resolve()
        pointer.write_bytes(os.fsencode(folder))
        return folder

    @contextlib.contextmanager
    def _copying(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EnvironmentFault(
                f"Cannot copy the project to {self.folder}: {str(error)[:500]}\n"
                "Free some space, or set PRACREPAIR_HOME to another folder."
            ) from error

    def release(self) -> None:
        if self._lock.is_locked:
            _remove_temporaries(self.folder)
        self._lock.release()


def remove_unused_copies(older_than: float = _KEPT_SECONDS) -> None:
    """Every edit of a project leads to a new copy. Remove those that are not open and were last opened long ago."""
    for folder in (home() / "projects").glob("*/"):
        with contextlib.suppress(Timeout, FileNotFoundError):
            if folder.is_dir() and folder.stat().st_mtime <= time.time() - older_than:
                with _lock_of(folder):
                    _remove(folder)


def _remove(folder: Path) -> None:
    (folder / _LAYOUT).unlink(missing_ok=True)  # First, because it marks the rest as whole.
    _remove_temporaries(folder)
    with contextlib.suppress(OSError):
        trees.remove(folder)


def _remove_temporaries(folder: Path) -> None:
    for pointer in folder.glob(f"*{_TEMPORARY}"):
        _remove_temporary(pointer)


def _remove_temporary(pointer: Path) -> None:
    with contextlib.suppress(OSError):
        # An empty pointer, as a crash can leave, would name the current folder.
        if (folder := Path(os.fsdecode(pointer.read_bytes()))).name.startswith(_TEMPORARY_PREFIX):
            trees.remove(folder)
        pointer.unlink()


def _lock_of(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(f"{folder}.lock", blocking=False, thread_local=False)
