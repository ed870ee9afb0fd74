"""The failing tests of one state of a workspace: their causes, their suspects, and the judge of their patches."""

from collections.abc import Sequence
from functools import cached_property, partial

from pracrepair.instrumentation.coverage.measuring import Coverage, measure_coverage
from pracrepair.localisation.causes import group_by_cause
from pracrepair.localisation.ranking import rank
from pracrepair.progress import reporting
from pracrepair.project.failing import failing_tests
from pracrepair.records import Suspect
from pracrepair.validation.validator import Validator
from pracrepair.workspace.workspace import Workspace


class Investigation:
    """It holds no process, so any number can share a workspace. Each finding is made when it is first needed."""

    def __init__(self, workspace: Workspace, tests: Sequence[str] = ()) -> None:
        """`tests` narrows the targets."""
        self.workspace = workspace
        self.project = workspace.project
        self._tests = tests

    @cached_property
    def failing(self) -> list[str]:
        """The tests that fail in the project's own build, among those the user named."""
        return failing_tests(self.project, self._tests)

    @cached_property
    def coverage(self) -> Coverage:
        return measure_coverage(self.project, self.failing)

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
        with reporting(lambda: "Still ranking the suspects"):
            return self.project.stop.wait_for(ranking)

    @cached_property
    def validator(self) -> Validator:
        return self.validator_for(self.targets)

    def validator_for(self, targets: Sequence[str]) -> Validator:
        return Validator(
            self.project, self.workspace.worker, targets, self.coverage, self.workspace.settings.test_timeout
        )
