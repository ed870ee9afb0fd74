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
from pracrepair.testing.loop.class_order import in_build_order
from pracrepair.testing.loop.ledger import Ledger, Way, is_among
from pracrepair.testing.observations import ORIGINAL, Conditions, RecordReach, Route
from pracrepair.testing.service import MAY_BE_OUR_JVM, TestService
from pracrepair.values.records import TestReport, TestResult

log = logging.getLogger(__name__)

_TESTS_SHARE_STATE = re.compile(r"@(?:TestMethodOrder|FixMethodOrder)|PER_CLASS|org\.testng")
"""The tests of such a class follow each other, or use one instance."""
_TOLD_AT_ONCE = 10


class Reruns:
    """One round of running tests."""

    def __init__(self, service: TestService, ledger: Ledger) -> None:
        self._project, self._service, self._ledger = service.project, service, ledger
        self.results: list[TestResult] = []
        self._seen = 0
        self._failed: list[str] = []
        """The tests that have failed in a warm JVM, as they ended. The build may yet see otherwise."""

    def run_as_in_the_suite(self, tests: Collection[str]) -> None:
        """Runs these with the tests that they share state with, and again if that proves to be more than was known."""
        asked = self._ledger.with_suppliers(tests)
        while True:
            ran = self.run(asked)
            needed = self._ledger.with_suppliers({*ran, *self._ledger.stale()})
            if all(is_among(test, ran) for test in needed):
                return
            asked = needed

    def run(self, tests: Collection[str], *, likeliest_first: bool = True) -> set[str]:
        """Runs ids of methods, and top-level classes. Returns those that it ran, which may be more."""
        in_order = in_build_order(self._project.layout, self._with_what_they_need(tests))
        asked = self._likeliest_first(in_order) if likeliest_first else in_order
        wrote_before = self._ledger.writes()
        ways = self._ledger.ways()
        failed_before = set(self._ledger.failing())
        with reporting(self._progress):
            warm = [test for test in asked if ways.get(outer_class_of(test)) not in _PLACES]
            results, reaches = self._run_warm(warm)
            doubted = {
                outer_class_of(result.id)
                for result in results
                if result.broken and result.id not in failed_before and self._is_doubtful(result, ways)
            }
            # If the build fails to give its opinion, the ledger must not keep ours.
            better = self._second_opinions(doubted, results)
            better |= self._run_elsewhere(set(asked) - set(warm), ways)
        results = [result for result in results if outer_class_of(result.id) not in better]
        results += (result for own in better.values() for result in own)
        self._ledger.record([*asked, *better], results, reaches)
        self._ledger.trust_warm({outer_class_of(test) for test in warm} - better.keys())
        ran = {*asked, *better}
        self.results = [*(result for result in self.results if not is_among(result.id, ran)), *results]
        newly_written = (own - wrote_before.get(test, set()) for test, own in self._ledger.writes().items())
        exposed = self._ledger.affected_by(set[int]().union(*newly_written))
        self._ledger.void([test for test in exposed if not is_among(test, ran)])
        if asked != in_order and len(set(map(outer_class_of, exposed))) > 1:  # We moved classes that share state now.
            return self.run(ran, likeliest_first=False)
        return ran

    def _likeliest_first(self, tests: Sequence[str]) -> list[str]:
        """Classes that share state keep their order, or a test that fails after another would pass before it."""
        classes = set(map(outer_class_of, tests))
        likeliest = self._ledger.likeliest() & classes
        if likeliest != classes:
            likeliest -= set(map(outer_class_of, self._ledger.writes()))
            likeliest -= set(map(outer_class_of, self._ledger.affected_by(set(), classes)))
        return sorted(tests, key=lambda test: outer_class_of(test) not in likeliest)

    def _with_what_they_need(self, tests: Collection[str]) -> set[str]:
        """Puts a whole class in place of its methods, if they may depend on each other."""
        partial = {outer_class_of(test) for test in tests if test != outer_class_of(test)}
        stems = {name.rpartition(".")[2] for name in partial}
        files = (file for file in self._project.sources if file.path.rpartition("/")[2].removesuffix(".java") in stems)
        whole = {outer_class_of(test) for test in tests if not TestId.parse(test).method}
        whole |= {qualified_name(file) for file in files if _TESTS_SHARE_STATE.search(file.text)} & partial
        return whole.union(test for test in tests if outer_class_of(test) not in whole)

    def _run_warm(self, tests: Sequence[str]) -> tuple[list[TestResult], Sequence[Reach]]:
        options = self._project.options
        conditions = Conditions(Limits(options.timeout, options.test_timeout), on_result=self._count)
        seen = self._service.run(tests, ORIGINAL, conditions, RecordReach(), route=Route.WARM_JVM)
        return list(seen.report.results), seen.reaches

    def _is_doubtful(self, failure: TestResult, ways: dict[str, Way]) -> bool:
        """Whether a new failure may be the warm JVM's doing, or may pass when the build runs it again."""
        name = outer_class_of(failure.id)
        if any(module.tests.retries and name in module.tests.classes for module in self._project.layout.modules):
            return True
        if ways.get(name) == "warm":
            return bool(MAY_BE_OUR_JVM.search(failure.exception))
        return ways.get(name) != "new" or failure.status != "failed"

    def _second_opinions(self, classes: set[str], warm: Sequence[TestResult]) -> dict[str, list[TestResult]]:
        """The build's results for those of the classes in which it disagrees."""
        if not classes:
            return {}
        is_old = not self._service.results.build().lacks(classes)
        built = self._service.results.build(classes).report
        if is_old and any(outer_class_of(test) in classes for test in _failing(warm) - _failing(built.results)):
            built = self._project.run_unpatched(sorted(classes))  # A service may have stopped since.
        differing = {}
        if polluted := self._polluted(classes, warm, built):
            built = self._project.run_unpatched(())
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
        """Finds the tests that pass in the build of the doubted classes, and in a new JVM fail only after others."""
        together = {outer_class_of(result.id) for result in warm}
        passing_classes = {outer_class_of(test) for test in built.passing} & doubted
        cleared = {test for test in _failing(warm) - _failing(built.results) if outer_class_of(test) in passing_classes}
        if not cleared or len(together) == 1:
            return set()
        alone = (self._run_fresh([name]) for name in set(map(outer_class_of, cleared)))
        cleared -= {test for report in alone for test in _failing(report.results)}
        return cleared and cleared & _failing(self._run_fresh(together).results)

    def _run_elsewhere(self, tests: set[str], ways: dict[str, Way]) -> dict[str, list[TestResult]]:
        classes = sorted(set(map(outer_class_of, tests)))
        found: dict[str, list[TestResult]] = {}
        if fresh := [name for name in classes if ways[name] == "fresh"]:
            report = self._run_fresh(fresh)
            found |= {name: _of_class(report, name) for name in fresh}
        if built := [name for name in classes if ways[name] == "build"]:
            report = self._project.run_unpatched(built)
            found |= {name: _of_class(report, name) for name in built}
        if polluted := [name for name in classes if ways[name] == "suite"]:
            report = self._project.run_unpatched(())
            for name in polluted:
                found[name] = _of_class(report, name)
                if not _failing(found[name]):
                    self._ledger.forget_way(name)
        return found

    def _run_fresh(self, classes: Collection[str]) -> TestReport:
        return self._service.run(in_build_order(self._project.layout, classes), route=Route.NEW_JVM).report

    def _count(self, result: TestResult) -> None:
        self._seen += 1
        if result.broken and result.id not in self._failed:
            self._failed.append(result.id)
            if len(self._failed) <= _TOLD_AT_ONCE:
                log.info("Failing so far: %s", result.id)

    def _progress(self) -> str:
        return f"Running the tests, {self._seen} run" + "".join(f"; {test} fails" for test in self._failed[:1])


_PLACES = {"fresh": "a new one", "build": "the build tool", "suite": "the build's run of all tests"}


def _of_class(report: TestReport, name: str) -> list[TestResult]:
    return [result for result in report.results if outer_class_of(result.id) == name]


def _failing(results: Sequence[TestResult]) -> set[str]:
    return {result.id for result in results if result.broken}
