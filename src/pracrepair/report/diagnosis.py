"""All that is known of a failure with no model and no patch."""

import contextlib
from collections.abc import Sequence

from pracrepair.errors import BadReference, EditRejected
from pracrepair.system.stopping import TimeUp
from pracrepair.testing.expectations import results_of
from pracrepair.toolchain.jdk import Jdk
from pracrepair.tools.paging import clip
from pracrepair.tools.toolbox import find_tool, run_tool
from pracrepair.values.conditions import Kind
from pracrepair.values.records import Blame, Cause, Suspect, TestResult
from pracrepair.verdict.validation.calibration import Flaky
from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.library_calls import library_calls
from pracrepair.workspace.reproductions import nothing_found

SUSPECTS = 5

_ROWS = 25
_CAUSES_IN_FULL = 5


def diagnose_all(investigation: Investigation) -> list[Cause]:
    """Each group of failing tests. The investigation is left with the last that was looked into.

    Reported failures that could not be made to happen here come last.
    """
    investigation.reproduce_unsteady()
    causes: list[Cause] = []
    for tests in investigation.find_causes() if investigation.has_failures() else ():
        cause = bare_cause(investigation, tests)
        if cause.status != "environment" and len(causes) < _CAUSES_IN_FULL:
            investigation.aim_at(tests)
            try:
                change, reason = _with_conditions(investigation, tests)
            except Flaky as flaky:
                causes.append(cause.model_copy(update={"status": "unmended", "explanation": str(flaky)}))
                continue
            found: dict[str, object] = {"change": change, "broken_by_reason": reason, "status": "unmended"}
            found["reproduction"] = investigation.reproductions.of(tests)
            found["explanation"] = investigation.reproductions.doubt_about(tests)
            found["library_calls"] = library_calls(investigation, tests, change)
            cause = traced(investigation, cause.model_copy(update=found), investigation.rank_suspects())
        causes.append(cause)
    return [*causes, *unreproduced_causes(investigation)]


def _with_conditions(investigation: Investigation, tests: Sequence[str]) -> Blame:
    """Explains the first test's failure, and searches the history. A slow test is first seen to flip there."""
    failure = next(failure for failure in investigation.service.results.known().failures if failure.id in tests)
    try:
        blame = investigation.breaking_change()
    except Flaky as flaky:
        investigation.seek_conditions(flaky.target)
        if not investigation.reproductions.of([flaky.target]):
            raise Flaky(flaky.target, investigation.reproductions.told_of([flaky.target])) from None
        return investigation.breaking_change()
    if not blame.change:
        investigation.reproductions.explain(failure)
    return blame


def unreproduced_causes(investigation: Investigation) -> list[Cause]:
    """A cause for each reported failure that does not happen here. It says what was tried, and claims nothing."""
    known, causes = investigation.service.results.known(), []
    for failure in investigation.reproductions.unreproduced():
        if found := investigation.reproductions.searched.get(failure.id):
            outcome = f"It passes in the build here. {nothing_found(found)}"
        elif any(result.status == "passed" for result in results_of(failure.id, known)):
            outcome = "It passes here, and was not searched, as too many others were. Name it with --test."
        else:
            outcome = "It does not run here. It may have been renamed, or need a profile or a tag of the build."
        causes.append(
            Cause(
                tests=(failure.id,),
                status="not reproduced",
                failure=failure_line([failure]),
                explanation=f"{outcome} {_machine_that_failed(investigation)}".strip(),
                tried=found.tried if found else (),
            )
        )
    return causes


def _machine_that_failed(investigation: Investigation) -> str:
    run, ours = investigation.reproductions.reported_run(), Jdk(investigation.project.layout.modules[0].jdk).version
    recorded = {"JDK": run.jdk, "the zone": run.zone, "the locale": run.locale}
    facts = ", ".join(f"{name} {value}" for name, value in recorded.items() if value)
    is_other_jdk = run.jdk and run.jdk.removeprefix("1.").partition(".")[0] != str(ours)
    advice = f" Here it is JDK {ours}: set JAVA_HOME to try the other." if is_other_jdk else ""
    return facts and f"The build that failed had {facts}.{advice}"


def bare_cause(investigation: Investigation, tests: Sequence[str]) -> Cause:
    """What the results alone say."""
    failures = [failure for failure in investigation.service.results.known().failures if failure.id in tests]
    cause = Cause(tests=tuple(tests), status="not attempted", failure=failure_line(failures))
    cause = cause.model_copy(update={"reproduction": investigation.reproductions.of(tests)})
    if need := investigation.lacking_for(tests):
        explanation = f"The cause is in the environment: the test needs {need}. Name it with --test to try anyway."
        return cause.model_copy(update={"status": "environment", "explanation": explanation})
    return cause


def traced(investigation: Investigation, cause: Cause, suspects: Sequence[Suspect]) -> Cause:
    """With the first suspect's path and the origin of the failing values, as far as there is time to trace them."""
    found: dict[str, object] = {
        "suspects": tuple(s.model_copy(update={"lines": s.lines[:3]}) for s in suspects[:SUSPECTS])
    }
    if cause.reproduction and cause.reproduction.kind == Kind.DEADLOCK:  # Each trace would wait out the hang.
        return cause.model_copy(update=found)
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
