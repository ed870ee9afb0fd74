"""The words for places in the code, as explanations give them."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from pracrepair.source.frames import Frame, FrameFiles, read_frame
from pracrepair.source.sources import Sources

Side = Literal["test", "code"]


class Places:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._files = sources, FrameFiles(sources)
        self._named: dict[str, tuple[str, int]] = {}

    def of(self, frame: str) -> str:
        """Returns `path:line`, or for a library's frame the class and method."""
        read, path = self._read(frame)
        if not (path and read and read.line):
            return frame.partition("(")[0]
        self._named[words := f"{path}:{read.line}"] = path, read.line
        return words

    def within(self, text: str) -> tuple[tuple[str, int], ...]:
        """Returns the paths and lines that `of` has put into a text."""
        return tuple(place for words, place in self._named.items() if re.search(rf"{re.escape(words)}\b", text))

    def brief(self, frame: str) -> str:
        return self.of(frame).rpartition("/")[2]

    def at_lock(self, frame: str) -> str:
        """Returns a blocked thread's frame at its `synchronized`, where the JVM often gives the line after."""
        read, path = self._read(frame)
        if not (read and path and read.line):
            return frame
        lines = self._sources[path].lines[: read.line]
        near = range(len(lines), max(0, len(lines) - 4), -1)
        line = next((number for number in near if "synchronized" in lines[number - 1]), read.line)
        return f"{frame.rpartition(':')[0]}:{line})"

    def side_of(self, frames: Iterable[str]) -> Side | None:
        """Tells whether all these frames lie in tests, or all in production code."""
        paths = (self._read(frame)[1] for frame in frames)
        sides = {self._sources[path].role == "test" for path in paths if path}
        return None if len(sides) != 1 else "test" if sides.pop() else "code"

    def test_if_within(self, frames: Iterable[str]) -> Side | None:
        """Blames the test for what only tests do. Production code may be right, and the test expect too much."""
        return "test" if self.side_of(frames) == "test" else None

    def own_frame(self, stack: Sequence[str]) -> str:
        """Returns the innermost frame that is the project's, or failing that the innermost."""
        return next((frame for frame in stack if self._read(frame)[1]), stack[0])

    def along(self, stack: Sequence[str]) -> str:
        """Says where a stack's innermost frame lies, and which line of a test led there."""
        own = self.own_frame(stack)
        words = f"at {self.of(own)}" if own == stack[0] else f"in {self.of(stack[0])}, called at {self.of(own)}"
        of_test = next((frame for frame in stack if self.side_of([frame]) == "test"), own)
        return words if of_test == own else f"{words}, from {self.of(of_test)}"

    def _read(self, frame: str) -> tuple[Frame | None, str | None]:
        read = read_frame(f" at {frame}")
        return read, read and self._files.path_of(read)


def short(name: str, parts: int = 1) -> str:
    """Drops the package from the name of a class or a test, or with two `parts` from that of a member."""
    return name if " " in name.partition("#")[0] else ".".join(name.rsplit(".", parts)[-parts:])
