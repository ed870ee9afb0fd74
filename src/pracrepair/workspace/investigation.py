"""The failing tests of one state of a workspace: their causes, their suspects, and the judge of their patches."""

import contextlib
import logging
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.instrumentation.coverage.measuring import SECONDS, Coverage, measure_coverage
from pracrepair.localisation.causes import group_by_cause
from pracrepair.localisation.ranking import rank
from pracrepair.progress import reporting
from pracrepair.project.failing import failing_among, failing_tests
from pracrepair.project.focus import Focus, folder_focus, named_focus, reported_focus
from pracrepair.records import Suspect
from pracrepair.settings import Settings
from pracrepair.validation.validator import Validator
from pracrepair.variants import VARIANTS
from pracrepair.workspace.workspace import Workspace

log = logging.getLogger(__name__)

GLANCE_SECONDS = 0.5
"""How long the tests near the targets' classes are measured, where the first suspects are wanted at once."""


def starting_focus(origin: Path, settings: Settings, tests: Sequence[str], within: Path | None = None) -> Focus:
    """The classes of the named tests, or else those that failed in the user's last build, or else those `within`."""
    # A confined build downloads nothing, so a whole one must come before it.
    if not settings.focus or settings.confine or not VARIANTS[settings.variant].additions:
        return Focus()
    if tests:
        return named_focus(origin, settings.ignore, tests)
    within = within or origin
    if reported := reported_focus(origin, settings.ignore, within):
        log.info("Starting from the failures in the reports of your last build")
        return reported
    return folder_focus(origin, settings.ignore, within) if within != origin else Focus()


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
        self.coverage_seconds = SECONDS
        for finding in ("coverage", "suspects", "validator"):
            vars(self).pop(finding, None)

    @cached_property
    def causes(self) -> list[list[str]]:
        """The failing tests in groups that one patch each should mend. Tests that the user named are one group."""
        if self._tests or len(self.failing) == 1:
            return [self.failing]
        return group_by_cause(self.project, self.failing, self.coverage)

    @cached_property
    def targets(self) -> list[str]:
        return self.causes[0]

    @property
    def has_targets(self) -> bool:
        """Whether they have been chosen already."""
        return "targets" in vars(self)

    @cached_property
    def suspects(self) -> list[Suspect]:
        ranking = partial(rank, self.project, self.targets, self.coverage)
        with reporting(lambda: "Ranking the suspects"):
            return self.project.stop.wait_for(ranking)

    @cached_property
    def validator(self) -> Validator:
        return self.validator_for(self.targets)

    def validator_for(self, targets: Sequence[str]) -> Validator:
        return Validator(
            self.project, self.workspace.worker, targets, self.coverage, self.workspace.settings.test_timeout
        )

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
