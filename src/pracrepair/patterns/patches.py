"""Patches made of one candidate or several."""

import re
from dataclasses import dataclass
from itertools import pairwise

from pracrepair.patterns.candidates import Candidate
from pracrepair.patterns.evidence import Weighed
from pracrepair.patterns.progress import Shift
from pracrepair.source.sources import Sources
from pracrepair.values.records import Edit


@dataclass(frozen=True)
class PatternPatch:
    parts: tuple[Weighed, ...]

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for part in self.parts for edit in part.candidate.edits)

    @property
    def key(self) -> frozenset[object]:
        return frozenset((part.candidate.statement.path, part.candidate.spans) for part in self.parts)

    def __str__(self) -> str:
        edits = (part.candidate for part in self.parts)
        return "; ".join(f"at {c.statement.path.rpartition('/')[2]}:{c.line}, {c.summary}" for c in edits)

    def plus(self, *more: Weighed) -> "PatternPatch | None":
        """Returns the patch with further edits, or None if the edits would overlap."""
        parts = (*self.parts, *more)
        spans = sorted((p.candidate.statement.path, *span[:2]) for p in parts for span in p.candidate.spans)
        clash = any(one[0] == two[0] and (two[1] < one[2] or one[1] == two[1]) for one, two in pairwise(spans))
        return None if clash else PatternPatch(parts)

    def shifts(self, sources: Sources) -> list[Shift]:
        shifts = []
        for edit in self.edits:
            text = sources[edit.path].text
            added = edit.text.count("\n") - text.count("\n", edit.start, edit.end)
            shifts.append((edit.path.rpartition("/")[2], text.count("\n", 0, edit.end) + 1, added))
        return shifts


def names_near(sources: Sources, candidate: Candidate) -> set[str]:
    """The names that an edit writes, replaces, or has just before it."""
    text = sources[candidate.statement.path].text
    pieces = (f"{text[max(0, start - 12) : end]} {new}" for start, end, new in candidate.spans)
    return set(re.findall(r"\b[A-Za-z_]\w*", " ".join(pieces))) - {"if", "return", "null", "int"}
