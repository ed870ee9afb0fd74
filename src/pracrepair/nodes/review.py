"""Look for reasons to distrust a plausible patch, with no model."""

import contextlib

from pracrepair import trust
from pracrepair.errors import PracRepairError
from pracrepair.nodes.session import Session
from pracrepair.records import Changes
from pracrepair.report.exhibits import exhibits
from pracrepair.source.patching import is_all_java
from pracrepair.state import State, Update
from pracrepair.stopping import Stopped
from pracrepair.trust.verdict import compare_traces


def review(state: State, session: Session) -> Update:
    workspace, investigation = session.workspace, session.investigation
    trial = state.trials[-1]
    found: dict[str, object] = {"exhibits": session.keep_exhibits(trial, state.targets[0])}
    changes = session.changes_of(trial.edits)
    if state.settings.trust and is_all_java(changes):
        verdict = trust.review(
            workspace.project, investigation.validator, workspace.tracer, investigation.coverage, state.targets, changes
        )
        found |= {"checked": verdict.remarks, "doubts": tuple(dict.fromkeys((*trial.doubts, *verdict.doubts)))}
    return {"trials": state.with_last_trial(**found)}


def trace_ahead(state: State, session: Session, changes: Changes) -> None:
    """Record the traces that the review will ask for, while the build confirms the patch."""
    workspace, coverage = session.workspace, session.investigation.coverage
    with contextlib.suppress(PracRepairError, Stopped):  # The review meets the same fault, if it comes to one.
        exhibits(workspace.tracer, state.targets[0], changes)
        if state.settings.trust:
            compare_traces(workspace.project, workspace.tracer, coverage, state.targets, changes)
