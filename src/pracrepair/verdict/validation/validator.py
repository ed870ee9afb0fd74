"""The verdict on a patch: from the warm JVMs as a filter, and from the project's own build as the judge."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from pracrepair.errors import UsageError
from pracrepair.project.copy.protection import ADVICE
from pracrepair.source.layout import Module
from pracrepair.source.patching import changed_methods, is_all_java
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import digest
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.testing.expectations import Expectations, outer_class_of, results_of
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits, tests_by_module
from pracrepair.testing.observations import Conditions, Route, Version
from pracrepair.testing.results import overlaid
from pracrepair.testing.service import TestService
from pracrepair.values.records import Changes, Outcome, TestReport, TestResult, Verdict
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.validation.calibration import (
    Calibration,
    Flaky,
    calibrate,
    limits_for_targets,
    passing_targets,
)
from pracrepair.verdict.validation.confirmation import Confirmation
from pracrepair.verdict.validation.proof import Proof, failures_between_passes
from pracrepair.verdict.validation.regressions import Regressions, limits_for
from pracrepair.verdict.validation.sandbox_fit import failing_elsewhere, require_fit
from pracrepair.verdict.weakening import ChangedTests, changed_tests

log = logging.getLogger(__name__)

_KEPT_FAILURES = 20
_SHORT_SUITE_SECONDS = 5
_QUICK_SECONDS = 0.3


class Validator:
    """A patch is plausible if every target ran and passed, and nothing that passed before fails or vanishes."""

    def __init__(
        self,
        service: TestService,
        targets: Sequence[str],
        coverage: Coverage | None = None,
        timeout: float = 600,
        proof: Proof | None = None,
    ) -> None:
        """With a `proof`, some targets have a reproduction, and a patch must also meet what that demands."""
        self._project, self._results = service.project, service.results
        self._service, self._coverage, self._timeout = service, coverage, timeout
        self.targets = tuple(targets)
        self.notes: list[str] = []
        """A sentence for each fallback that was needed."""
        self._checking = threading.Lock()
        self._checked = False
        self._quick: tuple[Calibration, Regressions] | None = None
        self._proof = proof
        self._proved: dict[str, Verdict] = {}
        self._compiles: dict[tuple[str, ...], bool] = {}

    @property
    def proves(self) -> bool:
        """Whether a target has a reproduction. If so, the verdict also tells whether a patch weakens the tests."""
        return self._proof is not None

    def check(self) -> None:
        """Repeat the targets unpatched, and choose how to judge. Raises UsageError if one passes or is flaky."""
        with self._checking:
            if self._checked:
                return
            baseline = self._known()
            if not self.targets:
                raise UsageError("No test fails, so there is nothing to repair. Add a test that shows the bug.")
            for target in passing_targets(self.targets, baseline):
                ran = any(result.status == "passed" for result in results_of(target, baseline))
                state = "passes" if ran else "is not run by the build"
                raise UsageError(f"{target} {state}, so there is nothing to repair. Name a failing test with --test.")
            if calibration := self._calibrate(baseline):
                self._judge_quickly(calibration)
            elif imposed := self._results.imposed.keys() & self.targets:
                raise UsageError(
                    f"No patch for {min(imposed)} can be proved, since only the build can judge one, and it takes no "
                    "conditions. `pracrepair why` still names the cause."
                )
            else:
                self._repeat_in_build()
            self._checked = True

    def is_fast(self) -> bool:
        """Whether patches are judged in a warm JVM. Otherwise each verdict takes a new JVM or a build."""
        self.check()
        return self._quick is not None and self._quick[0].route == Route.WARM_JVM

    def seconds_of_targets(self) -> float:
        """Returns the targets' unpatched time in our own JVMs, or infinity if only the build can run them."""
        self.check()
        return self._quick[0].seconds if self._quick else math.inf

    def has_short_suite(self) -> bool:
        """Whether all tests are worth a warm run before the build runs them too."""
        seconds = sum(result.seconds for results in self._expected.before.values() for result in results)
        return self._results.is_whole() and seconds < _SHORT_SUITE_SECONDS

    def judge(
        self, changes: Changes, *, targets_only: bool = False, covering_only: bool = False, tight_limits: bool = False
    ) -> Verdict:
        """Run the targets, the tests that cover the change, then the rest, until one of them decides.

        `tight_limits` is for searches: it takes a test that computes a few times longer than before for endless.
        """
        self.check()
        start = time.monotonic()
        is_thorough = not (targets_only or tight_limits)
        if is_thorough and self._proof and (masking := self._proof.masking(changes)):
            return masking
        compilation = self._service.compile(changes) if self._quick and is_all_java(changes) else None
        if not self._quick or not compilation or not self._can_trust(compilation, changes):
            return self.confirm(changes)
        if not targets_only and ((tests := self._changed_tests(changes)).renamed or tests.added):
            return self.confirm(changes)  # Our JVMs select tests by their old ids.
        calibration, regressions = self._quick
        if compilation.ok:
            limits = limits_for(calibration.seconds, self._timeout, tight_limits=tight_limits)
            verdict = self._of_targets(
                self._service.judge(calibration.scope, compilation, limits, route=calibration.route), self._expected
            )
            if verdict.outcome == "plausible" and not targets_only and not self._repackaged(changes):
                failures = regressions.find(
                    compilation, self._near(changes), rest=not covering_only, tight_limits=tight_limits
                )
                verdict = self._verdict(failures, "regression", self.targets, self._expected)
            if verdict.outcome == "plausible" and is_thorough and self._proof:
                verdict = self._prove(self._proof, changes)
        else:
            verdict = Verdict(outcome="compilation", diagnostics=compilation.diagnostics)
        return verdict.model_copy(update={"seconds": time.monotonic() - start})

    def judge_targets(self, changes: Changes) -> Verdict:
        """Whether the targets pass, by the quickest means. Where that is the build, it runs only their classes."""
        self.check()
        if self._quick and is_all_java(changes) and not self._project.only_build_can_run(changes):
            return self.judge(changes, targets_only=True)
        with self._service.building:
            built = self._confirmation.build(changes, sorted({outer_class_of(target) for target in self.targets}))
        if not built.compiled:
            return Verdict(outcome="compilation", diagnostics=built.diagnostics)
        return self._of_targets(built.report, self._expected)

    def confirm(self, changes: Changes, meanwhile: Callable[[], None] | None = None) -> Verdict:
        """The verdict of the project's own build, on a clean copy. `meanwhile` may be called beside that build."""
        start = time.monotonic()
        verdict = self._prove(self._proof, changes) if self._proof else self._repeat_targets(changes)
        if verdict.outcome == "plausible":
            with self._service.building:
                verdict = self._confirmed(changes, meanwhile).model_copy(update={"proof": verdict.proof})
        return verdict.model_copy(update={"seconds": time.monotonic() - start})

    def _prove(self, proof: Proof, changes: Changes) -> Verdict:
        """Only a patch's Java can run under conditions, so that must be enough."""
        key = digest(*(part for item in sorted(changes.items()) for part in item))
        if key not in self._proved:
            self.check()
            compilation = self._service.compile({path: changes[path] for path in changes if path.endswith(".java")})
            limits = limits_for(self._quick[0].seconds if self._quick else 10, self._timeout, tight_limits=False)
            if not compilation.ok:
                return Verdict(outcome="compilation", diagnostics=compilation.diagnostics)
            verdict = proof.masking(changes)
            verdict = verdict or proof.by_runs(compilation, self._changed_tests(changes), self._expected, limits)
            mended = self.targets if verdict.outcome == "plausible" else ()
            self._proved[key] = verdict.model_copy(update={"mended": mended})
        return self._proved[key]

    def _repeat_targets(self, changes: Changes) -> Verdict:
        """Runs quick targets many times, so that a lucky pass certifies nothing."""
        known = self._results.known()
        seconds = sum(result.seconds for target in self.targets for result in results_of(target, known))
        scope, is_warm = self.targets, not self._checked
        if self._quick:
            calibration = self._quick[0]
            scope, seconds, is_warm = calibration.scope, calibration.seconds, calibration.route == Route.WARM_JVM
        is_quick = self.targets and is_warm and seconds < _QUICK_SECONDS and is_all_java(changes)
        if not is_quick or not (compilation := self._service.compile(changes)).ok:
            return Verdict(outcome="plausible")
        run = partial(self._service.judge, scope, compilation, limits_for(seconds, self._timeout, tight_limits=False))
        if not (failures := failures_between_passes(run, self.targets)):
            return Verdict(outcome="plausible")
        diagnostics = f"With the patch the targets pass only at times.\n{self._diagnostics.describe(failures)}"
        return Verdict(outcome="remaining", diagnostics=diagnostics, failures=tuple(failures))

    def _changed_tests(self, changes: Changes) -> ChangedTests:
        return changed_tests(revisions(self._project.sources, changes, self._project.layout))

    def _confirmed(self, changes: Changes, meanwhile: Callable[[], None] | None) -> Verdict:
        built = self._confirmation.build_whole(changes, meanwhile)
        if built.unbuildable:
            self._note(
                f"Not tested, since they do not build even without the patch: {', '.join(built.unbuildable)}, "
                "and the modules that need them."
            )
        if built.timed_out:
            ended = f"The build did not end within {self._project.options.timeout:.0f} s, as it does unpatched."
            verdict = Verdict(outcome="runtime", diagnostics=ended)
        elif not built.compiled:
            verdict = Verdict(outcome="compilation", diagnostics=built.diagnostics)
        elif (verdict := self._of_targets(built.report, self._confirmation.expected)).outcome == "plausible":
            broken = self._confirmation.broken(changes, built)
            added = self._changed_tests(changes).added
            broken += (failure for failure in built.report.failures if failure.id in added)
            verdict = self._verdict(broken, "regression", self.targets, self._confirmation.expected)
            self._learn_from(broken)
        if verdict.outcome == "plausible" and (refused := self._confirmation.refused(built)):
            # The tests swallowed the refusal. In the user's own build the deed would be done.
            stopped = f"With the patch the tests try to {refused[0]}, which PracRepair stopped. {ADVICE}"
            verdict = Verdict(outcome="runtime", diagnostics=stopped, mended=self.targets)
        mended_too = self._mended_too(built.report) if verdict.outcome == "plausible" else ()
        return verdict.model_copy(update={"confirmed": True, "mended_too": mended_too})

    def run_new_class(self, name: str, changes: Changes, compilation: Compilation, limits: Limits) -> TestReport:
        """Run a test class that `changes` add, in the way in which the targets are judged."""
        self.check()
        if self._quick:
            return self._service.judge([name], compilation, limits, route=self._quick[0].route)
        with self._service.building:
            return self._confirmation.build(changes, [name]).report

    @cached_property
    def _expected(self) -> Expectations:
        """The results that our own JVMs must match.

        For tests that the build has not run yet, the run that measured coverage stands in.
        """
        known = self._known()
        if self._coverage and not self._results.is_whole():
            known = overlaid(self._coverage.report, known)
        return Expectations(known, self.targets)

    @cached_property
    def _diagnostics(self) -> Diagnostics:
        return Diagnostics(self._project.sources)

    @cached_property
    def _confirmation(self) -> Confirmation:
        return Confirmation(self._service, self.targets)

    def _known(self) -> TestReport:
        results = self._results.known()
        if self._results.is_whole() or all(results_of(target, results) for target in self.targets):
            return results
        return self._results.build_all()

    def _mended_too(self, report: TestReport) -> tuple[str, ...]:
        others = {failure.id for failure in self._results.known().failures} - {*self.targets, *self._results.imposed}
        broken = {outer_class_of(failure.id) for failure in report.failures}
        whole_classes = {TestId.parse(test).owner for test in report.passing if outer_class_of(test) not in broken}
        return tuple(sorted(others & (report.passing | whole_classes)))

    def _judge_quickly(self, calibration: Calibration) -> None:
        run = partial(self._service.judge, route=calibration.route)
        self._quick = calibration, Regressions(run, self._expected, self._coverage, self._timeout)

    def _learn_from(self, broken: Sequence[TestResult]) -> None:
        """The next patch meets in a warm JVM the tests that only the build found this one to break."""
        if self._quick and any(failure.id not in self._expected.before for failure in broken):
            del self._expected
            self._judge_quickly(self._quick[0])

    def _note(self, sentence: str) -> None:
        log.warning(sentence)
        self.notes.append(sentence)

    def _calibrate(self, baseline: TestReport) -> Calibration | None:
        covered = self._coverage.lines_of(self.targets[0]) if self._coverage else {}
        files = [file.path for file in self._project.sources if file.role == "main" and "-info." not in file.path]
        if not self._compiles_unpatched(tuple(sorted(files, key=lambda path: path not in covered)[:1])):
            return None
        warm = self._calibrate_warm(baseline)
        if not warm or failing_elsewhere(self.targets, warm.report, baseline):
            self._require_fit(baseline)
        if warm:
            return warm
        fresh = self._calibrate_on(Route.NEW_JVM, baseline)
        if fresh:
            self._service.route = Route.NEW_JVM
            self._note("The failure does not repeat in a reused JVM, so each patch gets a new one. That is slower.")
        else:
            self._note("The failure does not repeat outside the build, so the build judges each patch. That is slow.")
        return fresh

    def _calibrate_warm(self, baseline: TestReport) -> Calibration | None:
        try:
            return self._calibrate_on(Route.WARM_JVM, baseline)
        except Flaky:
            log.debug("The targets flip in a warm JVM, which may be that JVM's fault")
            return None

    def _calibrate_on(self, route: Route, baseline: TestReport) -> Calibration | None:
        reproduced = self._proof.tests if self._proof else ()
        return calibrate(self._service, route, self.targets, baseline, self._timeout, reproduced)

    def _require_fit(self, baseline: TestReport) -> None:
        conditions = Conditions(limits_for_targets(self.targets, baseline, self._timeout), keep_going=False)

        def disturbed(*, protected: bool) -> dict[str, str]:
            seen = self._service.run(self.targets, Version(protected=protected), conditions, route=Route.NEW_JVM)
            return failing_elsewhere(self.targets, seen.report, baseline)

        require_fit(self._project, partial(disturbed, protected=True), partial(disturbed, protected=False))

    def _repeat_in_build(self) -> None:
        for target in passing_targets(self.targets, self._confirmation.unpatched().report):
            raise Flaky(target)

    def _compiles_unpatched(self, paths: tuple[str, ...]) -> bool:
        if paths not in self._compiles:
            compilation = self._service.compile({}, also=paths)
            self._compiles[paths] = compilation.ok
            if not compilation.ok:
                error = compilation.diagnostics.partition("\n")[0]
                self._note(f"Only the build can compile the unpatched code ({error}), so it judges. That is slow.")
        return self._compiles[paths]

    def _can_trust(self, compilation: Compilation, changes: Changes) -> bool:
        """An error counts only in files that we can compile unpatched."""
        if any(path.endswith("module-info.java") for path in changes):
            return False
        if self._project.only_build_can_run(changes):
            return False
        homes = [module for module, _ in tests_by_module(self._project.layout, self.targets, {})]
        if any(module.directory != home.directory for module in self._repackaged(changes) for home in homes):
            return False
        return self._compiles_unpatched(tuple(filter(self._project.sources.files.get, compilation.attempted)))

    def _repackaged(self, changes: Changes) -> list[Module]:
        """The changed modules whose dependants only the build can test."""
        return [module for module in map(self._project.layout.module_of, changes) if module and module.repackaged]

    def _near(self, changes: Changes) -> set[str]:
        # A part of the baseline is taken only of the targets, and of classes that a patch has put in doubt.
        near = {*self.targets, *self._results.build().classes}
        if self._coverage:
            for method in changed_methods(self._project.sources, changes):
                near |= self._coverage.tests_covering(method.path, range(method.first_line, method.last_line + 1))
        return near

    def _of_targets(self, report: TestReport, expected: Expectations) -> Verdict:
        unmet = {target: expected.unmet(target, report) for target in self.targets}
        failures = [failure for failures in unmet.values() for failure in failures]
        if not all(failure.broken for failure in failures):  # What kept a target from running?
            failures += filter(expected.is_new, report.failures)
        mended = [target for target in self.targets if not unmet[target]]
        return self._verdict(failures, "remaining", mended, expected)

    def _verdict(
        self, failures: Sequence[TestResult], otherwise: Outcome, mended: Sequence[str], expected: Expectations
    ) -> Verdict:
        if not failures:
            return Verdict(outcome="plausible", mended=tuple(mended))
        failures = sorted(dict.fromkeys(failures), key=expected.rank)
        return Verdict(
            outcome="runtime" if expected.is_runtime(failures[0]) else otherwise,
            diagnostics=self._diagnostics.describe(failures),
            failures=tuple(failures[:_KEPT_FAILURES]),
            mended=tuple(mended),
        )
