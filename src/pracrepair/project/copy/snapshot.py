"""The user's files at one moment, and what has been edited since."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pracrepair.project.copy.overlay import NO_OVERLAY, Overlay
from pracrepair.project.copy.project_files import PROJECT, Entry
from pracrepair.project.copy.size_limits import entries_of
from pracrepair.settings import FILE_NAME
from pracrepair.system.home import write_whole

_CLOCK_STEP_NS = 2_000_000_000
"""A file that was written this shortly before a snapshot can be written again with no change to its times."""
_MOST_EDITED_BYTES = 256 << 20


class Item(NamedTuple):
    kind: str
    target: str
    mode: int = 0
    sha256: str = ""
    stamp: str = ""
    """Its size and times, which spare us reading it again. Empty if they cannot be trusted."""

    @property
    def content(self) -> tuple[str, str, int, str]:
        return self.kind, self.target, self.mode, self.sha256


@dataclass(frozen=True)
class Edits:
    """What turns an earlier snapshot into `snapshot`. Paths start at the project's root."""

    snapshot: "Snapshot"
    files: dict[str, bytes | None] = field(default_factory=dict)
    """The new content, or None for a file that is gone."""
    folders: dict[str, bool] = field(default_factory=dict)
    """Whether each is new, or gone."""
    beyond: str = ""
    """Why the project must be copied anew, if it must."""


@dataclass(frozen=True)
class Snapshot:
    items: dict[str, Item]
    """By place, in the order of the walk."""
    sources: dict[str, str] = field(default_factory=dict)
    """Where each lies on disk. It is not stored."""

    @classmethod
    def take(
        cls, origin: Path, ignore: Sequence[str] = (), earlier: "Snapshot | None" = None, overlay: Overlay = NO_OVERLAY
    ) -> "Snapshot":
        known = earlier.items if earlier else {}
        entries = overlay.over(entries_of(origin, ignore))
        items = {}
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):  # An editor's file may be gone again.
                items[entry.place] = _item(entry, known.get(entry.place))
        return cls(items, {entry.place: entry.source for entry in entries})

    @classmethod
    def load(cls, file: Path) -> "Snapshot":
        return cls({place: Item(*values) for place, values in json.loads(file.read_bytes()).items()})

    def save(self, file: Path) -> None:
        write_whole(file, json.dumps(self.items))

    @property
    def fingerprint(self) -> str:
        total = hashlib.sha256()
        for place, item in self.items.items():
            total.update(os.fsencode(f"{item.kind}\0{place}\0{item.target}\0") + bytes.fromhex(item.sha256))
        return total.hexdigest()[:16]

    def digests(self) -> dict[str, str]:
        return {place.removeprefix(f"{PROJECT}/"): item.sha256 for place, item in self.items.items() if item.sha256}

    def mode_of(self, path: str) -> int:
        return self.items[f"{PROJECT}/{path}"].mode

    def edits_since(self, earlier: "Snapshot") -> Edits | None:
        """None if nothing differs."""
        places = [
            place
            for place in self.items.keys() | earlier.items.keys()
            if _content(self.items.get(place)) != _content(earlier.items.get(place))
        ]
        if not places:
            return None
        edits = Edits(self)
        size = 0
        for place in sorted(set(places) - {f"{PROJECT}/{FILE_NAME}"}):
            path = place.removeprefix(f"{PROJECT}/")
            kinds = {item.kind for item in (self.items.get(place), earlier.items.get(place)) if item}
            if path == place or path.startswith("../") or kinds not in ({"file"}, {"folder"}):
                return Edits(self, beyond=f"{Path(path).name} has changed")
            if kinds == {"folder"}:
                edits.folders[path] = place in self.items
            elif place not in self.items:
                edits.files[path] = None
            else:
                size += Path(self.sources[place]).stat().st_size
                if size > _MOST_EDITED_BYTES:
                    return Edits(self, beyond="large files have changed")
                edits.files[path] = self._read(place)
        return edits

    def _read(self, place: str) -> bytes:
        """The user may have saved the file again just now. The snapshot then follows what we read."""
        data = Path(self.sources[place]).read_bytes()
        if (sha256 := hashlib.sha256(data).hexdigest()) != self.items[place].sha256:
            self.items[place] = self.items[place]._replace(sha256=sha256, stamp="")
        return data


def _content(item: Item | None) -> tuple[str, str, int, str] | None:
    return item.content if item else None


def _item(entry: Entry, earlier: Item | None) -> Item:
    if entry.kind != "file":
        return Item(entry.kind, entry.target)
    file = Path(entry.source)
    status = file.stat()
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    if earlier and earlier.stamp == stamp:
        return earlier
    if max(status.st_mtime_ns, status.st_ctime_ns) > time.time_ns() - _CLOCK_STEP_NS:
        stamp = ""
    with file.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    return Item(entry.kind, entry.target, status.st_mode & 0o777, sha256, stamp)
