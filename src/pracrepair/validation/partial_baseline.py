"""Running unpatched only what a patched build leaves in doubt: tests that fail, are skipped, or have become fewer."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from pracrepair.instrumentation.jvm.fresh_jvm import run_fresh
from pracrepair.project.project import BuildResult, Project
from pracrepair.records import TestReport, TestResult
from pracrepair.validation.computed_tests import TestClasses
from pracrepair.validation.expectations import outer_class_of


class Census:
    """How many cases the unpatched tests have, as our own JVM finds. It only points out where to ask the build."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.counted: set[str] = set()
        self.results: list[TestResult] = []

    @contextmanager
    def counting(self, then: Callable[[], None] | None = None) -> Iterator[bool]:
        """Count the computed cases while the block runs, and go on to `then`. Tells whether there is either to do."""
        known = TestClasses(self._project.layout)
        classes = self._uncounted(known.computed())
        with ThreadPoolExecutor(1) as thread, self._project.stop.cancelling_on_interrupt():
            counted = thread.submit(self._run, classes, [test for name in classes for test in known.computing(name)])
            further = thread.submit(then) if then else None
            yield bool(classes or further)
            counted.result()
            if further:
                further.result()

    def count(self, classes: Collection[str]) -> None:
        uncounted = self._uncounted(classes)
        self._run(uncounted, uncounted)

    def skipped_anew(self, skipped: Collection[TestResult]) -> set[str]:
        """The tests among these that are not skipped as often without the patch."""
        counts = Counter(result.id for result in skipped)
        runnable = self._runnable()
        results = self._results_of(sorted(test for test in counts if outer_class_of(test) in runnable))
        return set(counts - Counter(result.id for result in results if result.status == "skipped"))

    def _uncounted(self, classes: Collection[str]) -> list[str]:
        """Those of them that our JVM can run, and that nothing has counted."""
        known = self._project.results().results
        self.results += (result for result in known if outer_class_of(result.id) not in self.counted)
        self.counted.update(outer_class_of(result.id) for result in known)
        return sorted(self._runnable().intersection(classes) - self.counted)

    def _runnable(self) -> set[str]:
        return {outer_class_of(name) for module in self._project.layout.modules for name in module.tests.classes}

    def _run(self, classes: list[str], tests: list[str]) -> None:
        self.results += self._results_of(tests)
        self.counted.update(classes)

    def _results_of(self, tests: list[str]) -> Sequence[TestResult]:
        if not tests:
            return ()
        options = self._project.options
        return run_fresh(self._project, tests, timeout=options.timeout, test_timeout=options.test_timeout).results


def complete_baseline(project: Project, built: BuildResult, census: Census) -> None:
    """Have the build run unpatched every class of which `built` may show a loss."""
    if project.baseline_of().whole:
        return
    if not built.tested or any(module.tests.suite_files for module in built.tested.modules):
        project.baseline()
        return
    known = project.baseline_of(_in_doubt(built.report, TestClasses(built.tested), census))
    # A test that fails alone in another way, or does not run alone, may need the tests before it.
    if not all(_is_explained(failure, known.report) for failure in built.report.failures):
        project.baseline()


def _in_doubt(patched: TestReport, classes: TestClasses, census: Census) -> set[str]:
    doubtful = {outer_class_of(result.id) for result in patched.failures}
    skipped = [r for r in patched.results if r.status == "skipped" and not classes.is_switched_off(r)]
    doubtful |= {outer_class_of(test) for test in census.skipped_anew(skipped)}
    computed = classes.computed()
    silent = classes.selected - {outer_class_of(result.id) for result in patched.results}
    census.count((computed | silent) - doubtful)
    doubtful |= (computed | silent) - census.counted
    doubtful |= {outer_class_of(result.id) for result in census.results if result.broken} & (computed | silent)
    before, after = (Counter(r.id for r in run if r.status == "passed") for run in (census.results, patched.results))
    return doubtful | ({outer_class_of(test) for test in before - after} & classes.selected)


def _is_explained(failure: TestResult, unpatched: TestReport) -> bool:
    """Whether its class ran unpatched, and there the test passed or failed in the same way."""
    before = [result for result in unpatched.results if outer_class_of(result.id) == outer_class_of(failure.id)]
    symptoms = {_symptom(result) for result in before if result.broken and result.id == failure.id}
    return bool(before) and (not symptoms or _symptom(failure) in symptoms)


def _symptom(failure: TestResult) -> tuple[str, str]:
    """Without paths and numbers, which differ from one copy and one run to the next."""
    return failure.exception, re.sub(r"\S*[/\\@]\S*|\d+", "", failure.message)[:200]
