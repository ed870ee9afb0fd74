"""Undoing a change in today's version of a file, in parts. Line endings are today's, whatever git holds."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from pracrepair.source.sources import SourceFile
from pracrepair.values.records import Changes, Edit

_ALIKE = 0.55
_MOST_PAIRED_LINES = 60

Span = tuple[int, int, int, int]


@dataclass(frozen=True, order=True)
class Hunk:
    """Puts `lines`, which have no endings, back in the place of today's lines `start:end`."""

    path: str
    start: int
    end: int
    lines: tuple[bytes, ...]


def hunks_undoing(path: str, before: bytes, after: bytes, today: bytes) -> list[Hunk]:
    """Where later work changed the same lines, that work is undone too."""
    old, new, present = before.splitlines(), after.splitlines(), today.splitlines()
    places = _kept_lines([line.strip() for line in new], [line.strip() for line in present])
    hunks: list[Hunk] = []
    for first, last, old_first, old_last in _differences(new, old):
        low, high = first, last
        if first == last and first in places:
            start = end = places[first]
        elif first == last and first - 1 in places:
            start = end = places[first - 1] + 1
        elif first < last and first in places and last - 1 in places:
            start, end = places[first], places[last - 1] + 1
        else:
            low = max((number + 1 for number in places if number < first), default=0)
            high = min((number for number in places if number >= last), default=len(new))
            start, end = places.get(low - 1, -1) + 1, places.get(high, len(present))
        lines = (*new[low:first], *old[old_first:old_last], *new[last:high])
        is_apart = not hunks or hunks[-1].end <= start
        if is_apart and list(lines) != present[start:end]:
            hunks.append(Hunk(path, start, end, lines))
    return hunks


def parts_of(hunk: Hunk, today: bytes) -> list[Hunk]:
    """Splits a hunk into parts.

    There is one for each line that is like a line which it replaces, and one for each run of lines between those.
    """
    present = today.splitlines()
    if max(hunk.end - hunk.start, len(hunk.lines)) > _MOST_PAIRED_LINES:
        return [hunk]
    parts = []
    start, taken = hunk.start, 0
    for number, line in enumerate(hunk.lines):
        likeness = {at: _likeness(line, present[at]) for at in range(start, hunk.end)}
        twin = max(likeness, key=likeness.__getitem__, default=None)
        if twin is not None and likeness[twin] >= _ALIKE:
            parts += [Hunk(hunk.path, start, twin, hunk.lines[taken:number]), Hunk(hunk.path, twin, twin + 1, (line,))]
            start, taken = twin + 1, number + 1
    parts.append(Hunk(hunk.path, start, hunk.end, hunk.lines[taken:]))
    return [part for part in parts if list(part.lines) != present[part.start : part.end]]


def undone(files: Mapping[str, SourceFile], hunks: Sequence[Hunk]) -> Changes:
    changes = {}
    for path, own in groupby(sorted(hunks), key=lambda hunk: hunk.path):
        data = files[path].data
        for start, end, text in reversed([_replacement(hunk, data) for hunk in own]):
            data = data[:start] + text + data[end:]
        changes[path] = data
    return changes


def edits_of(files: Mapping[str, SourceFile], hunks: Sequence[Hunk]) -> list[Edit]:
    """Turns hunks into edits. Raises UnicodeError if an old line is not in its file's present encoding."""
    edits = []
    for hunk in sorted(hunks):
        file = files[hunk.path]
        *span, text = _replacement(hunk, file.data)
        start, end = (len(file.data[:offset].decode(file.encoding, "surrogateescape")) for offset in span)
        edits.append(Edit(path=file.path, start=start, end=end, text=text.decode(file.encoding)))
    return edits


def _replacement(hunk: Hunk, today: bytes) -> tuple[int, int, bytes]:
    lines = today.splitlines(keepends=True)
    newline = (lines[0][len(lines[0].rstrip(b"\r\n")) :] if lines else b"") or b"\n"
    text = b"".join(line + newline for line in hunk.lines)
    if lines and hunk.end == len(lines) and not today.endswith((b"\n", b"\r")):
        text = (newline + text if hunk.start == hunk.end else text).removesuffix(newline)
    return sum(map(len, lines[: hunk.start])), sum(map(len, lines[: hunk.end])), text


def _differences(one: Sequence[bytes], other: Sequence[bytes]) -> Iterator[Span]:
    """The common start and end are taken off first, since the matcher is slow on long files."""
    head = _shared(one, other)
    tail = _shared(one[head:][::-1], other[head:][::-1])
    matcher = difflib.SequenceMatcher(None, one[head : len(one) - tail], other[head : len(other) - tail])
    for kind, first, last, other_first, other_last in matcher.get_opcodes():
        if kind != "equal":
            yield head + first, head + last, head + other_first, head + other_last


def _kept_lines(one: Sequence[bytes], other: Sequence[bytes]) -> dict[int, int]:
    """Maps each line of the first text that the second still has to its place there."""
    places: dict[int, int] = {}
    done = shift = 0
    for first, last, _, other_last in _differences(one, other):
        places |= {number: number + shift for number in range(done, first)}
        done, shift = last, other_last - last
    return places | {number: number + shift for number in range(done, len(one))}


def _shared(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((number for number, (own, theirs) in pairs if own != theirs), min(len(one), len(other)))


def _likeness(one: bytes, other: bytes) -> float:
    return difflib.SequenceMatcher(None, one.strip(), other.strip()).ratio()
