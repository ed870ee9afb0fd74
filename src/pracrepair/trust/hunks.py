"""Taking a patch apart, to see which parts the tests can do without."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pracrepair.records import Changes
from pracrepair.trust.revision import Revision, tokens


@dataclass(frozen=True)
class ChangedLines:
    revision: Revision
    old: slice
    new: slice
    """Of the files' lines, from 0."""

    def __str__(self) -> str:
        first, last = self.new.start + 1, self.new.stop
        return f"{self.revision.after.path}:{first}" + (f"-{last}" if last > first else "")

    def undone(self, changes: Changes) -> Changes:
        """The patch without this hunk."""
        lines = self.revision.after.data.splitlines(keepends=True)
        lines[self.new] = self.revision.before.data.splitlines(keepends=True)[self.old]
        return {**changes, self.revision.after.path: b"".join(lines)}


def hunks_of(revisions: Sequence[Revision]) -> list[ChangedLines]:
    """Those that change code. An opening brace stays with its closing one, so that each hunk can go alone."""
    return [hunk for revision in revisions for hunk in _hunks(revision)]


def _hunks(revision: Revision) -> Iterator[ChangedLines]:
    files = (revision.before, revision.after)
    old, new = ([line.strip() for line in file.data.splitlines()] for file in files)
    whole = tokens(revision.after.outline.root)
    start: tuple[int, int] | None = None
    for tag, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            continue
        start = start or (old_start, new_start)
        hunk = ChangedLines(revision, slice(start[0], old_end), slice(start[1], new_end))
        if _opened(old[hunk.old]) == _opened(new[hunk.new]):
            start = None
            without = revision.after.with_data(hunk.undone({})[revision.after.path])
            if tokens(without.outline.root) != whole:
                yield hunk
    if start:
        yield ChangedLines(revision, slice(start[0], len(old)), slice(start[1], len(new)))


def _opened(lines: Sequence[bytes]) -> int:
    return sum(line.count(b"{") - line.count(b"}") for line in lines)
