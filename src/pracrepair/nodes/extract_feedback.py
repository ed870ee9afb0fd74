"""Learn from a patch that fell short: add how it changed the run, and open the next round."""

from pracrepair.nodes.session import Session
from pracrepair.source.patching import is_all_java
from pracrepair.source.syntax import Method
from pracrepair.state import State, Update
from pracrepair.testing.trace_diff import describe_trace_diff


def extract_feedback(state: State, session: Session) -> Update:
    trial = state.trials[-1]
    assert trial.verdict
    trace_diff, exhibits = "", trial.exhibits
    can_be_traced = is_all_java(session.changes(trial))
    if state.variant.trace_diff and can_be_traced and trial.verdict.failures and trial.verdict.outcome != "compilation":
        named = [code.declaration for code in session.briefing().code] if state.located else []
        methods = [method for method in named if isinstance(method, Method)]
        test = trial.verdict.failures[0].id
        trace_diff = describe_trace_diff(session.open_workspace().tracer, test, session.changes(trial), methods)
        if trial.verdict.failures[0].status != "timeout":  # The report is not worth waiting out the hang once more.
            exhibits = session.keep_exhibits(trial, test)
    return {"trials": state.with_last_trial(trace_diff=trace_diff, exhibits=exhibits), "round": state.round + 1}
