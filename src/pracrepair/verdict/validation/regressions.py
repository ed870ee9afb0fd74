"""Looking for a test that a patch breaks, with the likeliest tried first and nothing believed at first sight."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence

from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.expectations import Expectations, outer_class_of
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.values.records import TestResult
from pracrepair.verdict.validation.calibration import RunTests

Group = tuple[str, ...]
"""Tests that run together, before and after a patch alike: one class's, or one test alone."""

_REMEMBERED = 8


def limits_for(seconds: float, total: float, *, tight_limits: bool) -> Limits:
    """Returns the limits for work that takes `seconds` unpatched. A mended test may get much further than it did."""
    if tight_limits:
        return Limits(total, each=3 + 10 * seconds, computing=0.2 + 5 * seconds)
    return Limits(total, each=30 + 20 * seconds, computing=10 + 10 * seconds)


class Regressions:
    def __init__(self, run: RunTests, expected: Expectations, coverage: Coverage | None, timeout: float) -> None:
        self._run, self._expected, self._timeout = run, expected, timeout
        self._seconds = {test: sum(result.seconds for result in results) for test, results in expected.before.items()}
        # Tests that already fail still run, for the sake of those after them, unless they would end the run.
        runnable = [
            test
            for test, results in expected.before.items()
            if TestId.parse(test).method and all(result.status not in ("timeout", "crashed") for result in results)
        ]
        by_class = itertools.groupby(sorted(runnable, key=outer_class_of), outer_class_of)
        self._classes = {name: tuple(tests) for name, tests in by_class}
        self._doubted: set[str] = set()
        """Tests that pass under the build and not always under us. The confirming build judges them."""
        if coverage:
            self._doubted = {failure.id for failure in coverage.report.failures if expected.is_new(failure)}
        self._unpatched_losses: dict[tuple[Group, bool], set[str]] = {}
        self._rejecters: list[Group] = []

    def find(self, patch: Compilation, near: Collection[str], *, rest: bool, tight_limits: bool) -> list[TestResult]:
        """The failures of one class that the patch breaks: among the `near` tests, or else among the rest.

        With tight limits the first class decides, and those that rejected earlier patches go first. Otherwise all
        the near tests run, so that the verdict does not depend on which patches came before.
        """
        names = set(map(outer_class_of, near))
        first = [tests for name, tests in self._classes.items() if name in names]
        others = self._batches([tests for name, tests in self._classes.items() if rest and name not in names])
        if tight_limits:
            stages = [list(self._rejecters), *self._batches(first), *others]
        elif failures := self._search(first, patch, tight_limits, stop_early=False):
            return failures
        else:
            stages = list(others)
        return next(filter(None, (self._search(groups, patch, tight_limits) for groups in stages)), [])

    def _batches(self, groups: list[Group]) -> Iterator[list[Group]]:
        """Quick classes first, and apart, so that a slow one does not lengthen their time limit."""

        def magnitude(group: Group) -> int:
            return round(math.log10(max(self._slowest(group), 0.1)))

        groups.sort(key=lambda group: (magnitude(group), sum(self._seconds[test] for test in group)))
        return (list(batch) for _, batch in itertools.groupby(groups, magnitude))

    def _slowest(self, tests: Sequence[str]) -> float:
        return max(self._seconds[test] for test in tests)

    def _search(
        self, groups: list[Group], patch: Compilation, tight_limits: bool, *, stop_early: bool = True
    ) -> list[TestResult]:
        while groups:
            lost = self._losses(
                [test for group in groups for test in group], patch, tight_limits, stop_early=stop_early
            )
            worst = {test: self._expected.rank(result) for test, result in lost.items()}
            ranks = {group: min(worst[t] for t in group if t in worst) for group in groups if worst.keys() & group}
            groups = sorted(ranks, key=ranks.__getitem__)
            if groups and (failures := self._verified(groups.pop(0), patch, tight_limits)):
                return failures
        return []

    def _verified(self, group: Group, patch: Compilation, tight_limits: bool) -> list[TestResult]:
        """Returns the failures that the patch causes a second time, in tests that twice pass without it."""
        lost = self._losses(group, patch, tight_limits)
        if lost:
            self._doubted |= self._unpatched(group, tight_limits)
        real = [test for test in lost if test not in self._doubted]
        # After a hang, the tests that were never reached say nothing.
        real = [test for test in real if lost[test].broken] or real
        if real and tight_limits:
            alone = (real[0],)
            rejecter = group if self._unpatched(alone, tight_limits) else alone
            self._rejecters = list(dict.fromkeys((rejecter, *self._rejecters)))[:_REMEMBERED]
        return [lost[test] for test in real]

    def _unpatched(self, group: Group, tight_limits: bool) -> set[str]:
        if (group, tight_limits) not in self._unpatched_losses:
            self._unpatched_losses[group, tight_limits] = {
                test for _ in range(2) for test in self._losses(group, None, tight_limits)
            }
        return self._unpatched_losses[group, tight_limits]

    def _losses(
        self, tests: Sequence[str], patch: Compilation | None, tight_limits: bool, *, stop_early: bool = False
    ) -> dict[str, TestResult]:
        tests = [test for test in tests if test not in self._doubted]
        if not tests:
            return {}
        # The baseline's times leave out class loading and class setup.
        limits = limits_for(0.1 + self._slowest(tests), self._timeout, tight_limits=tight_limits)
        steady = [test for test in tests if self._expected.passing[test] == len(self._expected.before[test])]
        return self._expected.lost(tests, self._run(tests, patch, limits, steady if stop_early else ()))
