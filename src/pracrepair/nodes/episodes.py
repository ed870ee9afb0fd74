"""Summing up the work on one cause."""

from pracrepair.nodes.limits import has_no_money_left
from pracrepair.nodes.session import Session
from pracrepair.report.diagnosis import failure_line, traced
from pracrepair.state import Episode, State
from pracrepair.values.records import Cause


def episode_of(state: State, session: Session) -> Episode:
    if remote := next((cause for cause in state.in_environment if list(cause.tests) == state.targets), None):
        return Episode(cause=remote, failures=state.failures, reason=state.reason)
    patch = state.offered
    cause = Cause(
        tests=tuple(state.targets),
        status="mended" if patch else "unmended",
        explanation=patch.explanation if patch else f"No patch: {ending_of(state).rstrip('.')}.",
        failure=failure_line(state.failures),
        reproduction=state.reproduction,
        change=state.change,
        broken_by_reason=state.broken_by_reason,
    )
    is_unsure = not patch or not state.settings.uses_model
    if is_unsure and state.targets and state.variant.additions and not has_no_money_left(state):
        with session.stop.until(session.deadline):
            cause = traced(session.investigate(), cause, state.suspects) if session.has_time else cause
    tests_file = session.run.tests_diff_file
    return Episode(
        cause=cause,
        patch=patch,
        failures=state.failures,
        suspects=state.suspects,
        findings=state.findings,
        trials=state.trials,
        further_tests=state.further_tests,
        tests_diff=state.tests_diff,
        tests_file=session.run.keep(tests_file.read_bytes()) if state.tests_diff and tests_file.is_file() else "",
        reason=state.reason,
        limit=state.limit,
        resume_point=state.resume_point,
    )


def cause_of_groundwork(state: State, *, is_offered: bool) -> Cause:
    """The code did not compile."""
    if not is_offered:
        return Cause(tests=(), status="unmended", failure=state.first_errors)
    explanation = " ".join(trial.explanation for trial in state.groundwork if trial.diff)
    return Cause(tests=(), status="mended", failure=state.first_errors, explanation=explanation)


def ending_of(state: State) -> str:
    if not state.reason and state.withholds_guesses and (state.best or state.groundwork):
        return "the patch that passes the tests has low confidence, which --min-confidence high withholds"
    return state.reason or f"none of the {len(state.trials)} patches passes the tests"
