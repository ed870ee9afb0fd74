"""Telling apart failing tests that have unrelated causes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from pracrepair.instrumentation.coverage import Coverage
from pracrepair.localisation.failure import Failure, failures_of
from pracrepair.localisation.ranking import gather, suspects
from pracrepair.project.project import Project


def group_by_cause(project: Project, failing: Sequence[str], coverage: Coverage) -> list[list[str]]:
    """Groups of tests that one patch is likely to mend, the likeliest fault in the project's own code first."""
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for failure in failures_of(project, failing, coverage):
        first = [(s.path, s.line) for s in suspects(gather([failure], coverage, {}))[:1]]
        groups[_symptom(failure), *first].append(failure.result.id)
    return sorted(groups.values(), key=len, reverse=True)


def _symptom(failure: Failure) -> Hashable:
    return failure.chain[-1].exception, re.sub(r"\d+", "", failure.chain[-1].message)
