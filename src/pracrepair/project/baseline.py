"""What the project's own build has said of the unpatched code so far."""

import threading
from collections.abc import Callable, Collection, Sequence
from concurrent import futures
from pathlib import Path

from pracrepair.home import write_whole
from pracrepair.records import Record, TestReport
from pracrepair.source.test_ids import TestId


class Baseline(Record):
    report: TestReport = TestReport()
    classes: frozenset[str] = frozenset()
    """The top-level classes that were run by name."""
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
    replaced = {TestId.parse(result.id).outer_class for result in over.results}
    kept = (result for result in under.results if TestId.parse(result.id).outer_class not in replaced)
    return TestReport(results=(*kept, *over.results))


class Baselines:
    """Keeps the baseline in a file, and lets one build at a time add to it, perhaps in the background."""

    def __init__(self, file: Path, run: Callable[[Sequence[str]], TestReport]) -> None:
        """`run` has the build run some top-level classes, or all."""
        self._file, self._run = file, run
        self._known: Baseline | None = None
        self._lock = threading.RLock()
        self.background = futures.ThreadPoolExecutor(1)
        self._running: futures.Future[None] | None = None

    def start(self, work: Callable[[], None]) -> None:
        """Do something in the background that every question will wait for."""
        with self._lock:
            self.wait()
            self._running = self.background.submit(work)

    def wait(self) -> None:
        with self._lock:
            running, self._running = self._running, None
            if running:
                running.result()

    def known(self) -> Baseline:
        self.wait()
        return self._stored()

    def with_classes(self, classes: Collection[str]) -> Baseline:
        with self._lock:
            if missing := self.known().lacks(classes):
                self.take(missing)
            return self._stored()

    def whole(self) -> Baseline:
        with self._lock:
            if not self.known().whole:
                self.take(())
            return self._stored()

    def take(self, classes: Sequence[str]) -> None:
        self.keep(classes, self._run(classes))

    def keep(self, classes: Sequence[str], report: TestReport) -> None:
        self._known = self._stored().extended(classes, report)
        write_whole(self._file, self._known.model_dump_json())

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)
        self._known = None

    def _stored(self) -> Baseline:
        if self._known is None:
            self._known = Baseline.model_validate_json(self._file.read_bytes()) if self._file.is_file() else Baseline()
        return self._known
