"""Judge the next patch: in the warm JVM first, and by the project's own build if it passes there."""

import logging
from collections.abc import Sequence
from functools import partial

from pracrepair.nodes.background import Task
from pracrepair.nodes.prepare import few
from pracrepair.nodes.review import prepare_review
from pracrepair.nodes.session import Session
from pracrepair.source.patching import is_all_java
from pracrepair.state import State, Trial, Update
from pracrepair.values.records import Verdict

log = logging.getLogger(__name__)

FAILURES_KEPT = 5


def validate(state: State, session: Session) -> Update:
    trial, *waiting = state.waiting
    verdict = trial.verdict or _earlier_verdict(state, trial) or _judge(state, session, trial)
    return _recorded(state, session, state.trials, trial, verdict) | {"waiting": waiting}


def await_build(state: State, session: Session) -> Update:
    """Take the verdict of the build that ran while the model reviewed its patch."""
    *earlier, trial = state.trials
    verdict = session.background.take(
        Task.CONFIRMATION, partial(session.prepare_validator().confirm, session.changes(trial))
    )
    if verdict.outcome != "plausible":
        trial = trial.model_copy(update={"objection": ""})
    return _recorded(state, session, earlier, trial, verdict)


def _recorded(state: State, session: Session, earlier: Sequence[Trial], trial: Trial, verdict: Verdict) -> Update:
    failures = tuple(failure.model_copy(update={"stack": ""}) for failure in verdict.failures[:FAILURES_KEPT])
    first_line = verdict.diagnostics.strip().partition("\n")[0][:200]
    if verdict.outcome != "plausible":
        log.info("Verdict: %s%s", verdict.outcome, f" ({first_line})" if first_line else "")
    elif verdict.confirmed:
        log.debug("Verdict: plausible")
    elif state.confirms_later:
        log.debug("Verdict: plausible (until the build confirms all patches)")
    judged = trial.model_copy(update={"verdict": verdict.model_copy(update={"failures": failures})})
    update: Update = {"trials": [*earlier, judged]}
    if best := state.model_copy(update=update).best:
        session.store_patch(best)
    if verdict.confirmed:
        update["other_failures"] = other_failures(state, session)
    if verdict.confirmed and not judged.plausible and session.investigate().can_measure_more():
        session.investigate().measure_more()  # So that the next patch meets more tests before it costs a build.
    return update


def other_failures(state: State, session: Session) -> list[list[str]]:
    """A run that began from a few classes learns of other failing tests only from the confirming build."""
    groups = (state.targets, *state.other_failures, *(e.cause.tests for e in (*state.episodes, *state.reopened)))
    listed = {test for group in groups for test in group}
    failing = {failure.id for failure in session.open_workspace().service.results.known().failures}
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
    validator, changes = session.prepare_validator(), session.changes(trial)
    is_new = trial.origin != "patterns" or state.patches  # The search has judged its own candidates, each alone.
    if is_new and state.confirms_later and not is_all_java(changes):
        return validator.judge_targets(changes)
    passes_warm = bool(is_new) and is_all_java(changes)
    if passes_warm:
        verdict = validator.judge(changes, covering_only=not validator.has_short_suite())
        if verdict.outcome != "plausible" or verdict.confirmed:
            return verdict
    unconfirmed = Verdict(outcome="plausible", mended=validator.targets)
    if state.confirms_later:
        return unconfirmed
    is_found_in_time = trial.origin == "model" or not state.trials
    with session.stop.until(None if is_found_in_time else session.stop.deadline):
        session.stop.check()
        if passes_warm and trial.origin == "model":
            log.info("This patch passes the targets, and is not yet confirmed:\n%s", trial.diff.rstrip())
        log.info("Confirming with the project's own build on a clean copy")
        is_reviewed = (
            state.variant.additions and is_all_java(session.changes_of(trial.edits)) and not trial.updates_tests
        )
        if (
            is_reviewed
            and passes_warm
            and trial.origin == "model"
            and state.settings.further_tests
            and not state.settings.pause
        ):
            session.background.start(Task.CONFIRMATION, partial(validator.confirm, changes, lambda: None))
            return unconfirmed
        meanwhile = partial(prepare_review, state, session, trial, state.waiting[1:]) if is_reviewed else None
        return validator.confirm(changes, meanwhile)
