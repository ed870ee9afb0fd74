"""Finding the quickest way to run the targets in which, unpatched, they fail as they do under the build."""

import itertools
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from pracrepair.errors import UsageError
from pracrepair.source.test_ids import TestId
from pracrepair.testing.expectations import outer_class_of, results_of
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import ORIGINAL, Conditions, Route
from pracrepair.testing.service import TestService
from pracrepair.testing.symptom import Likeness, likeness
from pracrepair.values.records import TestReport, TestResult

_REPEATS = 3
_SLOW_SECONDS = 3
_HANG_SECONDS = 3
"""How long a test that hung under the build must hang again."""


class RunTests(Protocol):
    def __call__(
        self, tests: Sequence[str], compilation: Compilation | None, limits: Limits, decisive: Collection[str] = ()
    ) -> TestReport: ...


@dataclass(frozen=True)
class Calibration:
    route: Route
    scope: tuple[str, ...]
    """What is run to judge the targets: themselves, or their classes."""
    seconds: float
    """What that takes unpatched, hangs aside."""
    report: TestReport = field(default_factory=TestReport)
    """The results of an unpatched run on this route."""


class Flaky(UsageError):
    """A target fails in one run and passes in another, under no conditions that are known."""

    def __init__(self, target: str, search: str = "") -> None:
        self.target = target
        flips = (
            f"{target} is flaky: with no patch it fails in one run and passes in another, so no patch could be told "
            "from luck."
        )
        advice = "Make the test deterministic, or choose another with --test."
        super().__init__(" ".join(filter(None, (flips, search, advice))))


def passing_targets(targets: Sequence[str], report: TestReport) -> list[str]:
    return [target for target in targets if not any(result.broken for result in results_of(target, report))]


def calibrate(
    service: TestService,
    route: Route,
    targets: Sequence[str],
    baseline: TestReport,
    timeout: float,
    reproduced: Collection[str] = (),
) -> Calibration | None:
    """Finds how to run the targets on a route so that they fail as under the build.

    Returns None if they do not, and raises Flaky if they do only sometimes. The `reproduced` ones need to fail only
    once, since a patch for them is run many times.
    """
    built = {target: [r for r in results_of(target, baseline) if r.broken] for target in targets}
    # A hang or an exit ends a run, so those go last.
    alone = tuple(sorted(targets, key=lambda target: built[target][0].ends_the_run))
    limits = limits_for_targets(targets, baseline, timeout)
    best, best_likeness = None, Likeness.UNLIKE
    classes = tuple(dict.fromkeys(t if t in service.results.imposed else outer_class_of(t) for t in alone))
    for scope in dict.fromkeys((alone, classes)):
        with service.project.repeating_tests():
            reports, seconds = _repeat(partial(service.judge, route=route), scope, alone, limits)
        passed = [set(passing_targets(targets, report)) for report in reports]
        if flipped := set.union(*passed) - set.intersection(*passed) - set(reproduced):
            raise Flaky(min(flipped))
        seen = {t: [likeness(built[t], results_of(t, report)) for report in reports] for t in targets}
        alike = min(max(each) if target in reproduced else min(each) for target, each in seen.items())
        if alike > best_likeness:
            best, best_likeness = Calibration(route, scope, seconds, reports[0]), alike
        if alike == Likeness.SAME_MESSAGE:
            break
    return best


def passing_alone(service: TestService, failures: Sequence[TestResult], seconds: float) -> list[str]:
    """Runs the quickest of some failing tests without the others, and returns those that then pass.

    A test that passes only in a warm JVM does not count.
    """
    quick = sorted((f for f in failures if TestId.parse(f.id).method and not f.ends_the_run), key=lambda f: f.seconds)
    spent = itertools.accumulate(failure.seconds for failure in quick)
    tests = list(dict.fromkeys(failure.id for failure, total in zip(quick, spent, strict=True) if total <= seconds))
    conditions = Conditions(Limits(60 + 10 * seconds), keep_going=False)
    for route in dict.fromkeys((service.route, Route.NEW_JVM)):
        if tests:
            passing = service.run(tests, ORIGINAL, conditions, route=route).report.passing
            tests = [test for test in tests if test in passing]
    return tests


def limits_for_targets(targets: Sequence[str], baseline: TestReport, timeout: float) -> Limits:
    hangs = any(result.status == "timeout" for target in targets for result in results_of(target, baseline))
    return Limits(timeout, (_HANG_SECONDS if hangs else 60) + 10 * _longest(targets, baseline))


def _longest(targets: Sequence[str], baseline: TestReport) -> float:
    results = (result for target in targets for result in results_of(target, baseline))
    return max((result.seconds for result in results if result.status != "timeout"), default=0)


def _repeat(
    run: RunTests, scope: Sequence[str], targets: Sequence[str], limits: Limits
) -> tuple[list[TestReport], float]:
    reports: list[TestReport] = []
    times: list[float] = []
    while len(reports) < _REPEATS and not (len(reports) > 1 and sum(times) > _SLOW_SECONDS):
        start = time.monotonic()
        report = run(scope, None, limits)
        if any(result.ends_the_run for result in report.results):
            unreached = [target for target in targets if not results_of(target, report)]
            later = (result for target in unreached for result in run([target], None, limits).results)
            report = TestReport(results=(*report.results, *later))
        reports.append(report)
        times.append(time.monotonic() - start)
    return reports, max(0, min(times) - sum(limits.each for r in reports[0].results if r.status == "timeout"))
