"""The search for conditions under which a test fails: look first, vary only what it touches, and measure."""

import re
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pracrepair.diagnosis.reproduction import hangs
from pracrepair.diagnosis.reproduction.earlier_tests import earlier_tests
from pracrepair.diagnosis.reproduction.inputs import locales, seeds, unspecified_orders
from pracrepair.diagnosis.reproduction.notes import Notes
from pracrepair.diagnosis.reproduction.threads import delays
from pracrepair.diagnosis.reproduction.times import stalls, zones_and_clocks
from pracrepair.diagnosis.reproduction.trials import ALONE, HANG_SECONDS, Finding, Habit, OutOfTime, Steps, Trials
from pracrepair.testing.observations import ORIGINAL, Route, Version
from pracrepair.testing.service import TestService
from pracrepair.testing.symptom import is_same_failure
from pracrepair.values.conditions import Kind, Searched
from pracrepair.values.records import FailedRun, Reproduction, TestResult

_Strategy = Callable[[Trials, Notes], Steps]

_STRATEGIES: dict[_Strategy, tuple[Kind, ...]] = {
    delays: (Kind.RACE, Kind.WAIT, Kind.DEADLOCK),
    stalls: (Kind.WAIT,),
    earlier_tests: (Kind.ORDER,),
    unspecified_orders: (Kind.HASH,),
    zones_and_clocks: (Kind.ZONE, Kind.CLOCK),
    locales: (Kind.LOCALE,),
    seeds: (Kind.RANDOM,),
}
_HEAD_START_SECONDS = 10
_SHARES: dict[_Strategy, int] = {delays: 4, earlier_tests: 3}
"""Threads and earlier tests are the likeliest causes and have most to try, so they get this many times the time."""
_MOST_RUNS, _LEAST_RUNS = 20, 4
_MEASURING_SECONDS = 3
_TIMED_OUT = re.compile("Time(d?O|o)ut")


def search(
    service: TestService,
    test: str,
    failed_run: FailedRun | None = None,
    *,
    version: Version = ORIGINAL,
    seed: int = 0,
    seconds: float = 60,
    first: Kind | None = None,
) -> Searched:
    """Looks for conditions under which a test, or any test of a class, fails. A reported failure must be the same.

    For a test that fails every time it looks for those under which it passes, since they too name the cause.
    What is found in the last seconds may take some more to shrink and measure.
    """
    with _trials(service, test, failed_run or FailedRun(), version, seed, seconds) as trials:
        searched, kind = _Search(trials, _STRATEGIES, first).run()
    if not trials.sighted:
        return searched
    left = max(trials.deadline - time.monotonic(), seconds / 3)
    return search(service, trials.sighted.id, failed_run, version=version, seed=seed, seconds=left, first=kind)


def explain(service: TestService, failure: TestResult, *, seconds: float = 20) -> Searched:
    """Names the deadlock, hang, race, unspecified order, zone, locale or time behind a failure that happens here.

    A test that proves to pass at times gets the whole search.
    """
    with _trials(service, failure.id, FailedRun(failures=(failure,)), ORIGINAL, 0, seconds) as trials:
        trials.each = min(trials.each, HANG_SECONDS) if _is_hang(failure) else trials.each
        trials.run_alone(1, 0)
        if not trials.alone[0].passed:
            return _Search(trials, (delays, unspecified_orders, zones_and_clocks, locales), None).run()[0]
    return search(service, failure.id, trials.failed_run)


@contextmanager
def _trials(
    service: TestService, test: str, failed_run: FailedRun, version: Version, seed: int, seconds: float
) -> Iterator[Trials]:
    known = service.results.known().by_test().get(test, ())
    hangs_here = version == ORIGINAL and any(result.status == "timeout" for result in known)
    each = HANG_SECONDS if hangs_here else service.project.options.test_timeout
    with tempfile.TemporaryDirectory(prefix="notes-", dir=service.project.scratch) as folder:
        yield Trials(service, test, version, failed_run, seed, time.monotonic() + seconds, Path(folder), each)


def _is_hang(failure: TestResult) -> bool:
    return failure.status == "timeout" or bool(_TIMED_OUT.search(failure.exception))


class _Search:
    def __init__(self, trials: Trials, strategies: Collection[_Strategy], first: Kind | None) -> None:
        self._trials, self._strategies, self._first = trials, strategies, first
        self._best: tuple[Reproduction, TestResult] | None = None
        self._turn: Kind | None = None

    def run(self) -> tuple[Searched, Kind | None]:
        """Returns the outcome, and the kind that was tried last."""
        trials, complete = self._trials, False
        with suppress(OutOfTime):
            self._learn_habit()
            if trials.habit != Habit.FAILS:
                trials.allow_for_runs_of(trials.seconds[-1])
            next((finding for finding in self._findings() if self._is_sure(finding)), None)
            complete = True
        reproduction, failure = self._best or (None, next(iter(trials.failures_alone), None))
        searched = Searched(
            reproduction=reproduction,
            failure=failure,
            tried=tuple(_counted(number, noun) for noun, number in trials.tried.items() if number),
            failed_alone=len(trials.failures_alone),
            runs_alone=len(trials.alone),
            complete=complete,
        )
        return searched, self._turn

    def _learn_habit(self) -> None:
        trials = self._trials
        if not trials.alone:
            trials.run_alone(1, 0)
        if not any(map(_is_hang, trials.failures_alone)):
            trials.run_alone(3, 1)
            if self._fails_only_when_warm():
                trials.route, trials.alone = Route.NEW_JVM, []
                trials.run_alone(3, 1)
        if trials.failures_alone:
            trials.run_alone(6, 1.5)

    def _fails_only_when_warm(self) -> bool:
        """Whether our class loader, or what an earlier run has left in the JVM, is to blame."""
        trials = self._trials
        if trials.route != Route.WARM_JVM or any(trial.passed for trial in trials.alone[1:] or trials.alone):
            return False
        if trials.reported and trials.alone[-1].failure:
            return False
        trials.run_alone(2, 2)
        fails_on = not any(trial.passed for trial in trials.alone[1:])
        return fails_on and all(trials.run(ALONE, route=Route.NEW_JVM).passed for _ in range(2))

    def _findings(self) -> Iterator[Finding]:
        trials = self._trials
        if trials.sighted or not (trials.failures_alone or trials.alone[0].notes.ran):
            return
        if trials.habit == Habit.FAILS and (stuck := self._stuck()):
            yield stuck
            return
        seen = trials.run(ALONE, trials.watching("inputs", "state", "threads")).notes
        habit = None
        while habit != trials.habit and not trials.sighted:
            habit = trials.habit
            steps = {strategy: strategy(trials, seen) for strategy in self._strategies}
            spent = {s: -_HEAD_START_SECONDS * float(self._first in _STRATEGIES[s]) for s in self._strategies}
            spent[delays] -= 1
            # The kind that has had the least time goes next, so that no slow kind keeps a quick one waiting.
            while spent and habit == trials.habit and not trials.sighted:
                strategy, began = min(spent, key=spent.__getitem__), time.monotonic()
                self._turn = _STRATEGIES[strategy][0]
                try:
                    if finding := next(steps[strategy]):
                        yield finding
                    share = _SHARES.get(strategy, 1) * (4 if trials.example and strategy is delays else 1)
                    spent[strategy] += (time.monotonic() - began) / share
                except StopIteration:
                    del spent[strategy]

    def _stuck(self) -> Finding | None:
        trials = self._trials
        if trials.alone[0].notes.deadlock:
            return hangs.deadlock(trials.places, trials.alone[0].notes, None)
        if _is_hang(trials.failures_alone[0]):
            return hangs.hang(trials.places, trials.run(ALONE, trials.watching("loops")).notes)
        return None

    def _is_sure(self, finding: Finding) -> bool:
        """Measures a finding, and keeps it if it is the best. One of its runs has a JVM of its own, as in the build."""
        trials = self._trials
        runs = [] if finding.under else list(trials.alone)
        if finding.under:
            end = time.monotonic() + _MEASURING_SECONDS
            while len(runs) < _MOST_RUNS - 1 and (len(runs) < _LEAST_RUNS - 1 or time.monotonic() < end):
                runs.append(trials.run(finding.under, route=trials.route))
            runs.append(trials.run(finding.under, route=Route.NEW_JVM))
        seen = [run.failure for run in runs if run.failure]
        # A race can fail a test in more than one way.
        is_of_threads = finding.kind in _STRATEGIES[delays]
        alike = [failure for failure in seen if is_of_threads or is_same_failure(seen[0], failure)]
        is_sure = len(alike) == len(runs)
        usual = len(trials.failures_alone) / len(trials.alone)
        is_likelier = is_of_threads and len(alike) / len(runs) >= max(0.5, usual + 0.25)
        to_beat = self._best[0].failed / self._best[0].runs if self._best else 0
        if is_sure or (is_likelier and len(alike) / len(runs) > to_beat):
            reproduction = Reproduction(
                kind=finding.kind,
                under=str(finding.under or ""),
                culprit=finding.culprit,
                failed=len(alike),
                runs=len(runs),
                explanation="\n".join(finding.lines),
                at_fault=finding.at_fault,
                places=trials.places.within(" ".join(finding.lines)),
            )
            self._best = reproduction, alike[0]
        return is_sure


def _counted(number: int, noun: str) -> str:
    """Returns such as `3 times of day or year`."""
    plural = re.sub(r"(?= of | between |$)", "s", noun, count=1)
    return f"{number} {noun if number == 1 else plural}"
