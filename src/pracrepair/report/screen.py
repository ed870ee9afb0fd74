"""The form of a command's closing text: a heading, and labelled entries below it."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

IN_VERBOSE = "which --verbose and --json list"

_COLUMNS = 180
_INDENT = 10
"""The width of the labels' column."""


class Style(StrEnum):
    """How a terminal shows a piece of text. The values are the names of Rich's styles."""

    PLAIN = ""
    STRONG = "bold"
    GOOD = "bold green"
    BAD = "bold red"
    CAUTION = "bold yellow"
    ADDED = "green"
    REMOVED = "red"


class Form(Enum):
    HEADING = auto()
    PROSE = auto()
    """Words, which a terminal wraps."""
    CODE = auto()
    """Rows that keep their shape, such as a trace or a command to copy."""
    DIFF = auto()
    """A diff, which is not indented, so that it can be copied."""


@dataclass(frozen=True)
class Entry:
    label: str
    """A word or two of at most nine letters. An entry does not repeat the label of the one above it."""
    text: str
    style: Style = Style.STRONG
    """The style of the label, or of a heading's text."""
    form: Form = Form.PROSE


Row = tuple[tuple[str, Style], ...]


def heading(text: str, style: Style = Style.STRONG) -> Entry:
    return Entry("", text, style, Form.HEADING)


def code(label: str, text: str) -> Entry:
    return Entry(label, text, form=Form.CODE)


def diff(text: str) -> Entry:
    return Entry("", text, form=Form.DIFF)


def first_few(entries: Sequence[Entry], most: int) -> list[Entry]:
    """Returns the first entries and a count of the others."""
    if len(entries) <= most + 1:
        return list(entries)
    rest = f"and {len(entries) - most} more, {IN_VERBOSE}"
    return [*entries[:most], replace(entries[most], text=rest, form=Form.PROSE)]


def first_rows(rows: Sequence[str], most: int) -> str:
    """Returns the first rows of a trace or a message, with dots for what is left out."""
    shown = [row if len(row) <= _COLUMNS else f"{row[: _COLUMNS - 3]}..." for row in rows[:most]]
    return "\n".join([*shown, *(["..."] if rows[most:] else [])])


def as_text(entries: Iterable[Entry]) -> str:
    """Returns the entries for a log or a coding agent, with no colour and no line broken."""
    return "\n".join("".join(text for text, _ in row) for row in rows(entries))


def rows(entries: Iterable[Entry], width: int | None = None) -> Iterator[Row]:
    """Lays out the entries that have any text. With a `width`, words are wrapped to fit it."""
    above = None
    for entry in (entry for entry in entries if entry.text.strip()):
        lines = entry.text.rstrip("\n").split("\n")
        if entry.form == Form.DIFF:
            yield from diff_rows(lines)
        elif entry.form == Form.HEADING:
            if above is not None:
                yield ()
            yield from (((line, entry.style),) for line in wrapped(lines, width))
        else:
            room = width - _INDENT if width and entry.form == Form.PROSE else None
            for number, line in enumerate(wrapped(lines, room)):
                label = "" if number or entry.label == above else entry.label
                yield (f"{label:<{_INDENT - 1}} ", entry.style), (line, Style.PLAIN)
        above = entry.label


def diff_rows(lines: Iterable[str]) -> Iterator[Row]:
    for line in lines:
        is_header = line.startswith(("diff --git ", "--- ", "+++ "))
        style = Style.STRONG if is_header else {"+": Style.ADDED, "-": Style.REMOVED}.get(line[:1], Style.PLAIN)
        yield ((line, style),)


def wrapped(lines: Iterable[str], width: int | None) -> Iterator[str]:
    """Breaks lines between words. A path or a test's name stays whole, so that it can be clicked or copied."""
    for line in lines:
        parts = textwrap.wrap(line, max(width, 20), break_long_words=False, break_on_hyphens=False) if width else []
        yield from parts if parts[1:] else [line]
