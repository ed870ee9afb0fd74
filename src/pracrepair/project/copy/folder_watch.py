"""Learning which folders changed without looking through them all, where the system can tell."""

import logging
import sys
from pathlib import Path

if sys.platform == "linux":
    from inotify_simple import INotify, flags  # type: ignore[import-untyped]

log = logging.getLogger(__name__)


class FolderWatch:
    def __init__(self) -> None:
        self._folders: dict[int, Path] = {}
        self._events: INotify | None = None
        if sys.platform == "linux":
            try:
                self._events = INotify()
            except OSError as error:
                log.debug("Folders are not watched: %s", error)

    def add(self, folder: Path) -> None:
        """Not those below it. Harmless to repeat."""
        if not self._events:
            return
        changes = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.DELETE_SELF
        try:
            self._folders[self._events.add_watch(folder, changes | flags.MOVED_FROM | flags.MOVED_TO)] = folder
        except OSError as error:
            log.debug("Folders are no longer watched: %s", error)
            self.close()

    def changed(self) -> set[Path] | None:
        """The folders whose entries have changed since the last call, or None if that is not known."""
        if not self._events or not self._folders:
            return None
        events = self._events.read(timeout=0)
        if any(event.mask & flags.Q_OVERFLOW for event in events):
            return None
        return {self._folders[event.wd] for event in events}

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = None
