"""The compiled copy in which our own JVMs run tests. What one run does to it is undone before the next."""

import contextlib
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from pracrepair.project.copy import trees
from pracrepair.project.copy.folder_watch import FolderWatch
from pracrepair.project.copy.observed_writes import ObservedWrite
from pracrepair.project.copy.protection import SHADOW
from pracrepair.system.home import cached


class CompiledTree:
    def __init__(self, tree: Path, model: Path, temporary: Path) -> None:
        """`model` is the tree as it should be. `temporary` is kept empty."""
        self._tree, self._model = tree, model
        self.temporary = temporary
        self._watch = FolderWatch()
        self._lock = threading.Lock()
        self._runs = 0
        self._keeps_shadow = False

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Runs that overlap share the tree, since restoring it would pull files from under one of them."""
        with self._lock:
            if not self._runs:
                self.restore()  # A JVM's shutdown hooks run after its tests.
            self._runs += 1
        try:
            yield
        finally:
            with self._lock:
                self._runs -= 1
        with self._lock:
            if not self._runs:
                self.restore()  # The compiler and the code graph read the tree too.

    @contextlib.contextmanager
    def keeping_shadow(self) -> Iterator[None]:
        """Within this, the private copies of the user's files last from one run to the next."""
        self._keeps_shadow = True
        try:
            yield
        finally:
            self._keeps_shadow = False

    def close(self) -> None:
        self._watch.close()

    def restore(self) -> None:
        self.temporary.mkdir(mode=0o700, exist_ok=True)
        self.temporary.chmod(0o700)  # A test may have taken our rights away.
        for entry in self.temporary.iterdir():
            if self._keeps_shadow and entry.name == SHADOW:
                continue
            with contextlib.suppress(OSError):  # Windows keeps a file that a JVM has open.
                trees.remove(entry)
        if not self._model.is_dir():
            return  # The build has yet to run its tests.
        changed = self._watch.changed()
        if changed is None:
            self._restore_folder(self._tree, deep=True)
        for folder in sorted(changed or ()):
            # One that the user has deleted is gone from the model too. Its parent removes whatever is in its place.
            if trees.is_folder(self._model / folder.relative_to(self._tree)):
                self._restore_folder(folder, deep=False)

    def _restore_folder(self, folder: Path, *, deep: bool) -> None:
        model = self._model / folder.relative_to(self._tree)
        if not trees.is_folder(folder):
            trees.remove(folder)
            folder.mkdir()
            deep = True
        if folder.stat().st_mode != model.stat().st_mode:
            shutil.copymode(model, folder)
        self._watch.add(folder)
        for name in {entry.name for parent in (folder, model) for entry in parent.iterdir()}:
            entry, wanted = folder / name, model / name
            if trees.is_folder(wanted):
                if deep or not trees.is_folder(entry) or entry.stat().st_mode != wanted.stat().st_mode:
                    self._restore_folder(entry, deep=True)
            elif not trees.alike(entry, wanted):
                _restore_entry(entry, wanted)


def _restore_entry(entry: Path, wanted: Path) -> None:
    if os.path.lexists(wanted):
        trees.remove(entry)
        trees.copy(wanted, entry)
        return
    # A thread that a test left running may still write here. Its JVM is replaced, and then we look again.
    with contextlib.suppress(OSError):
        trees.remove(entry)


def make_model(tree: Path, pristine: Path, model: Path, done_by_tests: Iterable[ObservedWrite]) -> None:
    """Keep the tree as the build made it, less what the build's own run of the tests did to it."""
    first_deeds: dict[Path, str] = {}
    for deed, path in done_by_tests:
        first_deeds.setdefault(path, deed)
    for path, deed in first_deeds.items():
        original = pristine / path.relative_to(tree)
        if os.path.lexists(original):
            if not (trees.is_folder(original) and trees.is_folder(path)):
                trees.remove(path)
                path.parent.mkdir(parents=True, exist_ok=True)
                trees.copy(original, path)
        elif deed == "made":
            trees.remove(path)

    def copy_file(source: str, target: str) -> None:
        original = pristine / Path(source).relative_to(tree)
        if trees.alike(Path(source), original):
            with contextlib.suppress(OSError):  # A link takes no room, but not every file system has them.
                os.link(original, target)
                return
        if Path(source).is_file() and os.access(source, os.R_OK):
            shutil.copy2(source, target)

    cached(model, lambda into: shutil.copytree(tree, into, symlinks=True, copy_function=copy_file, dirs_exist_ok=True))
