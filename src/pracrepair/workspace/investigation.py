"""The failing tests of one state of a workspace: their causes, their suspects, and the judge of their patches."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pracrepair.diagnosis.history import search as history
from pracrepair.diagnosis.history.log import commit_named
from pracrepair.diagnosis.localisation.causes import group_by_cause
from pracrepair.diagnosis.localisation.environment import lacking_on_this_machine
from pracrepair.diagnosis.localisation.named_code import named_suspects
from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.errors import CannotProtect, UsageError
from pracrepair.project.copy.repository import Repository
from pracrepair.project.focus import Focus, folder_focus, named_focus, reported_focus
from pracrepair.settings import Settings
from pracrepair.source.test_ids import TestId
from pracrepair.system.progress import reporting
from pracrepair.testing.coverage.measuring import SECONDS, Coverage, measure_coverage
from pracrepair.testing.failing import failing_among, failing_tests
from pracrepair.testing.results import Baseline, Observer, of_classes
from pracrepair.values.records import NOT_SEARCHED, Blame, FailedRun, Reproduction, Suspect, TestReport
from pracrepair.values.variants import VARIANTS
from pracrepair.verdict.validation.calibration import Flaky
from pracrepair.verdict.validation.validator import Validator
from pracrepair.verdict.witnesses.probing import Prober
from pracrepair.workspace.reproductions import Reproductions
from pracrepair.workspace.workspace import Workspace

log = logging.getLogger(__name__)

_ONLY_AT_TIMES = "If a test fails only at times, name it with --test, or give CI's reports or log with --from."

ALONE_SECONDS = 5.0
"""How long failing tests may take that are run again by themselves, to see whether they then pass."""
QUICK_COVERAGE_SECONDS = 0.5
"""How long the tests near the targets' classes are measured, where the first suspects are wanted at once."""


def starting_focus(
    origin: Path, settings: Settings, tests: Sequence[str], within: Path | None = None, *, quietly: bool = False
) -> Focus:
    """The classes of the named tests, or else those that failed in the user's last build, or else those `within`."""
    # A confined build downloads nothing, so a whole one must come before it.
    if not settings.focus or settings.confine or not VARIANTS[settings.variant].additions:
        return Focus()
    if settings.require_green:  # Only the whole suite can tell.
        return Focus()
    if tests:
        return named_focus(origin, settings.ignore, tests)
    within = within or origin
    if reported := reported_focus(origin, settings.ignore, within):
        log.log(
            logging.DEBUG if quietly else logging.INFO, "Starting from the failures in the reports of your last build"
        )
        return reported
    return folder_focus(origin, settings.ignore, within) if within != origin else Focus()


def has_history(origin: Path, settings: Settings) -> bool:
    """Raises UsageError if the setting `since` names no commit."""
    if settings.history and settings.since:
        commit_named(origin, settings.since)
    return settings.history and Repository.around(origin) is not None


@contextlib.contextmanager
def investigating(
    origin: Path, settings: Settings, tests: Sequence[str] = (), *, focus: Focus | None = None, with_tests: bool = True
) -> Iterator["Investigation"]:
    """An investigation in a workspace of its own, which is brought up to date first."""
    with Workspace(origin, settings) as workspace:
        workspace.refresh(focus, with_tests=with_tests)
        yield Investigation(workspace, tests, focus=focus)


@dataclass
class _Measured:
    """What follows from one measurement of coverage."""

    coverage: Coverage | None = None
    suspects: list[Suspect] | None = None
    validator: Validator | None = None


class Investigation:
    """The work on some failing tests. It holds no process, and makes each finding once, when it is first asked for."""

    def __init__(
        self,
        workspace: Workspace,
        tests: Sequence[str] = (),
        *,
        focus: Focus | None = None,
        by_the_build: bool = False,
        failed_run: FailedRun | None = None,
    ) -> None:
        """`tests` narrows the targets. If a test of `focus` fails, no other is run to find them.

        After an edit our own JVMs tell which tests fail, unless that is to be told `by_the_build`. `failed_run` is
        what the user gave of a build that was red.
        """
        self.workspace, self.project, self.service = workspace, workspace.project, workspace.service
        self.coverage_seconds = SECONDS
        self.reproductions = Reproductions(self.service, tests, failed_run)
        self._tests, self._focus, self._by_the_build = tests, focus, by_the_build
        self._version = workspace.version
        self._has_turned = False
        self._failing: list[str] = []
        self._causes: list[list[str]] | None = None
        self._targets: list[str] | None = None
        self._measured = _Measured()
        self._probers: dict[tuple[object, ...], Prober] = {}

    @property
    def is_current(self) -> bool:
        """False once the workspace has followed an edit that matters."""
        return self._version == self.workspace.version

    @property
    def has_focus(self) -> bool:
        return bool(self._focus)

    @property
    def has_targets(self) -> bool:
        """Whether they have been chosen already."""
        return self._targets is not None

    def find_failing(self) -> list[str]:
        """The tests that fail, among those the user named."""
        if not self._find_failing_in_focus():
            self.know_all_results()
            try:
                self._failing = failing_tests(self.service, self._tests)
            except UsageError as error:
                searched = self.reproductions.searched
                for test in (test for test, found in searched.items() if found.failed_alone):
                    raise Flaky(test, self.reproductions.told_of([test])) from None
                is_green = not self._tests and self.service.results.known().passing
                more = _ONLY_AT_TIMES if is_green else self.reproductions.told_of(searched)
                raise UsageError(f"{error}\n{more}".strip()) from None
        return self._failing

    def find_unsteady(self, seconds: float = ALONE_SECONDS) -> list[str]:
        """The tests for which conditions are to be sought next.

        First come the reported and named ones that pass here, and then the failing ones that may not always fail.
        Those are run alone, as far as they fit into `seconds`.
        """
        if not (VARIANTS[self.workspace.settings.variant].additions and self.reproductions.can_search):
            return []
        if not self._find_failing_in_focus() and not self._focus:
            self.know_all_results()
        if passing := self.reproductions.passing_here():
            return passing
        if not self.has_failures():
            return []
        failing = self.find_failing()
        return self.reproductions.passing_here() or self.reproductions.doubtful_among(failing, seconds)

    def seek_conditions(self, test: str, others: Sequence[str] = ()) -> None:
        """Searches for conditions under which a test fails. From then on it is an ordinary target under those."""
        before = self.service.results.imposed
        self.reproductions.seek(test, others)
        if self.service.results.imposed == before:
            self._measured.validator = None if self.reproductions.of([test]) else self._measured.validator
            return
        self._measured = _Measured()
        if not self._has_turned:
            self._failing, self._causes = [], None

    def reproduce_unsteady(self) -> None:
        """Makes all the searches for conditions that there is reason for."""
        while unsteady := self.find_unsteady():
            self.seek_conditions(unsteady[0], unsteady[1:])

    def has_failures(self) -> bool:
        """False if failures were reported, and neither they nor others happen here."""
        if self._find_failing_in_focus() or not self.reproductions.unreproduced():
            return True
        if not self.reproductions.is_given:
            self.know_all_results()
        return bool(failing_among(self.service.results.known(), self._tests))

    def know_all_results(self) -> None:
        self.workspace.require_all_modules()
        self.reproductions.take_up({})
        self._version = self.workspace.version
        if self.service.results.is_whole():
            return
        if self._asks_the_build:
            self.service.results.build_all()
        else:
            self.workspace.test_runs().update_all()
            self.service.results.record(Observer.JVM, Baseline(report=self.workspace.ledger.report(), whole=True))

    def measure_coverage(self) -> Coverage:
        if not self._measured.coverage:
            self._measured.coverage = self._coverage_of(self.find_failing())
        return self._measured.coverage

    def can_measure_more(self) -> bool:
        """Whether more time would measure more tests."""
        is_quick = self.coverage_seconds < SECONDS and not self.service.results.is_whole()
        return is_quick and bool(self.measure_coverage().left_out)

    def measure_more(self) -> Callable[[], None]:
        """From now on measure for the usual time, and rank and judge by that. Returns what undoes this."""
        before = self.coverage_seconds, self._measured
        self.coverage_seconds, self._measured = SECONDS, _Measured()

        def undo() -> None:
            self.coverage_seconds, self._measured = before

        return undo

    def find_causes(self) -> list[list[str]]:
        """The failing tests in groups that one patch each should mend. Tests that the user named are one group.

        Tests that fail only under conditions are grouped by those.
        """
        failing, imposed = self.find_failing(), self.service.results.imposed
        if not self._causes:
            steady = [test for test in failing if test not in imposed]
            groups = [steady] if steady else []
            if steady[1:] and not self._tests:
                groups = group_by_cause(self.service, steady, self.measure_coverage())
            sharing: dict[Reproduction | None, list[str]] = {}
            for test in (test for test in imposed if test in failing):
                sharing.setdefault(self.reproductions.of([test]), []).append(test)
            self._causes = sorted([*groups, *sharing.values()], key=lambda tests: bool(self.lacking_for(tests)))
        return self._causes

    def choose_targets(self) -> list[str]:
        self._targets = self._targets or self.find_causes()[0]
        return self._targets

    def lacking_for(self, tests: Sequence[str]) -> str | None:
        """What this machine lacks, if that is why all these tests fail. A test that the user named has no excuse."""
        if self._tests or self.reproductions.of(tests):
            return None
        surely = len(self.find_failing()) == len(tests) and not self._has_turned
        failures = (failure for failure in self.service.results.known().failures if failure.id in tests)
        needs = [lacking_on_this_machine(self.project.sources, failure, surely=surely) for failure in failures]
        return needs[0] if needs and all(needs) else None

    def turn_to(self, failing: Sequence[str]) -> None:
        """Go on with these failing tests alone, and group them anew."""
        still_holds = set(failing) <= set(self._failing) and self.is_current
        self.reproductions.take_up({})
        self._measured = _Measured(self._measured.coverage if still_holds else None)
        self._failing, self._causes, self._targets, self._has_turned = list(failing), None, None, True
        self._version = self.workspace.version

    def aim_at(self, targets: Sequence[str]) -> None:
        """Take another of the causes."""
        if self._targets != list(targets):
            self._targets, self._measured = list(targets), _Measured(self._measured.coverage)

    def breaking_change(self, seconds: float = history.SECONDS) -> Blame:
        """Searches the history for the change that broke the targets."""
        settings = self.workspace.settings
        if not has_history(self.project.origin, settings):
            return Blame(reason=NOT_SEARCHED)
        if self.service.results.imposed.keys() & self.choose_targets():
            return Blame(reason="The history is not searched for a test that fails only under some conditions.")
        parts = self.project, self.workspace.files, self.prepare_validator(), self.measure_coverage()
        with reporting(lambda: "Looking for the change that broke the tests"):
            try:
                return history.find_breaking_change(*parts, since=settings.since, seconds=seconds)
            except CannotProtect as error:
                return Blame(reason=f"The history was not searched, since that runs changed code. {error.danger}")

    def rank_suspects(self) -> list[Suspect]:
        if self._measured.suspects is None:
            self._measured.suspects = self._ranked()
        return self._measured.suspects

    def prepare_validator(self) -> Validator:
        """The one for the targets."""
        self._measured.validator = self._measured.validator or self.validator_for(self.choose_targets())
        return self._measured.validator

    def validator_for(self, targets: Sequence[str]) -> Validator:
        timeout, proof = self.workspace.settings.test_timeout, self.reproductions.proof_for(targets)
        return Validator(self.service, targets, self.measure_coverage(), timeout, proof)

    def prober_for(self, targets: Sequence[str]) -> Prober:
        """It keeps what it has measured, for as long as the coverage holds."""
        coverage = self.measure_coverage()
        if (key := (coverage, *targets)) not in self._probers:
            self._probers[key] = Prober(self.service, self.workspace.explorer, coverage, targets)
        return self._probers[key]

    def _ranked(self) -> list[Suspect]:
        settings, targets = self.workspace.settings, self.choose_targets()
        # On the short path a model's first request does not wait for branches to be forced.
        forces = VARIANTS[settings.variant].additions and not (settings.uses_model and self.has_focus)
        validator = self.prepare_validator() if forces else None
        ranking = partial(rank, self.service, targets, self.measure_coverage(), validator=validator)
        with reporting(lambda: "Ranking the suspects"):
            if ranked := self.project.stop.wait_for(ranking):
                return ranked
        if named := named_suspects(self.project, targets):
            log.warning(
                "Unlike the build, our own JVM does not see the targets fail in production code. "
                "Going on from the classes that they name."
            )
        return named

    def _coverage_of(self, failing: Sequence[str]) -> Coverage:
        seconds = SECONDS if self.service.results.is_whole() else self.coverage_seconds
        return measure_coverage(self.service, failing, seconds=seconds)

    @property
    def _asks_the_build(self) -> bool:
        return self._by_the_build or self.workspace.ledger.is_empty

    def _find_failing_in_focus(self) -> list[str]:
        """The failing tests, if they are known or the classes of the focus have some."""
        if not self._failing and self._focus and not self.service.results.is_whole():
            self._failing = list(dict.fromkeys((*self._failing_in_focus(self._focus), *self.service.results.imposed)))
        return self._failing

    def _failing_in_focus(self, focus: Focus) -> list[str]:
        results = self.service.results
        if reported := self._reported_and_borne_out(focus):
            return reported
        if self._asks_the_build or not results.build().lacks(focus.classes):
            return failing_among(results.build(focus.classes).report, self._tests)
        with contextlib.suppress(UsageError):  # The whole suite tells best what is wrong with a name.
            report = self.workspace.test_runs().update_named(self._tests or focus.classes)
            results.record(Observer.JVM, Baseline(report=report))
            return failing_among(report, ())
        return []

    def _reported_and_borne_out(self, focus: Focus) -> list[str]:
        """The failures in the user's reports, if the run that measures their coverage sees the same."""
        results = self.service.results
        reported = TestReport(results=tuple(of_classes(results.seen_by(Observer.USER).report, focus.classes)))
        if not (failing := failing_among(reported, self._tests)):
            results.record(Observer.USER, Baseline())
            return []
        coverage = self._coverage_of(failing)
        if not results.accept_if_borne_out({TestId.parse(test).outer_class for test in failing}, coverage.report):
            log.info("The tests do not fail here as in the reports of your last build, so the build runs them again")
            return []
        self._measured.coverage = coverage
        return failing
