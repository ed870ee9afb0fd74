"""Bring the copy of the project up to date, find the failing tests and choose the targets."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pracrepair.errors import DoesNotCompile
from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.llm.announcing import announce
from pracrepair.nodes.project_changes import record_files
from pracrepair.nodes.session import Session
from pracrepair.project.builds.build_failures import LOG_NOTE
from pracrepair.report.diagnosis import bare_cause, failure_line, unreproduced_causes
from pracrepair.source.places import find_places
from pracrepair.state import State, Trial, Update
from pracrepair.system.plain_text import some_of
from pracrepair.testing.failing import failing_among
from pracrepair.values.records import Cause, TestResult, Verdict
from pracrepair.verdict.validation.calibration import Flaky, passing_targets
from pracrepair.workspace.investigation import ALONE_SECONDS, Investigation, has_history

log = logging.getLogger(__name__)

_SYMPTOMS = 30
_ALONE_SECONDS_BEFORE_A_REQUEST = 0.3


def prepare(state: State, session: Session) -> Update:
    session.require_model()
    if not (state.base or state.searched):
        announce(state.settings)
    log.debug("Building and testing a copy of %s", state.project)
    seeks_change = state.variant.additions and not state.located and has_history(Path(state.project), state.settings)
    update: Update = {"files": state.files if state.base or state.searched else record_files(state)}
    try:
        if state.groundwork:
            update |= _after_groundwork(state, session)
        if "fingerprint" in update:
            return update
        return update | _choose_targets(state, session) | {"has_history": seeks_change and not state.base}
    except DoesNotCompile as error:
        if not (state.settings.uses_model and state.variant.additions) or state.reported:
            raise
        errors = _compiler_errors(str(error))
    log.info("The project does not compile: %s", errors.partition("\n")[0][:200])
    groundwork = _judged(state.groundwork, Verdict(outcome="compilation", diagnostics=errors, confirmed=True))
    return update | {"compile_errors": errors, "first_errors": state.first_errors or errors, "groundwork": groundwork}


def _compiler_errors(message: str) -> str:
    """Returns the compiler's errors from a message, without our own words around them."""
    return "\n".join(line for line in message.splitlines()[1:] if not line.startswith(LOG_NOTE))


def _after_groundwork(state: State, session: Session) -> Update:
    """Runs all tests once the code has been made to compile.

    The update has a fingerprint if nothing is left to repair.
    """
    assert state.request
    project = session.open_workspace().project
    report = session.open_workspace().service.results.build_all()
    verdict = Verdict(outcome="plausible", confirmed=True, diagnostics=f"{count(len(report.passing), 'test')} passed")
    update: Update = {"groundwork": _judged(state.groundwork, verdict)}
    if failing_among(report, state.request.tests):
        return update
    log.info("The project compiles, and %s", verdict.diagnostics)
    others = failing_among(report, ())
    return update | {"fingerprint": project.fingerprint, "other_failures": [others] if others else []}


def _judged(groundwork: list[Trial], verdict: Verdict) -> list[Trial]:
    return [*groundwork[:-1], *(last.model_copy(update={"verdict": verdict}) for last in groundwork[-1:])]


def _choose_targets(state: State, session: Session) -> Update:
    workspace, investigation = session.open_workspace(), session.investigate()
    assert state.request
    places = find_places(workspace.project.sources, state.request.at)
    asks_at_once = state.settings.uses_model and not state.located and investigation.has_focus
    workspace.warm_up_meanwhile()
    if unsteady := investigation.find_unsteady(_ALONE_SECONDS_BEFORE_A_REQUEST if asks_at_once else ALONE_SECONDS):
        return {"unsteady": unsteady}
    unreproduced = unreproduced_causes(investigation)
    if not investigation.has_failures():
        reason = "the reported failures do not happen here, under any conditions that were tried"
        return {"fingerprint": workspace.project.fingerprint, "unreproduced": unreproduced, "reason": reason}
    targets, known = investigation.choose_targets(), workspace.service.results.known()
    others = investigation.find_causes()[1:]
    if state.request.tests and (rest := sorted({f.id for f in known.failures} - set(investigation.find_failing()))):
        others = [*others, rest]
    so_far = "" if workspace.service.results.is_whole() else " in the classes run so far"
    log.info("%d of %d tests fail%s. Targets: %s", len(known.failures), len(known.results), so_far, few(targets))
    is_free = state.variant.additions and not state.request.tests and not state.located
    causes = [bare_cause(investigation, tests) for tests in (targets, *others)] if is_free else []
    in_environment = [cause for cause in causes if cause.status == "environment"]
    takes_every_cause = is_free and not state.settings.first_cause
    _tell_of(others, in_environment, "not named" if state.request.tests else "with another cause", takes_every_cause)
    failures = [failure for target in targets for failure in known.failures if failure.id == target]
    told = [test for group in others for test in group][:_SYMPTOMS]
    update: Update = {
        "fingerprint": workspace.project.fingerprint,
        "targets": targets,
        "other_failures": others,
        "failures": shortened(failures),
        "suspects": places,
        "takes_every_cause": takes_every_cause,
        "in_environment": in_environment,
        "unreproduced": unreproduced,
        "symptoms": {failure.id: failure_line([failure])[:160] for failure in known.failures if failure.id in told},
    }
    if causes and causes[0].status == "environment":
        return update | {"reason": "no failure has its cause in the code; name a test with --test to try anyway"}
    workspace.project.servers.require_allowed()  # Before a model is paid for patches that could not be run.
    if not (asks_at_once and _targets_fail_again(investigation)):
        try:
            investigation.prepare_validator().check()
        except Flaky as flaky:
            if flaky.target not in state.searched and state.variant.additions:
                return {"unsteady": [flaky.target]}
            flips = Flaky(flaky.target, investigation.reproductions.told_of([flaky.target]))
            if not state.model_copy(update=update).pending:
                raise flips from None
            return update | {"reason": str(flips)}
    return update


def shortened(failures: Sequence[TestResult]) -> list[TestResult]:
    return [f.model_copy(update={"message": f.message[:2000], "stack": f.stack[:12_000]}) for f in failures[:20]]


def _tell_of(others: list[list[str]], in_environment: list[Cause], why_left: str, are_taken_too: bool) -> None:
    remote = [list(cause.tests) for cause in in_environment]
    for group in others[:5]:
        if group in remote:
            log.debug("Left alone, with a cause in the environment: %s", few(group))
        else:
            log.debug("%s, %s: %s", "For later" if are_taken_too else "Left alone", why_left, few(group))
    if others[5:]:
        log.debug("And %s of tests, which `pracrepair show` lists", count(len(others[5:]), "more group"))


def _targets_fail_again(investigation: Investigation) -> bool:
    """Whether the targets fail under coverage, which is measured in any case.

    The closer check can then wait for the first patch.
    """
    return not passing_targets(investigation.choose_targets(), investigation.measure_coverage().report)


def few(tests: list[str]) -> str:
    return some_of([test.rpartition(".")[2] for test in tests], 3)
