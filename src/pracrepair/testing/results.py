"""The one store of what is known of the unpatched tests."""

import threading
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from pracrepair.project.focus import Focus
from pracrepair.project.project import Project
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import write_whole
from pracrepair.testing.symptom import Likeness, likeness
from pracrepair.values.conditions import Under
from pracrepair.values.records import Record, TestReport, TestResult


class Observer(StrEnum):
    """Who saw a result. The later ones are trusted more."""

    COUNTING = "our JVM, only to count a test's cases"
    JVM = "our JVM"
    USER = "the user's last build"
    BUILD = "the build, as we run it"


class Baseline(Record):
    """What one observer has seen."""

    report: TestReport = TestReport()
    classes: frozenset[str] = frozenset()
    """The top-level classes that were run by name. To count cases, single tests are named too."""
    whole: bool = False

    def lacks(self, classes: Collection[str]) -> list[str]:
        return [] if self.whole else sorted(set(classes) - self.classes)

    def extended(self, classes: Collection[str], report: TestReport) -> "Baseline":
        """With a run of these classes, or of all if none is named."""
        if not classes:
            return Baseline(report=report, whole=True)
        return Baseline(report=overlaid(self.report, report), classes=self.classes.union(classes))


def overlaid(under: TestReport, over: TestReport) -> TestReport:
    """The results of `over`, and those of `under` for the classes that it lacks."""
    if not under.results:
        return over
    replaced = classes_of(over.results)
    kept = (result for result in under.results if TestId.parse(result.id).outer_class not in replaced)
    return TestReport(results=(*kept, *over.results))


def classes_of(results: Iterable[TestResult]) -> set[str]:
    return {TestId.parse(result.id).outer_class for result in results}


def of_classes(report: TestReport, classes: Collection[str]) -> list[TestResult]:
    return [result for result in report.results if TestId.parse(result.id).outer_class in classes]


class Results:
    """Results hold until the project's copy changes. The build's are kept in a file, for the next command."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = project.scratch / "baseline.json"
        self._building = threading.RLock()
        self._seen: dict[Observer, Baseline] = {}
        self._imposed: dict[str, tuple[Under, TestResult]] = {}
        self._generation = -1

    def known(self) -> TestReport:
        """For each class, what its most trusted observer saw. This runs nothing.

        A test on which conditions are imposed has its failure under those.
        """
        built = self.seen_by(Observer.BUILD)
        report = built.report
        if not built.whole:
            report = overlaid(overlaid(self.seen_by(Observer.JVM).report, self.seen_by(Observer.USER).report), report)
        if not self._imposed:
            return report
        others = (result for result in report.results if result.id not in self._imposed)
        return TestReport(results=(*others, *(failure for _, failure in self._imposed.values())))

    @property
    def imposed(self) -> dict[str, Under]:
        """The tests that are traced and judged under conditions, since only then do they fail."""
        self._current()
        return {test: under for test, (under, _) in self._imposed.items()}

    def impose(self, under: Under, failure: TestResult) -> None:
        self._current()
        self._imposed[failure.id] = under, failure

    def lift_conditions(self) -> None:
        self._imposed = {}

    def is_whole(self) -> bool:
        """Whether every test has a result. A user's reports never tell that, since they may be of a part."""
        return self.seen_by(Observer.JVM).whole or self.seen_by(Observer.BUILD).whole

    def seen_by(self, observer: Observer) -> Baseline:
        """Waits for a build that runs in the background."""
        with self._building:
            if tested := self._project.take_tested():
                self._keep(*tested)
            return self._current().get(observer, Baseline())

    def record(self, observer: Observer, baseline: Baseline) -> None:
        """Replaces what this observer has seen."""
        self._current()[observer] = baseline

    def build_all(self) -> TestReport:
        """The build's whole test run, in a tree where no test had run before."""
        with self._building:
            if not self.seen_by(Observer.BUILD).whole:
                self._keep((), self._project.run_unpatched(()))
            return self.seen_by(Observer.BUILD).report

    def build(self, classes: Collection[str] = ()) -> Baseline:
        """All that the build has said, once it has run these top-level classes."""
        with self._building:
            if missing := self.seen_by(Observer.BUILD).lacks(classes):
                self._keep(missing, self._project.run_unpatched(missing))
            return self.seen_by(Observer.BUILD)

    def build_in_background(self, focus: Focus | None = None) -> None:
        """Have the build run the tests of `focus`, or all, unless it has."""
        built = self.seen_by(Observer.BUILD)
        missing = built.lacks(focus.classes) if focus else []
        if missing or not (focus or built.whole):
            self._project.start_tests(missing)

    def accept_if_borne_out(self, classes: Collection[str], ours: TestReport) -> bool:
        """Take the user's results of these classes for the build's, if our JVM saw the same, or else drop all."""
        theirs = TestReport(results=tuple(of_classes(self.seen_by(Observer.USER).report, classes))).by_test()
        seen = TestReport(results=tuple(of_classes(ours, classes))).by_test()
        alike = (likeness(theirs.get(test, ()), seen.get(test, ())) for test in {*theirs, *seen})
        if min(alike, default=Likeness.UNLIKE) != Likeness.SAME_MESSAGE:
            self.record(Observer.USER, Baseline())
            return False
        # The user may have run only some of a class's tests. The others must not go unguarded.
        self.accept([result for own in (seen | theirs).values() for result in own])
        return True

    def accept(self, results: Sequence[TestResult]) -> None:
        """Take results of the user's build for those of ours, now that another run has borne them out."""
        with self._building:
            if missing := self.seen_by(Observer.BUILD).lacks(classes_of(results)):
                self._keep(missing, TestReport(results=tuple(of_classes(TestReport(results=tuple(results)), missing))))

    def _keep(self, classes: Sequence[str], report: TestReport) -> None:
        seen = self._current()
        seen[Observer.BUILD] = seen.get(Observer.BUILD, Baseline()).extended(classes, report)
        write_whole(self._file, seen[Observer.BUILD].model_dump_json())

    def _current(self) -> dict[Observer, Baseline]:
        if self._generation != self._project.generation:
            self._generation, self._seen, self._imposed = self._project.generation, {}, {}
            if self._file.is_file():
                self._seen[Observer.BUILD] = Baseline.model_validate_json(self._file.read_bytes())
        return self._seen
