"""Keeping what users, tests and models wrote as mere text in a terminal, a page or a spreadsheet."""

import re
from collections.abc import Sequence

MASK = "[masked]"
"""What a model is shown in a secret's place."""
CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f"
"""The characters that a terminal may obey, but for the tab and the line feed, as part of a character class."""

REORDERING = r"\u202a-\u202e\u2066-\u2069"
"""The bidirectional controls, which make code read otherwise than it runs, as part of a character class."""

_UNSEEN = re.compile(rf"(?!\r\n)[{CONTROLS}{REORDERING}\u061c\u200e\u200f]")


def visible(text: str) -> str:
    """The text with each control character written as Java and JSON escape it. Line endings stay."""
    return _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def spreadsheet_text(text: str) -> str:
    """The text for a CSV cell, with an apostrophe before it if a spreadsheet would take it for a formula."""
    shown = visible(text)
    return f"'{shown}" if shown.lstrip().startswith(("=", "+", "-", "@")) else shown


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Lists the first names and counts the others, as in `a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def shared_start(one: str, other: str) -> int:
    """Counts the characters with which both texts begin."""
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
