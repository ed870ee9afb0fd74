"""Lining up two runs: statements by their text, invocations by their arguments, steps by their round of each loop."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from typing import TypeVar

from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step

T = TypeVar("T")

_LONGEST_MATCH = 500
"""difflib takes quadratic time and worse. Longer lists are paired in order."""
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S""")


def wording(site: Site) -> tuple[str, ...]:
    """What makes two statements the same, wherever they stand and however they are spaced."""
    return tuple(_TOKEN.findall(site.text))


def pair_sites(old: Sequence[Site], new: Sequence[Site]) -> dict[Site, Site]:
    """The old site that each new one continues, unchanged or edited."""
    paired = {}
    for removed, added in _blocks(old, new, wording):
        # Among edited statements, one continues the most similar of its kind that comes no earlier.
        remaining = list(removed)
        for position, site in enumerate(added):
            candidates = [other for other in remaining if other.kind == site.kind]
            best = max(candidates, key=lambda other: _likeness(other, site), default=None)
            rivals = (_likeness(best, later) for later in added[position + 1 :] if best and later.kind == site.kind)
            if best and _likeness(best, site) >= max(0.4 if len(removed) + len(added) > 2 else 0, *rivals, 0):
                paired[site] = best
                remaining = remaining[remaining.index(best) + 1 :]
    return paired


def _likeness(one: Site, other: Site) -> float:
    return SequenceMatcher(None, wording(one), wording(other), autojunk=False).ratio()


def pair_invocations(
    old: Sequence[Invocation], new: Sequence[Invocation]
) -> Iterator[tuple[Invocation | None, Invocation | None]]:
    def arguments(invocation: Invocation) -> Hashable:
        return invocation.is_lambda, *(value for value in invocation.arguments.values() if value.is_plain)

    for removed, added in _blocks(old, new, arguments):
        yield from zip_longest(removed, added)


def _blocks(
    old: Sequence[T], new: Sequence[T], key: Callable[[T], Hashable]
) -> Iterator[tuple[Sequence[T], Sequence[T]]]:
    """Splits both lists into pieces: each match alone, and what lies between matches together."""
    old_keys, new_keys = list(map(key, old)), list(map(key, new))
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old_keys, new_keys, strict=False)))
    yield from (([one], [other]) for one, other in zip(old[:same], new[:same], strict=True))
    old, new = old[same:], new[same:]
    if max(len(old), len(new)) > _LONGEST_MATCH:
        yield old, new
        return
    for tag, a, b, c, d in SequenceMatcher(None, old_keys[same:], new_keys[same:], autojunk=False).get_opcodes():
        if tag == "equal":
            yield from (([one], [other]) for one, other in zip(old[a:b], new[c:d], strict=True))
        else:
            yield old[a:b], new[c:d]


def rounds_of(steps: Sequence[Step]) -> list[tuple[int, ...]]:
    """Returns, for each step, the round from 0 that each loop around it is in."""
    rounds = []
    counts: list[int] = []
    previous = None
    for step in steps:
        loops = step.site.loops
        shared = sum(a == b for a, b in zip(previous.loops, loops, strict=False)) if previous else 0
        counts = counts[:shared] + [0] * (len(loops) - shared)
        if previous and shared and step.site.rank <= previous.rank:
            counts[shared - 1] += 1
        rounds.append(tuple(counts))
        previous = step.site
    return rounds


def align(
    old: Sequence[Step], new: Sequence[Step], origins: Mapping[Site, Site]
) -> list[tuple[Step | None, Step | None]]:
    """Every step of two invocations once and in order, beside the same execution of the same statement if any."""
    places = {key: index for index, key in enumerate(_keys(new, origins))}
    pairs: list[tuple[Step | None, Step | None]] = []
    reached = 0
    for step, key in zip(old, _keys(old, {}), strict=True):
        index = places.get(key, -1)
        if index < reached:
            pairs.append((step, None))
        else:
            pairs += [*((None, added) for added in new[reached:index]), (step, new[index])]
            reached = index + 1
    return pairs + [(None, added) for added in new[reached:]]


def _keys(steps: Sequence[Step], origins: Mapping[Site, Site]) -> Iterator[Hashable]:
    seen: Counter[Hashable] = Counter()
    for step, rounds in zip(steps, rounds_of(steps), strict=True):
        # A loop that a patch adds around a statement leaves its first round comparable.
        first = next((depth for depth, count in enumerate(rounds) if count), len(rounds))
        key = origins.get(step.site, step.site), rounds[first:]
        seen[key] += 1
        yield key, seen[key]
