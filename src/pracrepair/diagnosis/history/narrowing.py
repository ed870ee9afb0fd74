"""Delta debugging: a subset that still does the job, and from which no one member can be taken."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_Part = TypeVar("_Part")


def narrowed(parts: Sequence[_Part], suffices: Callable[[Sequence[_Part]], bool]) -> Sequence[_Part]:
    """Narrows `parts` to a small subset that still suffices. All of them together must suffice."""
    size = (len(parts) + 1) // 2
    while len(parts) > 1:
        starts = range(0, len(parts), size)
        chunks = [parts[start : start + size] for start in starts]
        rests = [[*parts[:start], *parts[start + size :]] for start in starts] if len(chunks) > 2 else []
        if smaller := next(filter(suffices, (*chunks, *rests)), None):
            parts, size = smaller, min(size, (len(smaller) + 1) // 2)
        elif size == 1:
            break
        else:
            size = (size + 1) // 2
    return parts
