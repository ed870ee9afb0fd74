"""Weighing candidates by what the watched runs showed."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace

from pracrepair.patterns.candidates import Candidate, Statement
from pracrepair.patterns.costs import COSTS
from pracrepair.patterns.watching import Sightings


@dataclass(frozen=True, slots=True)
class Weighed:
    candidate: Candidate
    cost: float
    equivalence_key: Hashable = None
    """Shared by edits that first act in the same way on the failing runs, so that one speaks for all."""
    disturbs: float | None = None
    """The share of the passing runs' states in which it makes a difference, if any were seen."""
    idle: bool = False
    """Whether the edit makes no difference to the failing runs, and so can help only after another edit."""
    repeated: bool = False
    """Whether the edit is another edit's copy at a like place."""


def weigh(candidates: Iterable[Candidate], seen: Mapping[Statement, Sightings]) -> list[Weighed]:
    """Cheapest first."""
    weighed = sorted((_weigh(c, seen.get(c.statement)) for c in candidates), key=lambda entry: entry.cost)
    counts: Counter[tuple[Statement, str]] = Counter()
    crowding: dict[Hashable, float] = {}
    for index, entry in enumerate(weighed):
        if not entry.idle:
            equivalence_key = entry.equivalence_key or index
            if equivalence_key not in crowding:
                family = entry.candidate.statement, entry.candidate.family
                counts[family] += 1
                crowding[equivalence_key] = COSTS.crowding * math.log(counts[family])
            weighed[index] = replace(entry, cost=entry.cost + crowding[equivalence_key])
    return sorted(weighed, key=lambda entry: entry.cost)


def _weigh(candidate: Candidate, seen: Sightings | None) -> Weighed:
    failing = seen.failing.triggering(candidate) if seen else None
    if not seen or not failing:
        return Weighed(candidate, candidate.cost + (COSTS.unwatched if candidate.trigger else 0))
    held, threw = failing
    if not held | threw:
        return Weighed(candidate, candidate.cost + COSTS.never_acts, idle=seen.failing.complete)
    cost = candidate.cost + (COSTS.acts_only_by_throwing if threw and not held else 0)
    disturbs = None
    if passing := seen.passing.triggering(candidate):
        disturbs = (passing[0] | passing[1]).bit_count() / seen.passing.count
        cost += COSTS.disturbs_passing_runs if disturbs else COSTS.leaves_passing_runs_alone
        cost += COSTS.share_of_passing_runs * disturbs
        # An added clause that is the same in every run separates nothing: it only switches a branch off.
        if len(candidate.trigger) > 1 and seen.passing.always(*candidate.trigger[-1]):
            cost += COSTS.constant_clause
    equivalence_key = (candidate.statement, candidate.effect, failing) if candidate.effect else None
    return Weighed(candidate, cost, equivalence_key, disturbs)
