"""Patched builds whose outcome is the patch's doing: not the machine's speed, a flaky test's or our sandbox's."""

import logging
import time
from collections.abc import Callable, Collection, Sequence

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.project.builder import BuildResult
from pracrepair.testing.expectations import Expectations, outer_class_of
from pracrepair.testing.service import TestService
from pracrepair.values.records import Changes, TestResult
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.validation.calibration import passing_targets
from pracrepair.verdict.validation.partial_baseline import complete_baseline, counting_cases
from pracrepair.verdict.validation.sandbox_fit import failing_elsewhere, require_fit
from pracrepair.verdict.weakening import changed_tests

log = logging.getLogger(__name__)

_ENDLESS_FACTOR = 3
"""A patched build counts as endless only if the unpatched one fits this many times into the limit."""
_WHOLE_BUILD = "the build"


class Confirmation:
    """The judging of patches by the project's own build.

    It relies only on what that build has said, which at first may be of the targets alone.
    """

    def __init__(self, service: TestService, targets: Sequence[str]) -> None:
        self._service, self._targets = service, targets
        self._project, self._results = service.project, service.results
        self._unpatched: dict[frozenset[str] | None, BuildResult] = {}
        self._fits_protection = False

    @property
    def expected(self) -> Expectations:
        return Expectations(self._results.build().report, self._targets)

    def build_whole(self, changes: Changes, meanwhile: Callable[[], None] | None = None) -> BuildResult:
        """Builds the patched code with all tests that can see the changes."""
        known = self._results.build({outer_class_of(target) for target in self._targets})
        steady = [target for target in self._targets if target not in self._results.imposed]
        if passing_targets(steady, known.report):  # A test may fail only after others.
            for target in passing_targets(steady, self._results.build_all()):
                raise UsageError(f"{target} does not fail in the project's own build, so there is nothing to repair.")
        if self._results.build().whole:
            return self.build(changes)
        with counting_cases(self._service, then=meanwhile) as overlapped:
            built = self._build_once(changes, None)
        if built.refused:  # Only the whole unpatched suite shows where tests rightly write.
            self._results.build_all()
            return self.build(changes)
        if overlapped and built.compiled and self._has_failed(built, whole=True):  # Perhaps for want of a port.
            return self.build(changes)
        return self._checked(built, None)

    def build(self, changes: Changes, tests: Sequence[str] | None = None) -> BuildResult:
        """Builds the patched code with the given tests.

        The result has timed out only if the patch is to blame. Raises EnvironmentFault if the limit is.
        """
        return self._checked(self._build_once(changes, tests), tests)

    def unpatched(self) -> BuildResult:
        """The unpatched code, built as a patch is, with the tests that the baseline has."""
        key = self._known_classes()
        if key not in self._unpatched:
            self._unpatched[key] = self.build({}, sorted(key) if key else None)
        return self._unpatched[key]

    def broken(self, changes: Changes, built: BuildResult) -> list[TestResult]:
        """The tests that the patch breaks. Each is seen twice, and passes without the patch in the same setting."""
        complete_baseline(self._service, built)
        lost = self._lost(built)
        if lost and not self._results.build().whole:
            classes = sorted({outer_class_of(test) for test in lost})
            lost = self.expected.lost(lost, self.build(changes, classes).report)
            if not lost:  # It may depend on any test that ran before it.
                self._results.build_all()
                return self.broken(changes, built)
        elif lost:
            lost = self.expected.lost(lost, self.build(changes).report)
        if not lost:
            return []
        self._require_fit()
        unsteady = self.expected.lost(lost, self.unpatched().report).keys()
        if unsteady:
            names = ", ".join(sorted(unsteady)[:5])
            log.warning("These passed at first and now fail without the patch too, so they do not count: %s", names)
        return [result for test, result in lost.items() if test not in unsteady]

    def refused(self, built: BuildResult) -> list[str]:
        """Returns what the guard kept the patched tests from doing, unless they try it without the patch too."""
        return [deed for deed in built.refused if deed not in self.unpatched().refused]

    def _build_once(self, changes: Changes, tests: Sequence[str] | None) -> BuildResult:
        targets = self._targets if changes or tests else ()
        changed = changed_tests(revisions(self._project.sources, changes, self._project.layout))
        if tests:
            tests = sorted({*tests, *map(outer_class_of, changed.renamed.values())})
        try:
            built = self._service.build(changes, tests, targets=targets)
        except EnvironmentFault:
            self._require_fit()
            raise
        return built.model_copy(update={"report": changed.under_old_ids(built.report)})

    def _checked(self, built: BuildResult, tests: Sequence[str] | None) -> BuildResult:
        if built.timed_out:
            self._require_time_enough()
        elif self._has_failed(built, whole=tests is None):
            self._require_fit()
        return built

    def _known_classes(self) -> frozenset[str] | None:
        known = self._results.build()
        return None if known.whole else known.classes

    def _lost(self, built: BuildResult) -> dict[str, TestResult]:
        expected = self.expected
        return expected.lost(_among_tested(expected.passing, built), built.report)

    def _has_failed(self, built: BuildResult, *, whole: bool) -> bool:
        """Whether the build failed before it came to the tests other than the targets."""
        if not built.compiled:
            return True
        expected = self.expected
        return whole and any(expected.unmet(target, built.report) for target in self._targets)

    def _require_time_enough(self) -> None:
        limit = self._project.options.timeout
        start = time.monotonic()
        self._service.build({}, timeout=limit / _ENDLESS_FACTOR)
        if time.monotonic() - start >= limit / _ENDLESS_FACTOR:
            raise EnvironmentFault(
                f"The build did not end within {limit:.0f} s, and is slow without the patch too, so the patch has no "
                "verdict yet. Raise build_timeout, as with PRACREPAIR_BUILD_TIMEOUT."
            )

    def _require_fit(self) -> None:
        if not self._fits_protection:
            require_fit(self._project, self._disturbed_with_protection, self._disturbed_without)
            self._fits_protection = True

    def _disturbed_with_protection(self) -> dict[str, str]:
        classes = self._known_classes()
        tests = sorted(classes) if classes else None
        try:
            built = self._service.build({}, tests, targets=self._targets if tests else ())
        except EnvironmentFault as error:
            return {_WHOLE_BUILD: str(error)}
        if not built.compiled:
            return {_WHOLE_BUILD: built.diagnostics}
        if not built.timed_out:
            self._unpatched.setdefault(classes, built)
        lost = {test: result.message or result.exception for test, result in self._lost(built).items()}
        return lost | failing_elsewhere(self._targets, built.report, self._results.build().report)

    def _disturbed_without(self) -> set[str]:
        try:
            report = self._project.run_unpatched(sorted(self._known_classes() or ()))
        except (EnvironmentFault, UsageError):
            return {_WHOLE_BUILD}
        expected, before = self.expected, self._results.build().report
        return {*expected.lost(expected.passing, report), *failing_elsewhere(self._targets, report, before)}


def _among_tested(tests: Collection[str], built: BuildResult) -> Collection[str]:
    """Returns the tests without those of the modules that cannot see the patch."""
    if not built.narrowed or not built.tested:
        return tests
    folders = [folder for module in built.tested.modules for folder in module.test_classes]
    classes = {outer_class_of(test) for test in tests}
    tested = {name for name in classes if any((f / f"{name.replace('.', '/')}.class").is_file() for f in folders)}
    return [test for test in tests if outer_class_of(test) in tested]
