"""Running unpatched only what a patched build leaves in doubt: tests that fail, are skipped, or have become fewer.

Our own JVM and the user's reports tell how many cases the unpatched tests have. That only points out where to ask the
build.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from pracrepair.project.builder import BuildResult
from pracrepair.testing.expectations import outer_class_of
from pracrepair.testing.results import Baseline, Observer, classes_of, of_classes
from pracrepair.testing.service import TestService
from pracrepair.testing.symptom import Symptom
from pracrepair.values.records import TestReport, TestResult
from pracrepair.verdict.validation.computed_tests import TestClasses


@contextmanager
def counting_cases(service: TestService, then: Callable[[], None] | None = None) -> Iterator[bool]:
    """Count the computed cases while the block runs, and go on to `then`. Tells whether there is either to do."""
    classes = TestClasses(service.project.layout)
    tests = _uncounted(service, [test for name in sorted(classes.computed()) for test in classes.computing(name)])
    with ThreadPoolExecutor(1) as thread, service.project.stop.cancelling_on_interrupt():
        counted = thread.submit(_count, service, tests)
        further = thread.submit(then) if then else None
        yield bool(tests or further)
        counted.result()
        if further:
            further.result()


def complete_baseline(service: TestService, built: BuildResult) -> None:
    """Have the build run unpatched every class of which `built` may show a loss."""
    results = service.results
    if results.build().whole:
        return
    if not built.tested or any(module.tests.suite_files for module in built.tested.modules):
        results.build_all()
        return
    fewer = _with_fewer_cases(service, built.report, TestClasses(built.tested))
    reported = results.seen_by(Observer.USER).report
    failing = classes_of(built.report.failures)
    is_new = (failure for failure in built.report.failures if Symptom.of(failure) not in _symptoms(failure, reported))
    results.accept(of_classes(reported, failing - classes_of(is_new) - fewer))
    known = results.build(failing | fewer)
    # A test that fails alone in another way, or does not run alone, may need the tests before it.
    if not all(_is_explained(failure, known.report) for failure in built.report.failures):
        results.build_all()


def _with_fewer_cases(service: TestService, patched: TestReport, classes: TestClasses) -> set[str]:
    """The classes in which fewer tests may pass, although none fails."""
    skipped = Counter(r.id for r in patched.results if r.status == "skipped" and not classes.is_switched_off(r))
    silent = {name for name in classes.selected - classes_of(patched.results) if not classes.is_helper(name)}
    computed = [test for name in classes.computed() - classes_of(patched.failures) for test in classes.computing(name)]
    wanted = sorted({*skipped, *silent, *computed})
    _count(service, _uncounted(service, wanted))
    before = _counted(service)
    doubtful = {*_uncounted(service, wanted, runnable_only=False), *(skipped - _counts(before, "skipped"))}
    doubtful |= classes_of(result for result in before if result.broken) & {*map(outer_class_of, computed), *silent}
    lost = set(map(outer_class_of, _counts(before, "passed") - _counts(patched.results, "passed")))
    return set(map(outer_class_of, doubtful)) | (lost & classes.selected)


def _counts(results: Iterable[TestResult], status: str) -> Counter[str]:
    return Counter(result.id for result in results if result.status == status)


def _counted(service: TestService) -> list[TestResult]:
    known = service.results.known()
    ids = {result.id for result in known.results}
    return [*known.results, *(r for r in service.results.seen_by(Observer.COUNTING).report.results if r.id not in ids)]


def _uncounted(service: TestService, tests: Collection[str], *, runnable_only: bool = True) -> list[str]:
    """Returns those of the tests and classes that nobody has run unpatched."""
    known = service.results.known().results
    done = {*(result.id for result in known), *classes_of(known), *service.results.seen_by(Observer.COUNTING).classes}
    runnable = {outer_class_of(name) for module in service.project.layout.modules for name in module.tests.classes}
    return [test for test in tests if test not in done and (outer_class_of(test) in runnable or not runnable_only)]


def _count(service: TestService, tests: list[str]) -> None:
    if tests:
        earlier, seen = service.results.seen_by(Observer.COUNTING), service.run(tests).report.by_test()
        results = tuple(result for own in (earlier.report.by_test() | seen).values() for result in own)
        counted = Baseline(report=TestReport(results=results), classes=earlier.classes.union(tests))
        service.results.record(Observer.COUNTING, counted)


def _symptoms(failure: TestResult, unpatched: TestReport) -> set[Symptom]:
    return {Symptom.of(result) for result in unpatched.failures if result.id == failure.id}


def _is_explained(failure: TestResult, unpatched: TestReport) -> bool:
    """Whether a failure's class ran unpatched, and there the test passed or failed in the same way."""
    symptoms = _symptoms(failure, unpatched)
    has_run = outer_class_of(failure.id) in classes_of(unpatched.results)
    return has_run and (not symptoms or Symptom.of(failure) in symptoms)
