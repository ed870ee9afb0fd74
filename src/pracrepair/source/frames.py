"""The frames of a Java stack trace, and the project's files that they lie in."""

import re
from collections import defaultdict
from typing import NamedTuple

from pracrepair.source.sources import Sources, qualified_name

_FRAME = re.compile(r"\s+at (?:[^\s(]*/)?([^\s(/]+)\.([^.(]+)\(([^:)]*)(?::(\d+))?\)")


class Frame(NamedTuple):
    owner: str
    method: str
    file: str
    line: int | None
    """Native and bridge methods have none, nor has our deadline check on entry to a method."""


def read_frame(line: str) -> Frame | None:
    found = _FRAME.match(line)
    return Frame(found[1], found[2], found[3], int(found[4]) if found[4] else None) if found else None


class FrameFiles:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._paths: dict[str, list[str]] = defaultdict(list)
        for path in sources.files:
            self._paths[path.rpartition("/")[2]].append(path)

    def path_of(self, frame: Frame) -> str | None:
        """Finds a frame's file by the package that the file declares, which its folder need not show."""
        name = ".".join((*frame.owner.split(".")[:-1], frame.file.removesuffix(".java")))
        paths = self._paths.get(frame.file, ())
        return next((path for path in paths if qualified_name(self._sources[path]) == name), None)
