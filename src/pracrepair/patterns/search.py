"""Repair with no model: try typed edits at the suspicious statements, likeliest first."""

import contextlib
import logging
import math
import time
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from pracrepair.patterns.agenda import Agenda, Attempt
from pracrepair.patterns.costs import COSTS
from pracrepair.patterns.demands import demanded_exceptions
from pracrepair.patterns.evidence import Weighed, weigh
from pracrepair.patterns.generator import list_candidates
from pracrepair.patterns.journal import Journal
from pracrepair.patterns.patches import PatternPatch
from pracrepair.patterns.places import Place, places_of, sample_of, witnesses
from pracrepair.patterns.preference import best_first, explain, suspicion
from pracrepair.patterns.watching import Watcher
from pracrepair.source.patching import changes_of
from pracrepair.system.progress import reporting
from pracrepair.system.stopping import TimeUp
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.service import TestService
from pracrepair.testing.tracer import Tracer
from pracrepair.values.records import Changes, Edit, Record, Suspect, TestReport, Verdict
from pracrepair.verdict.validation.validator import Validator

log = logging.getLogger(__name__)

_WAVES = ((0, 50), (250, 75), (600, 125), (1200, 250), (3000, 500))
"""Pairs of a number of tries and the further places for which edits are then listed.

A place takes as long as about four tries.
"""
_FURTHER_TRIES = 30
_FURTHER_TRIES_IF_DOUBTFUL = 250
_SLOW_TRY_SECONDS = 0.5
"""Where a verdict takes longer, fewer further edits are tried."""
_MOST_PLAUSIBLE = 12


class Repair(Record):
    """A patch that mends the targets and breaks no test that runs the changed code."""

    edits: tuple[Edit, ...]
    family: str
    explanation: str


class SearchResult(Record):
    plausible: tuple[Repair, ...]
    """The patches that pass, best first. The caller still has the project's own build confirm the one that it uses."""
    tried: int
    out_of_time: bool = False
    """Whether more time would have let it try more."""
    convincing: bool = False
    """Whether a patch is so likely that a longer search would hardly find a better one."""


def search(
    service: TestService,
    validator: Validator,
    coverage: Coverage,
    suspects: Sequence[Suspect],
    targets: Sequence[str],
    *,
    seconds: float,
    journal: Journal | None = None,
    most_tries: float = math.inf,
    tracer: Tracer | None = None,
) -> SearchResult:
    """Search for `seconds`; then only a build under way is finished. `journal` has an earlier search's verdicts."""
    stop = service.project.stop
    deadline = min(time.monotonic() + seconds, stop.deadline or math.inf)
    with contextlib.ExitStack() as resources:
        journal = journal or resources.enter_context(contextlib.closing(Journal()))
        run = _Search(service, validator, coverage, suspects, targets, journal, most_tries)
        try:
            with stop.until(deadline), reporting(run.progress), run.threads, stop.cancelling_on_interrupt():
                while run.step(deadline - time.monotonic()):
                    pass
        except TimeUp:
            run.out_of_time = True
    try:
        patches = best_first(run.plausible, service.project.sources, tracer or Tracer(service), coverage, targets)
    except TimeUp:
        patches = sorted(run.plausible, key=run.plausible.__getitem__)
    repairs = (Repair(edits=p.edits, family=p.parts[0].candidate.family, explanation=explain(p)) for p in patches)
    convincing = min(run.plausible.values(), default=math.inf) < COSTS.convincing
    return SearchResult(plausible=tuple(repairs), tried=run.tried, out_of_time=run.out_of_time, convincing=convincing)


class _Search:
    def __init__(
        self,
        service: TestService,
        validator: Validator,
        coverage: Coverage,
        suspects: Sequence[Suspect],
        targets: Sequence[str],
        journal: Journal,
        most_tries: float,
    ) -> None:
        self._journal = journal
        self._project = project = service.project
        self._validator = validator
        self._coverage = coverage
        self._targets = sample_of(targets) if validator.is_fast() else targets
        self._screen = validator if self._targets == targets else Validator(service, self._targets, coverage)
        """Judges the sample alone, which is enough to reject nearly every patch."""
        self._places = places_of(project.sources, coverage, suspects, targets)
        unpatched = journal.verdict("unpatched", {}, lambda: self._screen.judge({}, targets_only=True))
        self._agenda = Agenda(project.sources, self._places, unpatched)
        self._watcher = Watcher(service, self._targets, TestReport(results=unpatched.failures))
        self._demanded = demanded_exceptions(project.sources, unpatched.failures)
        self._seconds_a_try = unpatched.seconds
        self._waves = list(_WAVES)
        self._seconds_a_place = 0.0
        self._last_try = most_tries
        # One patch compiles while another's tests run. Verdicts are taken in order, so the search is repeatable.
        self._width = 2 if validator.is_fast() else 1
        self._under_way: deque[tuple[Attempt, Future[Verdict]]] = deque()
        self.threads = ThreadPoolExecutor(self._width)
        self._listing = 0
        """The number of places for which edits are being listed."""
        self.out_of_time = False
        self.opened = 0
        self.tried = 0
        self.plausible: dict[PatternPatch, float] = {}

    def progress(self) -> str:
        if self._listing:
            return f"Listing the edits at {self._listing} places; {self.tried} tried so far"
        return f"Tried {self.tried} edits at {self.opened} places"

    def step(self, seconds_left: float) -> bool:
        """Tries one patch or opens more places. False when the search is over."""
        if self.tried >= self._last_try or len(self.plausible) >= _MOST_PLAUSIBLE:
            return False
        self._project.stop.check()
        more = self._waves and self.opened < len(self._places) and not self.plausible
        due = more and self.tried >= self._waves[0][0]
        while not due and len(self._under_way) < self._width and (attempt := self._agenda.next()):
            changes = changes_of(self._project.sources, attempt.patch.edits)
            verdict = self.threads.submit(self._screened, changes)
            self._under_way.append((attempt, verdict))
        if self._under_way:
            attempt, verdict = self._under_way.popleft()
            self._conclude(attempt, verdict.result())
        elif more:
            self._open(self._waves.pop(0)[1], seconds_left / 2)
        else:
            return False
        return True

    def _screened(self, changes: Changes) -> Verdict:
        return self._journal.verdict(
            "targets", changes, lambda: self._screen.judge(changes, targets_only=True, tight_limits=True)
        )

    def _open(self, count: int, seconds: float) -> None:
        """Fewer places than `count` if, going by the last ones, listing would take longer than `seconds`."""
        if count * self._seconds_a_place > seconds:
            count = max(0, int(seconds / self._seconds_a_place))
            self.out_of_time |= self.opened + count < len(self._places)
        if places := list(self._places)[self.opened :][:count]:
            start = time.monotonic()
            self.opened += len(places)
            self._listing = len(places)
            self._agenda.add(self._edits_at(places))
            self._listing = 0
            self._seconds_a_place = (time.monotonic() - start) / len(places)

    def _edits_at(self, places: list[Place]) -> list[Weighed]:
        lines = defaultdict(list)
        for path, line in places:
            lines[path].append(line)
        candidates = list_candidates(self._project, lines, self._demanded)
        statements = dict.fromkeys(candidate.statement for candidate in candidates)
        weighed = weigh(candidates, self._watcher.watch(statements, witnesses(self._coverage, places, self._targets)))
        acting = sum(not entry.idle for entry in weighed)
        log.debug("%d of %d edits at %d statements could change the failing run", acting, len(weighed), len(statements))
        return weighed

    def _conclude(self, attempt: Attempt, verdict: Verdict) -> None:
        self.tried += 1
        if verdict.confirmed:  # The build judges edits to a woven class, however quickly the unpatched tests ran.
            self._seconds_a_try = verdict.seconds
        mends_targets = verdict.outcome == "plausible"
        if mends_targets and not (verdict.confirmed and self._screen is self._validator):
            changes = changes_of(self._project.sources, attempt.patch.edits)
            verdict = self._journal.verdict(
                "covering", changes, lambda: self._validator.judge(changes, covering_only=True, tight_limits=True)
            )
        log.debug("Try %d: %s. %s", self.tried, verdict.outcome, explain(attempt.patch))
        self._agenda.learn(attempt, verdict, mends_targets)
        if verdict.outcome == "plausible" and not self._is_kept(attempt.patch):
            self._keep(attempt.patch)

    def _is_kept(self, patch: PatternPatch) -> bool:
        """Two families can arrive at the same text."""
        changes = changes_of(self._project.sources, patch.edits)
        return any(changes_of(self._project.sources, other.edits) == changes for other in self.plausible)

    def _keep(self, patch: PatternPatch) -> None:
        costs = [(part.cost + self._agenda.cost_of(part)) / 2 for part in patch.parts if not part.repeated]
        cost = suspicion(patch) + max(costs) + (len(costs) - 1)
        self.plausible[patch] = cost
        further = _FURTHER_TRIES if cost < COSTS.convincing else _FURTHER_TRIES_IF_DOUBTFUL
        if self._seconds_a_try > _SLOW_TRY_SECONDS:
            further = int(further * _SLOW_TRY_SECONDS / self._seconds_a_try / 2)
        self._last_try = min(self._last_try, self.tried + further)
