"""Finding the quickest way to run the targets in which, unpatched, they fail as they do under the build."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from pracrepair.errors import UsageError
from pracrepair.testing.expectations import outer_class_of, results_of
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Route
from pracrepair.testing.service import TestService
from pracrepair.testing.symptom import Likeness, likeness
from pracrepair.values.records import TestReport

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
    def __init__(self, target: str) -> None:
        super().__init__(
            f"{target} is flaky: with no patch it fails in one run and passes in another, so no patch could be told "
            "from luck. Make the test deterministic, or choose another with --test."
        )


def passing_targets(targets: Sequence[str], report: TestReport) -> list[str]:
    return [target for target in targets if not any(result.broken for result in results_of(target, report))]


def calibrate(
    service: TestService, route: Route, targets: Sequence[str], baseline: TestReport, timeout: float
) -> Calibration | None:
    """Finds how to run the targets on a route so that they fail as under the build.

    Returns None if they do not, and raises Flaky if they do only sometimes.
    """
    built = {target: [r for r in results_of(target, baseline) if r.broken] for target in targets}
    # A hang or an exit ends a run, so those go last.
    alone = tuple(sorted(targets, key=lambda target: built[target][0].ends_the_run))
    limits = limits_for_targets(targets, baseline, timeout)
    best, best_likeness = None, Likeness.UNLIKE
    for scope in dict.fromkeys((alone, tuple(dict.fromkeys(map(outer_class_of, alone))))):
        with service.project.repeating_tests():
            reports, seconds = _repeat(partial(service.judge, route=route), scope, alone, limits)
        passed = [set(passing_targets(targets, report)) for report in reports]
        if flipped := set.union(*passed) - set.intersection(*passed):
            raise Flaky(min(flipped))
        alike = min(likeness(built[t], results_of(t, report)) for t in targets for report in reports)
        if alike > best_likeness:
            best, best_likeness = Calibration(route, scope, seconds, reports[0]), alike
        if alike == Likeness.SAME_MESSAGE:
            break
    return best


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
