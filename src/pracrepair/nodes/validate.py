"""Judge the next patch: in the warm JVM first, and by the project's own build if it passes there."""

import logging
from functools import partial

from pracrepair.nodes.prepare import few
from pracrepair.nodes.review import trace_ahead
from pracrepair.nodes.session import Session
from pracrepair.records import Verdict
from pracrepair.source.patching import is_all_java
from pracrepair.state import State, Trial, Update

log = logging.getLogger(__name__)

FAILURES_KEPT = 5


def validate(state: State, session: Session) -> Update:
    trial, *waiting = state.waiting
    verdict = trial.verdict or _earlier_verdict(state, trial) or _judge(state, session, trial)
    failures = tuple(failure.model_copy(update={"stack": ""}) for failure in verdict.failures[:FAILURES_KEPT])
    first_line = verdict.diagnostics.strip().partition("\n")[0][:200]
    remark = "until the build confirms all patches" if verdict.outcome == "plausible" and not verdict.confirmed else ""
    log.info("Verdict: %s%s", verdict.outcome, f" ({first_line or remark})" if first_line or remark else "")
    judged = trial.model_copy(update={"verdict": verdict.model_copy(update={"failures": failures})})
    session.store_patch(judged)
    update: Update = {"trials": [*state.trials, judged], "waiting": waiting}
    if verdict.confirmed:
        update["other_failures"] = other_failures(state, session)
    if verdict.confirmed and not judged.plausible and session.investigation.is_at_a_glance:
        session.investigation.look_closer()  # So that the next patch meets more tests before it costs a build.
    return update


def other_failures(state: State, session: Session) -> list[list[str]]:
    """A run that began from a few classes learns of other failing tests only from the confirming build."""
    groups = (state.targets, *state.other_failures, *(e.cause.tests for e in (*state.episodes, *state.reopened)))
    listed = {test for group in groups for test in group}
    failing = {failure.id for failure in session.workspace.project.results().failures}
    found = sorted(failing - listed)
    if not found:
        return state.other_failures
    log.info("Failing without the patch too: %s", few(found))
    return [*state.other_failures, found]


def _earlier_verdict(state: State, trial: Trial) -> Verdict | None:
    if not (state.variant.additions and state.settings.skip_tried):
        return None
    return next((earlier.verdict for earlier in state.trials if earlier.diff == trial.diff), None)


def _judge(state: State, session: Session, trial: Trial) -> Verdict:
    validator, changes = session.validator, session.changes(trial)
    is_new = trial.origin != "patterns" or state.patches  # The search has judged its own candidates, each alone.
    if is_new and state.confirms_later and not is_all_java(changes):
        return validator.judge_targets(changes)
    if is_new and is_all_java(changes):
        verdict = validator.judge(changes, covering_only=not validator.has_short_suite)
        if verdict.outcome != "plausible" or verdict.confirmed:
            return verdict
    if state.confirms_later:
        return Verdict(outcome="plausible", mended=validator.targets)
    is_found_in_time = trial.origin == "model" or not state.trials
    with session.stop.until(None if is_found_in_time else session.stop.deadline):
        session.stop.check()
        log.info("Confirming with the project's own build on a clean copy")
        own = session.changes_of(trial.edits)
        is_reviewed = state.variant.additions and is_all_java(own) and not trial.updates_tests
        meanwhile = partial(trace_ahead, state, session, trial, state.waiting[1:]) if is_reviewed else None
        return validator.confirm(changes, meanwhile)
