"""The folder that holds one working copy and all that is derived from it."""

import contextlib
import itertools
import os
import stat
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from pracrepair.errors import EnvironmentFault
from pracrepair.project.copy import trees
from pracrepair.project.copy.overlay import NO_OVERLAY, Overlay
from pracrepair.project.copy.snapshot import Edits, Snapshot
from pracrepair.project.copy.working_copy import copy_project
from pracrepair.system.home import home

_KEPT_SECONDS = 14 * 24 * 3600
MOST_COPIES = 20
_COPIES_OF_A_PROJECT = 2
_LASTING = "lasting"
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
        self._is_spare = number >= _COPIES_OF_A_PROJECT
        self.folder.mkdir(exist_ok=True)
        self.folder.touch()
        self.pristine = self.folder / "pristine"
        """The user's files as they were, so that a later edit of theirs cannot change a run."""
        self.compiled = self.folder / "compiled"
        self.model = self.folder / "model"
        """`compiled` as it would be if no test had run in it."""
        self.protection = self.folder / "protection"
        self.trial = self.folder / "trial"
        self.scratch = self.folder / "scratch"
        self.jobs = self.folder / "jobs"
        self.layout = self.folder / _LAYOUT
        """It is written last and removed first, and so marks the rest as whole."""
        self.snapshot = self.folder / "snapshot.json"
        self.lasting = self.folder / _LASTING

    def fill(
        self, origin: Path, ignore: Sequence[str] = (), earlier: Snapshot | None = None, overlay: Overlay = NO_OVERLAY
    ) -> Snapshot:
        """Returns what was copied."""
        _empty(self.folder)
        before = Snapshot.take(origin, ignore, earlier, overlay)
        with self._copying():
            copy_project(origin, self.pristine, ignore, overlay)
        self.copy_pristine(self.compiled)
        after = Snapshot.take(origin, ignore, before, overlay)
        # Of a file that was saved meanwhile we may have either version. It must count as edited next time.
        for place, item in before.items.items():
            if place in after.items and after.items[place].content != item.content:
                before.items[place] = item._replace(sha256="", stamp="")
        return before

    def write(self, root: Path, edits: Edits, outputs: Mapping[Path, bytes | None]) -> None:
        """Put the user's edits into every tree, and `outputs`, which lie in `compiled`, into the model too."""
        self.layout.unlink(missing_ok=True)
        project = root.relative_to(self.compiled)
        all_trees = (self.pristine, self.model, self.compiled)
        with self._copying():
            for path, data in edits.files.items():
                mode = None if data is None else edits.snapshot.mode_of(path) | stat.S_IWUSR
                _put([tree / project / path for tree in all_trees], data, mode)
            for path, is_new in edits.folders.items():
                for tree in all_trees:
                    if is_new:
                        (tree / project / path).mkdir(parents=True, exist_ok=True)
                    else:
                        trees.remove(tree / project / path)
            for file, data in outputs.items():
                _put([self.model / file.relative_to(self.compiled), file], data)

    def clear_scratch(self, *, after_edit: bool) -> None:
        """Running JVMs keep their folders. What is named `latest-` knows by itself which edits it survives."""
        for entry in self.scratch.glob("*"):
            if not entry.name.startswith("jvm-") and not (after_edit and entry.name.startswith("latest-")):
                trees.remove(entry)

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
        if self._lock.is_locked and self._is_spare:
            _remove(self.folder)
        elif self._lock.is_locked:
            _remove_temporaries(self.folder)
            for left in self.scratch.glob("jvm-*"):  # By a command that was killed.
                trees.remove(left)
        self._lock.release()


def remove_unused_copies(older_than: float = _KEPT_SECONDS) -> None:
    """Remove the copies that are not open, if they were last opened long ago or are not among the latest."""
    opened = {}
    for folder in (home() / "projects").glob("*/"):
        with contextlib.suppress(FileNotFoundError):
            if folder.is_dir():
                opened[folder] = folder.stat().st_mtime
    for rank, folder in enumerate(sorted(opened, key=opened.__getitem__, reverse=True)):
        if rank >= MOST_COPIES or opened[folder] <= time.time() - older_than:
            with contextlib.suppress(Timeout), _lock_of(folder):
                _remove(folder)


def _put(copies: Sequence[Path], data: bytes | None, mode: int | None = None) -> None:
    """Each is made anew, since trees share files by hard links."""
    for file in copies:
        trees.remove(file)
    if data is None:
        return
    first, *others = copies
    for file in copies:
        file.parent.mkdir(parents=True, exist_ok=True)
    first.write_bytes(data)
    if mode is not None:
        first.chmod(mode)
    for file in others:
        trees.copy(first, file)


def _empty(folder: Path) -> None:
    (folder / _LAYOUT).unlink(missing_ok=True)
    _remove_temporaries(folder)
    for entry in folder.glob("*"):
        if entry.name != _LASTING:
            with contextlib.suppress(OSError):
                trees.remove(entry)


def _remove(folder: Path) -> None:
    _empty(folder)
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
