"""Which patch to try next. It learns from each verdict, and the same verdicts give the same order."""

import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pracrepair.patterns.candidates import Statement
from pracrepair.patterns.costs import COSTS
from pracrepair.patterns.evidence import Weighed
from pracrepair.patterns.patches import PatternPatch, names_near
from pracrepair.patterns.places import Place
from pracrepair.patterns.preference import suspicion
from pracrepair.patterns.progress import Progress, progress, symptoms
from pracrepair.patterns.twins import twins
from pracrepair.source.sources import Sources
from pracrepair.values.records import Verdict

_MOST_EDITS = 3
_SEQUELS = 400
_BASES_A_SYMPTOM = 2


@dataclass(frozen=True)
class Attempt:
    patch: PatternPatch
    cost: float
    before: Verdict
    """How the targets fare without its newest edit."""


class _Queue:
    """Streams of attempts, each cheapest first, merged as they are needed."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Attempt, Iterator[Attempt]]] = []
        self._order = itertools.count()

    @property
    def cheapest(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

    def add(self, stream: Iterator[Attempt], extra: float = 0) -> None:
        if attempt := next(stream, None):
            heapq.heappush(self._heap, (attempt.cost + extra, next(self._order), attempt, stream))

    def pop(self, penalties: Counter[Statement]) -> Attempt | None:
        while self._heap:
            cost, _, attempt, stream = heapq.heappop(self._heap)
            penalty = penalties[attempt.patch.parts[-1].candidate.statement]
            if cost >= attempt.cost + penalty:
                self.add(stream)
                return attempt
            self.add(itertools.chain([attempt], stream), penalty)
        return None


class Agenda:
    def __init__(self, sources: Sources, places: Mapping[Place, float], unpatched: Verdict) -> None:
        self._sources = sources
        self._places = places
        self._unpatched = unpatched
        self._singles, self._sequels = _Queue(), _Queue()
        self._allowances = itertools.cycle(COSTS.allowances)
        self._known: list[Weighed] = []
        self._waiting: defaultdict[Hashable, list[Weighed]] = defaultdict(list)
        """Edits in whose stead an equivalent one is tried."""
        self._offered: set[frozenset[object]] = set()
        self._hangs: Counter[Statement] = Counter()
        self._bases: Counter[Hashable] = Counter()
        self._promising: set[Statement] = set()
        self._partial: dict[frozenset[str], PatternPatch] = {}
        """The first patch to mend each set of targets."""
        self._solved = False

    def add(self, weighed: Sequence[Weighed]) -> None:
        """Takes the edits for more places, cheapest first."""
        self._known += weighed
        leaders = []
        for entry in weighed:
            if entry.equivalence_key in self._waiting:
                self._waiting[entry.equivalence_key].append(entry)
            elif not entry.idle:
                leaders.append(entry)
                if entry.equivalence_key:
                    self._waiting[entry.equivalence_key] = []
        self._schedule(leaders)

    def next(self) -> Attempt | None:
        combine = self._sequels.cheapest < self._singles.cheapest + next(self._allowances)
        for queue in (self._sequels, self._singles) if combine else (self._singles, self._sequels):
            while attempt := queue.pop(self._hangs):
                if attempt.patch.key not in self._offered:
                    self._offered.add(attempt.patch.key)
                    return attempt
        return None

    def learn(self, attempt: Attempt, verdict: Verdict, mends_targets: bool) -> None:
        patch, newest = attempt.patch, attempt.patch.parts[-1]
        if any(failure.status in ("timeout", "crashed") for failure in verdict.failures):
            self._hangs[newest.candidate.statement] += COSTS.hang_at_statement  # Each takes fifty tries' time.
        moved = progress(attempt.before, verdict, patch.shifts(self._sources))
        if len(patch.parts) == 1:
            self._release_kin(newest, verdict, mends_targets)
            if mends_targets:
                self._favour(newest.candidate.statement)
                if newest.candidate.family == "deletion" and (holder := self._around(newest.candidate.statement)):
                    self._favour(holder)  # What should not have run may be right, and its condition wrong.
        if verdict.outcome == "plausible":
            # A longer patch would not be preferred to this one.
            self._sequels = self._sequels if len(patch.parts) > 1 else _Queue()
            self._solved = True
        if self._solved or not moved or len(patch.parts) >= _MOST_EDITS:
            return
        # A patch that breaks other tests is more often wrong than half right.
        clear = moved == Progress.CLEAR and not mends_targets
        unclear = COSTS.base_breaks_tests if mends_targets else COSTS.base_moves_unclearly
        doubt = suspicion(patch) / 2 + (0 if clear else unclear)
        if verdict.mended and not mends_targets:
            self._sequels.add(iter(self._unions(attempt, verdict)))
        self._sequels.add(self._at_like_places(attempt, verdict, 0 if clear else doubt + COSTS.copy_of_unclear_edit))
        self._bases[symptoms(verdict)] += 1
        if self._bases[symptoms(verdict)] <= _BASES_A_SYMPTOM and (clear or len(patch.parts) == 1):
            self._sequels.add(self._building_on(attempt, verdict, doubt, anywhere=clear))

    def cost_of(self, entry: Weighed) -> float:
        return entry.cost + self._place_cost(entry.candidate.statement)

    def _place_cost(self, statement: Statement) -> float:
        return min(self._places.get((statement.path, line), 0) for line in statement.lines)

    def _schedule(self, entries: Sequence[Weighed], extra: float = 0) -> None:
        by_statement: defaultdict[Statement, list[Weighed]] = defaultdict(list)
        for entry in entries:
            by_statement[entry.candidate.statement].append(entry)
        for own in by_statement.values():
            self._singles.add(Attempt(PatternPatch((e,)), self.cost_of(e) + extra, self._unpatched) for e in own)

    def _release_kin(self, entry: Weighed, verdict: Verdict, mends_targets: bool) -> None:
        """Kin part ways only after their first difference, or on other tests."""
        waiting = self._waiting.get(entry.equivalence_key)
        if not waiting:
            return
        if mends_targets:
            soon = 3 if verdict.outcome == "plausible" else 12
            self._schedule(waiting[:soon], COSTS.kin_of_mending_edit - self._place_cost(entry.candidate.statement))
            self._schedule(waiting[soon:], COSTS.further_kin)
            waiting.clear()
        else:
            self._schedule([waiting.pop(0)], 0 if verdict.outcome == "compilation" else COSTS.kin_of_failed_edit)

    def _favour(self, statement: Statement) -> None:
        """Moves a statement's edits forward.

        Where one edit makes the targets pass, the right one is likely to be too.
        """
        if statement not in self._promising:
            self._promising.add(statement)
            own = [e for e in self._known if e.candidate.statement is statement and not e.idle]
            leaders = [e for e in own if not any(e is other for other in self._waiting.get(e.equivalence_key, ()))]
            self._schedule(leaders[:60], COSTS.promising_statement - self._place_cost(statement) / 2)

    def _around(self, inner: Statement) -> Statement | None:
        known = {entry.candidate.statement for entry in self._known}
        outer = (s for s in known if s.path == inner.path and s.start < inner.start and inner.end <= s.end)
        return max(outer, key=lambda statement: (statement.start, statement.lines), default=None)

    def _unions(self, attempt: Attempt, verdict: Verdict) -> list[Attempt]:
        """Combines a patch with each earlier one that mends other targets."""
        mended = frozenset(verdict.mended)
        others = (patch for targets, patch in self._partial.items() if targets - mended and mended - targets)
        joined = (other.plus(*attempt.patch.parts) for other in others)
        unions = [Attempt(both, COSTS.union_of_partial_patches, verdict) for both in joined if both]
        self._partial.setdefault(mended, attempt.patch)
        return unions

    def _at_like_places(self, base: Attempt, verdict: Verdict, extra: float) -> Iterator[Attempt]:
        newest = base.patch.parts[-1].candidate
        others = [Weighed(twin, 0, repeated=True) for twin in twins(self._sources[newest.statement.path].text, newest)]
        for index, more in enumerate([others, *([twin] for twin in others[:3])]):
            if more and (patch := base.patch.plus(*more)):
                yield Attempt(patch, base.cost / 2 + extra + index + COSTS.copy_at_like_place, verdict)

    def _building_on(self, base: Attempt, verdict: Verdict, extra: float, *, anywhere: bool) -> Iterator[Attempt]:
        """Second edits: in the same method, and about the same names, before others."""
        first = base.patch.parts[-1].candidate
        names = names_near(self._sources, first)
        priced = []
        for entry in self._known:
            second = entry.candidate
            # What was watched no longer holds once the first edit has acted, so the code alone decides.
            if (second.statement.path, second.statement.method) == (first.statement.path, first.statement.method):
                if second.cost < COSTS.dearest_second_edit:
                    is_related = names & names_near(self._sources, second)
                    priced.append((second.cost + (0 if is_related else COSTS.second_edit_of_other_names), entry))
            elif anywhere and second.cost < COSTS.dearest_second_edit_elsewhere:
                priced.append((second.cost + COSTS.second_edit_elsewhere + self._place_cost(second.statement), entry))
        for index, (cost, entry) in enumerate(heapq.nsmallest(_SEQUELS, priced, key=lambda pair: pair[0])):
            if patch := base.patch.plus(entry):
                yield Attempt(patch, base.cost / 2 + extra + cost + index / 100, verdict)
