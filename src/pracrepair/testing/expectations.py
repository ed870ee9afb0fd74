"""What a patched run must show, given what the unpatched one did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestReport, TestResult


def outer_class_of(test: str) -> str:
    return TestId.parse(test).outer_class


def results_of(target: str, report: TestReport) -> list[TestResult]:
    """A target's own results, and failures of the classes around it."""

    def belongs(result: TestResult) -> bool:
        inside = not TestId.parse(target).method and result.id.startswith((f"{target}#", f"{target}$"))
        around = result.broken and target.startswith((f"{result.id}#", f"{result.id}$"))
        return result.id == target or inside or around

    return list(filter(belongs, report.results))


def _position(result: TestResult) -> str:
    """Returns a case's number, where its label starts with one. Runners differ in what they put after it."""
    numbers = re.match(r"(\[\d+\])+", result.case)
    return numbers[0] if numbers else result.case


def _absent(test: str, report: TestReport) -> TestResult:
    skipped = any(result.status == "skipped" for result in results_of(test, report))
    return TestResult(id=test, status="skipped", message="was skipped" if skipped else "did not run, or not in full")


class Expectations:
    """Cases are counted as well as compared, because not every runner labels them as the build does."""

    def __init__(self, baseline: TestReport, targets: Sequence[str]) -> None:
        self.targets = targets
        self.passing = Counter(result.id for result in baseline.results if result.status == "passed")
        self.before: dict[str, list[TestResult]] = defaultdict(list)
        for result in baseline.results:
            self.before[result.id].append(result)
        self._owed = {
            target: Counter(
                r.id for r in results_of(target, baseline) if TestId.parse(r.id).method and r.status != "skipped"
            )
            for target in targets
        }
        self._thrown = {(result.id, result.exception) for result in baseline.failures}

    def unmet(self, target: str, report: TestReport) -> list[TestResult]:
        """Returns the results that keep the target from counting as mended; none if it is mended."""
        results = results_of(target, report)
        if broken := [result for result in results if result.broken]:
            return broken
        passed = Counter(result.id for result in results if result.status == "passed")
        return [_absent(test, report) for test in self._owed[target] - passed] if passed else [_absent(target, report)]

    def lost(self, tests: Iterable[str], report: TestReport) -> dict[str, TestResult]:
        """Returns the tests that pass less often than they did, each with the result that says why."""
        passed = Counter(result.id for result in report.results if result.status == "passed")
        failures = TestReport(results=tuple(report.failures))
        suspects = {outer_class_of(failure.id) for failure in failures.results}
        lost = {}
        for test in filter(self.passing.get, tests):
            near = results_of(test, failures) if outer_class_of(test) in suspects else []
            new = [failure for failure in near if self.is_new(failure)]
            if new or passed[test] < self.passing[test]:
                lost[test] = (new or near or [_absent(test, report)])[0]
        return lost

    def is_new(self, failure: TestResult) -> bool:
        before = self.before.get(failure.id, [])
        same_case = [result for result in before if _position(result) == _position(failure)]
        return not any(result.broken for result in same_case or before)

    def is_runtime(self, failure: TestResult) -> bool:
        """A time-out, a crash, or an exception that the test did not throw before."""
        new_exception = failure.status == "error" and (failure.id, failure.exception) not in self._thrown
        return new_exception or failure.status in ("timeout", "crashed")

    def rank(self, failure: TestResult) -> tuple[bool, bool]:
        """Sorts the failure that decides the outcome first, and tests that merely did not run last."""
        return not self.is_runtime(failure), not failure.broken
