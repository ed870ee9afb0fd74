"""The same edit at like places: a mistake is often copied along with its line."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pracrepair.patterns.candidates import Candidate

_MOST = 12
_WORD = re.compile(r"(\w+)")
_KEYWORDS = {"if", "else", "for", "while", "return", "throw", "new", "null", "this", "break", "continue", "case"}


def twins(text: str, candidate: Candidate) -> list[Candidate]:
    """Wherever the file repeats the lines that the edit touches, perhaps under other names. Most alike first."""
    return [twin for *_, twin in sorted(_twins(text, candidate), key=lambda found: found[:2])[:_MOST]]


def _twins(text: str, candidate: Candidate) -> Iterator[tuple[int, int, Candidate]]:
    statement = candidate.statement
    spans = sorted(span for span in candidate.spans if span[0] >= statement.method)  # One import serves all.
    if not spans:  # Only a field is edited, which serves all too.
        return
    first = text.rfind("\n", 0, min(statement.start, spans[0][0])) + 1
    last = text.find("\n", max(statement.start, spans[-1][1] - 1)) + 1 or len(text)
    edited = text[first:last]
    for start, end, new in reversed(spans):
        edited = edited[: start - first] + new + edited[end - first :]
    pieces = _WORD.split(text[first:last])
    words = pieces[1::2]
    shape = "".join(r"(\w+)" if index % 2 else re.escape(piece) for index, piece in enumerate(pieces))
    for repeat in re.finditer(f"^{shape}", text, re.MULTILINE):
        names = dict(zip(words, repeat.groups(), strict=True))
        renamed = {old for old, new in names.items() if old != new}
        consistent = tuple(names[word] for word in words) == repeat.groups()
        if repeat.start() == first or not consistent or renamed & _KEYWORDS or len(renamed) > len(names) / 4:
            continue
        lines_down = text.count("\n", 0, repeat.start()) - text.count("\n", 0, first)
        there = replace(statement, lines=(candidate.line + lines_down,), start=repeat.start(), end=repeat.end())
        written = "".join(names.get(piece, piece) for piece in _WORD.split(edited))
        twin = replace(candidate, statement=there, spans=((*repeat.span(), written),), summary="do the same")
        yield len(renamed), abs(lines_down), twin
