"""Patched builds whose outcome is the patch's doing: not the machine's speed, a flaky test's or our sandbox's."""

import logging
import time
from collections.abc import Sequence

from pracrepair.errors import EnvironmentFault
from pracrepair.project.project import BuildResult, Project
from pracrepair.records import Changes, TestReport, TestResult
from pracrepair.validation.expectations import Expectations
from pracrepair.validation.sandbox_fit import failing_elsewhere, leave_sandbox_if_in_the_way

log = logging.getLogger(__name__)

_ENDLESS_FACTOR = 3
"""A patched build counts as endless only if the unpatched one fits this many times into the limit."""
_WHOLE_BUILD = "the build"


class Confirmation:
    def __init__(self, project: Project, expected: Expectations) -> None:
        self._project, self._expected = project, expected
        self._unpatched: BuildResult | None = None
        self._sandbox_tried = False

    def build(self, changes: Changes, tests: Sequence[str] | None = None) -> BuildResult:
        """It has timed out only if the patch is to blame. Raises EnvironmentFault if the limit is."""
        try:
            built = self._project.build_and_test(changes, tests)
        except EnvironmentFault:
            if not self._left_sandbox():
                raise
            built = self._project.build_and_test(changes, tests)
        if built.timed_out:
            self._require_time_enough()
        elif self._has_failed(built, whole=tests is None) and self._left_sandbox():
            return self.build(changes, tests)
        return built

    def unpatched(self) -> BuildResult:
        if not self._unpatched:
            self._unpatched = self.build({})
        return self._unpatched

    def broken(self, changes: Changes, report: TestReport) -> list[TestResult]:
        """The tests that the patch breaks. Whole runs are repeated, as a test may depend on any that ran before it."""
        lost = self._lost(report)
        if lost:
            lost = self._expected.lost(lost, self.build(changes).report)
        if not lost:
            return []
        if self._left_sandbox():
            return self.broken(changes, self.build(changes).report)
        unsteady = self._lost(self.unpatched().report).keys() & lost.keys()
        if unsteady:
            names = ", ".join(sorted(unsteady)[:5])
            log.warning("These passed at first and now fail without the patch too, so they do not count: %s", names)
        return [result for test, result in lost.items() if test not in unsteady]

    def refused(self, built: BuildResult) -> list[str]:
        """What the guard kept the tests from doing, and they do not try without the patch."""
        return [deed for deed in built.refused if deed not in self.unpatched().refused]

    def _lost(self, report: TestReport) -> dict[str, TestResult]:
        return self._expected.lost(self._expected.passing, report)

    def _has_failed(self, built: BuildResult, *, whole: bool) -> bool:
        """Before it came to the other tests."""
        if not built.compiled:
            return True
        return whole and any(self._expected.unmet(target, built.report) for target in self._expected.targets)

    def _require_time_enough(self) -> None:
        limit = self._project.options.timeout
        start = time.monotonic()
        self._project.build_and_test({}, timeout=limit / _ENDLESS_FACTOR)
        if time.monotonic() - start >= limit / _ENDLESS_FACTOR:
            raise EnvironmentFault(
                f"The build did not end within {limit:.0f} s, and is slow without the patch too, so the patch has no "
                "verdict yet. Raise build_timeout, as with PRACREPAIR_BUILD_TIMEOUT."
            )

    def _left_sandbox(self) -> bool:
        if self._sandbox_tried:
            return False
        left = leave_sandbox_if_in_the_way(self._project.protection, self._disturbed)
        self._sandbox_tried = True
        if left:
            self._unpatched = None
        return left

    def _disturbed(self) -> set[str]:
        try:
            built = self._project.build_and_test({})
        except EnvironmentFault:
            return {_WHOLE_BUILD}
        if not built.compiled:
            return {_WHOLE_BUILD}
        if not built.timed_out:
            self._unpatched = self._unpatched or built
        moved = failing_elsewhere(self._expected.targets, built.report, self._project.baseline())
        return moved | self._lost(built.report).keys()
