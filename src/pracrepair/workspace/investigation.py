"""The failing tests of one state of a workspace: their causes, their suspects, and the judge of their patches."""

import contextlib
import logging
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from pracrepair.errors import CannotProtect, UsageError
from pracrepair.history import search as history
from pracrepair.history.log import commit_named
from pracrepair.instrumentation.coverage.measuring import SECONDS, Coverage, measure_coverage
from pracrepair.localisation.causes import group_by_cause
from pracrepair.localisation.environment import lacking_on_this_machine
from pracrepair.localisation.named_code import named_suspects
from pracrepair.localisation.ranking import rank
from pracrepair.progress import reporting
from pracrepair.project.copy.repository import Repository
from pracrepair.project.failing import failing_among, failing_tests
from pracrepair.project.focus import Focus, folder_focus, named_focus, reported_focus
from pracrepair.records import NOT_SEARCHED, Blame, Suspect
from pracrepair.settings import Settings
from pracrepair.validation.validator import Validator
from pracrepair.variants import VARIANTS
from pracrepair.witnesses.probing import Prober
from pracrepair.workspace.workspace import Workspace

log = logging.getLogger(__name__)

_MEASURED = ("coverage", "suspects", "validator")
GLANCE_SECONDS = 0.5
"""How long the tests near the targets' classes are measured, where the first suspects are wanted at once."""


def starting_focus(origin: Path, settings: Settings, tests: Sequence[str], within: Path | None = None) -> Focus:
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
        log.info("Starting from the failures in the reports of your last build")
        return reported
    return folder_focus(origin, settings.ignore, within) if within != origin else Focus()


def has_history(origin: Path, settings: Settings) -> bool:
    """Raises UsageError if the setting `since` names no commit."""
    if settings.history and settings.since:
        commit_named(origin, settings.since)
    return settings.history and Repository.around(origin) is not None


class Investigation:
    """It holds no process, so any number can share a workspace. Each finding is made when it is first needed."""

    def __init__(
        self, workspace: Workspace, tests: Sequence[str] = (), *, focus: Focus | None = None, by_the_build: bool = False
    ) -> None:
        """`tests` narrows the targets. If a test of `focus` fails, no other is run to find them.

        After an edit our own JVMs tell which tests fail, unless that is to be told `by_the_build`.
        """
        self.workspace = workspace
        self.project = workspace.project
        self.coverage_seconds = SECONDS
        self._tests, self._focus, self._by_the_build = tests, focus, by_the_build
        self._version = workspace.version
        self._has_turned = False
        self._glance: dict[str, object] = {}
        self._probers: dict[tuple[object, ...], Prober] = {}

    @property
    def is_current(self) -> bool:
        """False once the workspace has followed an edit that matters."""
        return self._version == self.workspace.version

    @property
    def has_focus(self) -> bool:
        return bool(self._focus)

    @cached_property
    def failing(self) -> list[str]:
        """The tests that fail, among those the user named."""
        if self._focus and not self.project.has_all_results and (failing := self._failing_in_focus(self._focus)):
            return failing
        self.know_all_results()
        return failing_tests(self.project, self._tests)

    def know_all_results(self) -> None:
        self.workspace.require_all_modules()
        self._version = self.workspace.version
        if self.project.has_all_results:
            return
        if self._asks_the_build:
            self.project.baseline()
        else:
            self.workspace.test_runs().update_all()
            self.project.adopt(self.workspace.ledger.report(), whole=True)

    @cached_property
    def coverage(self) -> Coverage:
        seconds = SECONDS if self.project.has_all_results else self.coverage_seconds
        return measure_coverage(self.project, self.failing, seconds=seconds)

    @property
    def is_at_a_glance(self) -> bool:
        """Whether more time would measure more tests."""
        return self.coverage_seconds < SECONDS and not self.project.has_all_results and bool(self.coverage.left_out)

    def look_closer(self) -> None:
        """Measure for the usual time, and rank and judge by that. The targets stay."""
        self._glance = {name: found for name, found in vars(self).items() if name in ("coverage_seconds", *_MEASURED)}
        self.coverage_seconds = SECONDS
        self._forget(*_MEASURED)

    def return_to_the_glance(self) -> None:
        """Undo `look_closer`, when no time is left to finish measuring."""
        vars(self).update(self._glance)

    @cached_property
    def causes(self) -> list[list[str]]:
        """The failing tests in groups that one patch each should mend. Tests that the user named are one group."""
        if self._tests or len(self.failing) == 1:
            return [self.failing]
        groups = group_by_cause(self.project, self.failing, self.coverage)
        return sorted(groups, key=lambda tests: bool(self.lacking_for(tests)))

    def lacking_for(self, tests: Sequence[str]) -> str | None:
        """What this machine lacks, if that is why all these tests fail. A test that the user named has no excuse."""
        if self._tests:
            return None
        surely = len(self.failing) == len(tests) and not self._has_turned
        failures = (failure for failure in self.project.results().failures if failure.id in tests)
        needs = [lacking_on_this_machine(self.project.sources, failure, surely=surely) for failure in failures]
        return needs[0] if needs and all(needs) else None

    def turn_to(self, failing: Sequence[str]) -> None:
        """Go on with these failing tests alone, and group them anew."""
        if not set(failing) <= set(vars(self).get("failing", ())) or not self.is_current:
            self._forget("coverage")
        self._forget("causes", "targets", "suspects", "validator")
        self.failing, self._has_turned = list(failing), True
        self._version = self.workspace.version

    def aim_at(self, targets: Sequence[str]) -> None:
        """Take another of the causes."""
        if vars(self).get("targets") != list(targets):
            self._forget("suspects", "validator")
        self.targets = list(targets)

    def breaking_change(self, seconds: float = history.SECONDS) -> Blame:
        """Searches the history for the change that broke the targets."""
        settings = self.workspace.settings
        if not has_history(self.project.origin, settings):
            return Blame(reason=NOT_SEARCHED)
        with reporting(lambda: "Looking for the change that broke the tests"):
            files = self.workspace.files
            try:
                return history.find_breaking_change(
                    self.project, files, self.validator, self.coverage, since=settings.since, seconds=seconds
                )
            except CannotProtect as error:
                return Blame(reason=f"The history was not searched, since that runs changed code. {error.danger}")

    @cached_property
    def targets(self) -> list[str]:
        return self.causes[0]

    @property
    def has_targets(self) -> bool:
        """Whether they have been chosen already."""
        return "targets" in vars(self)

    @cached_property
    def suspects(self) -> list[Suspect]:
        settings = self.workspace.settings
        # On the short path a model's first request does not wait for branches to be forced.
        forces = VARIANTS[settings.variant].additions and not (settings.uses_model and self.has_focus)
        ranking = partial(rank, self.project, self.targets, self.coverage, validator=self.validator if forces else None)
        with reporting(lambda: "Ranking the suspects"):
            if ranked := self.project.stop.wait_for(ranking):
                return ranked
        if named := named_suspects(self.project, self.targets):
            log.warning(
                "Unlike the build, our own JVM does not see the targets fail in production code. "
                "Going on from the classes that they name."
            )
        return named

    @cached_property
    def validator(self) -> Validator:
        return self.validator_for(self.targets)

    def validator_for(self, targets: Sequence[str]) -> Validator:
        return Validator(
            self.project, self.workspace.worker, targets, self.coverage, self.workspace.settings.test_timeout
        )

    def prober_for(self, targets: Sequence[str]) -> Prober:
        """It keeps what it has measured, for as long as the coverage holds."""
        workspace, key = self.workspace, (self.coverage, *targets)
        if key not in self._probers:
            self._probers[key] = Prober(self.project, workspace.worker, workspace.explorer, self.coverage, targets)
        return self._probers[key]

    def _forget(self, *findings: str) -> None:
        for finding in findings:
            vars(self).pop(finding, None)

    @property
    def _asks_the_build(self) -> bool:
        return self._by_the_build or self.workspace.ledger.is_empty

    def _failing_in_focus(self, focus: Focus) -> list[str]:
        if self._asks_the_build or not self.project.baseline_of().lacks(focus.classes):
            return failing_among(self.project.baseline_of(focus.classes).report, self._tests)
        with contextlib.suppress(UsageError):  # The whole suite tells best what is wrong with a name.
            report = self.workspace.test_runs().update_named(self._tests or focus.classes)
            self.project.adopt(report, whole=False)
            return failing_among(report, ())
        return []
