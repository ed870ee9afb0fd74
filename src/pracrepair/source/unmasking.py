"""Putting the real values back into code that a model wrote with the masks that it was shown."""

import re
from collections.abc import Sequence

from pracrepair.errors import EditRejected
from pracrepair.system.plain_text import MASK, shared_start

ANY_MASK = re.compile(rf"{re.escape(MASK)}|<masked>")
"""The second is that of traces."""


def require_no_masks(original: str, new: str) -> None:
    """Refuses new text that holds a mask.

    A file that has such a text of its own, as code that masks a log does, may get more of it.
    """
    for mask in ANY_MASK.findall(new):
        if mask not in original:
            raise EditRejected(f"{mask} stands for a value that is not shown. Use the name that holds the value.")


def masked_values(quoted: str, line: str) -> tuple[str, ...]:
    """What the masks of a quoted line stand for. There are none if it is another line."""
    found = re.fullmatch("(.+?)".join(map(re.escape, quoted.split(MASK))), line)
    return found.groups() if found else ()


def unmasked(new: str, old: str, values: Sequence[str]) -> str:
    """Replaces the masks in `new` by real values.

    `values` are what the masks in `old` stand for. Each mask in `new` gets that of the most alike surroundings.
    """
    known = list(zip(_surroundings(old), values, strict=True))
    first, *others = new.split(MASK)
    for (before, after), following in zip(_surroundings(new), others, strict=True):
        scores = [(shared_start(before, b), shared_start(after, a)) for (b, a), _ in known]
        best = {value for (_, value), score in zip(known, scores, strict=True) if score == max(scores)}
        if len(best) != 1:
            raise EditRejected(f"It is unclear which value a {MASK} stands for. Quote only one masked line an edit.")
        first += best.pop() + following
    return first


def _surroundings(text: str) -> list[tuple[str, str]]:
    """Returns the text before each mask, backwards, and the text after it. Both lack white space."""
    parts = ["".join(part.split()) for part in text.split(MASK)]
    return [(MASK.join(parts[:n])[::-1], MASK.join(parts[n:])) for n in range(1, len(parts))]
