"""Look for reasons to distrust a plausible patch, with no model."""

from pracrepair import trust
from pracrepair.nodes.session import Session
from pracrepair.state import State, Update


def review(state: State, session: Session) -> Update:
    workspace, investigation = session.workspace, session.investigation
    trial = state.trials[-1]
    found: dict[str, object] = {"exhibits": session.keep_exhibits(trial, state.targets[0])}
    if state.settings.trust:
        changes = session.changes(trial)
        verdict = trust.review(
            workspace.project, investigation.validator, workspace.tracer, investigation.coverage, state.targets, changes
        )
        found |= {"checked": verdict.remarks, "doubts": verdict.doubts}
    return {"trials": state.with_last_trial(**found)}
