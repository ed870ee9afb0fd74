"""All that is known of a failure with no model and no patch."""

import contextlib
from collections.abc import Sequence

from pracrepair.errors import BadReference, EditRejected
from pracrepair.system.stopping import TimeUp
from pracrepair.tools.paging import clip
from pracrepair.tools.toolbox import find_tool, run_tool
from pracrepair.values.records import Cause, Suspect, TestResult
from pracrepair.workspace.investigation import Investigation

SUSPECTS = 5

_ROWS = 25
_CAUSES_IN_FULL = 5


def diagnose_all(investigation: Investigation) -> list[Cause]:
    """Each group of failing tests. The investigation is left with the last that was looked into."""
    causes: list[Cause] = []
    for tests in investigation.find_causes():
        cause = bare_cause(investigation, tests)
        if cause.status != "environment" and len(causes) < _CAUSES_IN_FULL:
            investigation.aim_at(tests)
            change, reason = investigation.breaking_change()
            found = {"change": change, "broken_by_reason": reason, "status": "unmended"}
            cause = traced(investigation, cause.model_copy(update=found), investigation.rank_suspects())
        causes.append(cause)
    return causes


def bare_cause(investigation: Investigation, tests: Sequence[str]) -> Cause:
    """What the results alone say."""
    failures = [failure for failure in investigation.service.results.known().failures if failure.id in tests]
    cause = Cause(tests=tuple(tests), status="not attempted", failure=failure_line(failures))
    if need := investigation.lacking_for(tests):
        explanation = f"The cause is in the environment: the test needs {need}. Name it with --test to try anyway."
        return cause.model_copy(update={"status": "environment", "explanation": explanation})
    return cause


def traced(investigation: Investigation, cause: Cause, suspects: Sequence[Suspect]) -> Cause:
    """With the first suspect's path and the origin of the failing values, as far as there is time to trace them."""
    found: dict[str, object] = {
        "suspects": tuple(s.model_copy(update={"lines": s.lines[:3]}) for s in suspects[:SUSPECTS])
    }
    with contextlib.suppress(TimeUp):
        found["origin"] = _told(investigation, "get_value_origin", test=cause.tests[0])
        for suspect in suspects[:1]:
            method = investigation.project.sources[suspect.path].outline.method_at(suspect.line)
            name = f"{method.owner}#{method.signature}" if method else f"{suspect.owner}#{suspect.name}"
            found["path"] = _told(investigation, "get_execution_path", test=cause.tests[0], method=name)
    return cause.model_copy(update=found)


def failure_line(failures: Sequence[TestResult]) -> str:
    said = (part for failure in failures[:1] for part in (failure.exception or failure.status, failure.message.strip()))
    return clip(": ".join(filter(None, said)), 300)


def _told(investigation: Investigation, tool: str, **arguments: str) -> str:
    try:
        rows = run_tool(investigation, find_tool(tool), dict(arguments)).splitlines()
    except (BadReference, EditRejected):
        return ""
    more = [f"[`pracrepair inspect` has the rest, with the tool {tool}]"] if rows[_ROWS:] else []
    return "\n".join([*rows[:_ROWS], *more])
