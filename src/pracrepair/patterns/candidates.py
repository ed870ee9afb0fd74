"""What the generator proposes."""

from dataclasses import dataclass

from pracrepair.values.records import Edit

Span = tuple[int, int, str]
"""The characters from a start to an end, and what replaces them."""


@dataclass(frozen=True, eq=False)
class Statement:
    path: str
    lines: tuple[int, ...]
    """The requested lines on which the statement has a part."""
    start: int
    end: int
    method: int
    """The offset at which the method around the statement starts."""
    listed: bool
    """Whether the statement stands in a block, and is not the lone body of an `if` or a loop."""
    watched: tuple[str, ...]
    """The Java conditions that its candidates' triggers are made of."""


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    statement: Statement
    family: str
    cost: float
    """How surprising the edit is, going by the code alone. One more means about a third as likely."""
    summary: str
    trigger: tuple[tuple[int, bool], ...]
    """The edit makes a difference only when these watched conditions have these values. Empty if unknown."""
    effect: str
    """Shared by the statement's candidates that do the same thing once they are triggered."""
    spans: tuple[Span, ...]

    @property
    def line(self) -> int:
        return self.statement.lines[0]

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(Edit(path=self.statement.path, start=start, end=end, text=text) for start, end, text in self.spans)
