"""Bounded tool output that says what it left out."""

from collections.abc import Iterable

from pracrepair.errors import BadReference

PAGE_LINES = 80
PAGE_CHARACTERS = 6000
LINE_CHARACTERS = 600
CODE_PAGES = 3
"""The scale of a page of source code. A second request would cost more than the rest of a method does."""
_TOO_FEW = 8
"""A number of rows that is not worth a request for another page."""


def clip(text: str, width: int = LINE_CHARACTERS) -> str:
    return text if len(text) <= width else f"{text[:width]}... [{len(text) - width} more characters]"


def paged(heading: str, lines: Iterable[str], page: int = 1, scale: float = 1) -> str:
    """Returns one page of `lines` under a heading that every page repeats. A page is `scale` times the usual size."""
    pages: list[list[str]] = [[]]
    size = 0
    for line in map(clip, lines):
        if len(pages[-1]) == round(scale * PAGE_LINES) or size + len(line) > scale * PAGE_CHARACTERS:
            pages.append([])
            size = 0
        pages[-1].append(line)
        size += len(line) + 1
    if len(pages) > 1 and len(pages[-1]) <= _TOO_FEW and size <= LINE_CHARACTERS:
        pages[-2:] = [pages[-2] + pages[-1]]
    if page > len(pages):
        valid = "there is only page 1" if len(pages) == 1 else f"pages run from 1 to {len(pages)}"
        raise BadReference(f"There is no page {page}: {valid}.")
    shown = [heading, *pages[page - 1]]
    if len(pages) > 1:
        before, total = sum(map(len, pages[: page - 1])), sum(map(len, pages))
        onward = f"; ask for page={page + 1} to go on" if page < len(pages) else ""
        shown.append(f"[Page {page} of {len(pages)}: rows {before + 1}-{before + len(shown) - 1} of {total}{onward}]")
    return "\n".join(shown)
