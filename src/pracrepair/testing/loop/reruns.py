"""Running the user's tests in a warm JVM, and keeping their results in the ledger."""

import logging
import re
from collections.abc import Collection, Sequence

from pracrepair.source.sources import qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.system.progress import reporting
from pracrepair.testing.expectations import outer_class_of
from pracrepair.testing.jvm.reach import Reach
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.loop.ledger import Ledger, Way
from pracrepair.testing.observations import ORIGINAL, Conditions, RecordReach, Route
from pracrepair.testing.service import MAY_BE_OUR_JVM, TestService
from pracrepair.values.records import TestReport, TestResult

log = logging.getLogger(__name__)

_TESTS_SHARE_STATE = re.compile(
    r"@(?:TestMethodOrder|FixMethodOrder)|dependsOn|PER_CLASS"
    r"|^\s*(?:p\w+ )?static (?!final |class |record )[^(=;{]+[=;]",
    re.MULTILINE,
)


class Reruns:
    """One round of running tests."""

    def __init__(self, service: TestService, ledger: Ledger) -> None:
        self._project, self._service, self._ledger = service.project, service, ledger
        self.results: list[TestResult] = []
        self._seen = 0

    def run(self, tests: Collection[str]) -> None:
        """`tests` holds ids of methods, and top-level classes."""
        asked = self._with_what_they_need(tests)
        ways = self._ledger.ways()
        failed_before = set(self._ledger.failing())
        with reporting(self._progress):
            warm = [test for test in asked if ways.get(outer_class_of(test)) not in _PLACES]
            results, reaches = self._run_warm(warm)
            doubted = {
                outer_class_of(result.id)
                for result in results
                if result.broken and result.id not in failed_before and _is_doubtful(result, ways)
            }
            # If the build fails to give its opinion, the ledger must not keep ours.
            better = self._second_opinions(doubted, results)
            better |= self._run_elsewhere(set(asked) - set(warm), ways)
        results = [result for result in results if outer_class_of(result.id) not in better]
        results += (result for own in better.values() for result in own)
        self._ledger.record([*asked, *better], results, reaches)
        self._ledger.trust_warm({outer_class_of(test) for test in warm} - better.keys())
        self.results += results

    def _with_what_they_need(self, tests: Collection[str]) -> list[str]:
        """A whole class in place of its methods, if they may depend on each other."""
        partial = {outer_class_of(test) for test in tests if test != outer_class_of(test)}
        stems = {name.rpartition(".")[2] for name in partial}
        files = (file for file in self._project.sources if file.path.rpartition("/")[2].removesuffix(".java") in stems)
        whole = {outer_class_of(test) for test in tests if not TestId.parse(test).method}
        whole |= {qualified_name(file) for file in files if _TESTS_SHARE_STATE.search(file.text)} & partial
        return sorted(whole.union(test for test in tests if outer_class_of(test) not in whole))

    def _run_warm(self, tests: Sequence[str]) -> tuple[list[TestResult], Sequence[Reach]]:
        options = self._project.options
        conditions = Conditions(Limits(options.timeout, options.test_timeout), on_result=self._count)
        seen = self._service.run(tests, ORIGINAL, conditions, RecordReach(), route=Route.WARM_JVM)
        return list(seen.report.results), seen.reaches

    def _second_opinions(self, classes: set[str], warm: Sequence[TestResult]) -> dict[str, list[TestResult]]:
        """The build's results for those of the classes in which it disagrees."""
        if not classes:
            return {}
        built = self._service.results.build(classes).report
        differing = {}
        if polluted := self._polluted(classes, warm, built):
            built = self._service.results.build_all()
        for name in sorted(classes):
            ran = {result.id for result in warm if outer_class_of(result.id) == name}
            theirs = _of_class(built, name)
            way: Way = "warm"
            if polluted & _failing(theirs):
                way, differing[name] = "suite", theirs
                log.info("%s fails only after other tests, so until it passes it gets %s", name, _PLACES[way])
            elif theirs and _failing(theirs) & ran != _failing(_of_class(TestReport(results=tuple(warm)), name)):
                way = "fresh" if _failing(self._run_fresh([name]).results) == _failing(theirs) else "build"
                log.info("%s runs otherwise in a reused JVM, so from now on it gets %s", name, _PLACES[way])
                differing[name] = theirs
            self._ledger.set_way(name, way)
        return differing

    def _polluted(self, doubted: set[str], warm: Sequence[TestResult], built: TestReport) -> set[str]:
        """Finds the tests that pass in the build of the doubted classes, and fail after the others in a new JVM too."""
        together = {outer_class_of(result.id) for result in warm}
        passing_classes = {outer_class_of(test) for test in built.passing} & doubted
        cleared = {test for test in _failing(warm) - _failing(built.results) if outer_class_of(test) in passing_classes}
        if not cleared or len(together) == 1:
            return set()
        return cleared & _failing(self._run_fresh(sorted(together)).results)

    def _run_elsewhere(self, tests: set[str], ways: dict[str, Way]) -> dict[str, list[TestResult]]:
        classes = sorted(set(map(outer_class_of, tests)))
        found: dict[str, list[TestResult]] = {}
        if fresh := [name for name in classes if ways[name] == "fresh"]:
            report = self._run_fresh(fresh)
            found |= {name: _of_class(report, name) for name in fresh}
        if built := [name for name in classes if ways[name] == "build"]:
            report = self._service.results.build(built).report
            found |= {name: _of_class(report, name) for name in built}
        for name in classes:
            if ways[name] == "suite":
                found[name] = _of_class(self._service.results.build_all(), name)
                if not _failing(found[name]):
                    self._ledger.forget_way(name)
        return found

    def _run_fresh(self, classes: Sequence[str]) -> TestReport:
        return self._service.run(classes, route=Route.NEW_JVM).report

    def _count(self, _: TestResult) -> None:
        self._seen += 1

    def _progress(self) -> str:
        return f"Running the tests, {self._seen} run"


_PLACES = {"fresh": "a new one", "build": "the build tool", "suite": "the build's run of all tests"}


def _is_doubtful(failure: TestResult, ways: dict[str, Way]) -> bool:
    """Whether a new failure may be the warm JVM's doing."""
    way = ways.get(outer_class_of(failure.id))
    if way == "warm":
        return bool(MAY_BE_OUR_JVM.search(failure.exception))
    return way != "new" or failure.status != "failed"


def _of_class(report: TestReport, name: str) -> list[TestResult]:
    return [result for result in report.results if outer_class_of(result.id) == name]


def _failing(results: Sequence[TestResult]) -> set[str]:
    return {result.id for result in results if result.broken}
