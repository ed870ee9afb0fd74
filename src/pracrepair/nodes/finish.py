"""State the result."""

from pracrepair.nodes.session import Session
from pracrepair.source.diffs import readable_diff
from pracrepair.state import State, Update


def finish(state: State, session: Session) -> Update:
    best = state.best
    if not best:
        reason = state.reason or f"none of the {len(state.trials)} patches passes the tests"
        return {"status": "unrepaired", "reason": reason}
    session.store_patch(best)  # Again, since a fork of this run may have stored another.
    return {
        "status": "plausible",
        "diff": readable_diff(session.workspace.project.sources, session.changes(best), session.diff_prefix),
        "explanation": best.explanation,
        "hypothesis": best.hypothesis,
        "checked": [
            "The targets pass and no test that passed before fails, in the project's own build.",
            *best.checked,
        ],
        "doubts": [*best.doubts, *([f"The run ended early: {state.reason}."] if state.reason else [])],
    }
