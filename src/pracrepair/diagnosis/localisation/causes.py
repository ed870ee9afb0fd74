"""Telling apart failing tests that have unrelated causes."""

import re
from collections.abc import Sequence

from pracrepair.diagnosis.localisation.evidence import best_first
from pracrepair.diagnosis.localisation.failure import Failure, failures_of
from pracrepair.diagnosis.localisation.ranking import gather
from pracrepair.project.project import Project
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.service import TestService

_ENVIRONMENT = re.compile(
    r"\.(ClassNotFound|NoSuchMethod|NoSuchField|UnsatisfiedLink|UnsupportedClassVersion|InaccessibleObject"
    r"|FileNotFound|NoSuchFile|AccessDenied|UnknownHost|Connect|NoRouteToHost|Bind|SocketTimeout|SSLHandshake"
    r"|Headless|NoSuchAlgorithm|MissingResource)(Exception|Error)$"
)
_ALIKE = 0.8
"""The share of their statements that two runs need in common to count as one scenario."""
_MOST_FOLLOWED = 200
"""The most failing tests that are grouped, since each runs once more. Further ones stay alone, at the end."""


class _Case:
    def __init__(self, project: Project, failure: Failure, coverage: Coverage) -> None:
        self.test = failure.result.id
        self.places = failure.places
        found = gather([failure], coverage)
        self.ran = failure.ran
        self.suspects = best_first(found)[:3]
        cause = failure.chain[-1]
        self.symptom = (cause.exception, failure.frames[0], _shape(cause.message)) if failure.frames else None
        names_folder = project.root.as_posix().lstrip("/") in cause.message.replace("\\", "/")
        self.remoteness = (
            bool(_ENVIRONMENT.search(cause.exception)) or names_folder,
            not found,
            bool(failure.frames) and cause.in_library,
        )
        """Reasons to think that the fault is not in the project's code, the strongest first."""

    def shares_cause(self, other: "_Case") -> bool:
        if self.remoteness != other.remoteness or not self.suspects or not other.suspects:
            return False
        if self.suspects[0] == other.suspects[0] or (self.symptom and self.symptom == other.symptom):
            return True
        # One fault can show in several ways, as when what was written wrongly is read back.
        return (
            len(self.places & other.places) >= _ALIKE * len(self.places | other.places)
            and self.suspects[0] in other.ran
            and other.suspects[0] in self.ran
            and not set(self.suspects).isdisjoint(other.suspects)
        )


def group_by_cause(service: TestService, failing: Sequence[str], coverage: Coverage) -> list[list[str]]:
    """Groups of tests that one patch is likely to mend, the likeliest fault in the project's own code first."""
    failures = failures_of(service, failing[:_MOST_FOLLOWED], coverage)
    groups: list[list[_Case]] = []
    for case in sorted((_Case(service.project, failure, coverage) for failure in failures), key=lambda case: case.test):
        related = [group for group in groups if any(map(case.shares_cause, group))]
        groups = [group for group in groups if group not in related]
        groups.append([*(member for group in related for member in group), case])
    groups.sort(key=lambda group: (group[0].remoteness, -len(group), group[0].test))
    placed = {name for failure in failures for name in (failure.result.id, TestId.parse(failure.result.id).owner)}
    alone = ([test] for test in dict.fromkeys(failing) if test not in placed)
    return [*(sorted(case.test for case in group) for group in groups), *alone]


def _shape(message: str) -> str:
    """Returns a message without the values that differ from one input to the next."""
    return re.sub(r"'[^']*'|\"[^\"]*\"|\d+", "", message)
