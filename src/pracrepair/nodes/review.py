"""Look for what speaks for and against a plausible patch, with no model."""

import contextlib
from collections.abc import Sequence

from pracrepair import trust
from pracrepair.errors import PracRepairError
from pracrepair.nodes.decided import held_to_decisions
from pracrepair.nodes.session import Session
from pracrepair.patterns.costs import COSTS
from pracrepair.report.exhibits import exhibits
from pracrepair.source.patching import is_all_java
from pracrepair.state import State, Trial, Update
from pracrepair.stopping import Stopped
from pracrepair.trust.examination import Examination, examine, undisputed
from pracrepair.trust.verdict import compare_traces


def review(state: State, session: Session) -> Update:
    trial = state.trials[-1]
    found: dict[str, object] = {"exhibits": session.keep_exhibits(trial, state.targets[0])}
    if state.settings.trust and is_all_java(session.changes_of(trial.edits)):
        found |= _judged(state, session, trial)
    update: Update = {"trials": state.with_last_trial(**found)}
    if state.decided and not state.settings.uses_model:
        update |= held_to_decisions(state.model_copy(update=update), session)
    return update


def trace_ahead(state: State, session: Session, trial: Trial, waiting: Sequence[Trial]) -> None:
    """Gather what the review will ask for, while the build confirms the patch."""
    workspace, coverage = session.workspace, session.investigation.coverage
    changes = session.changes_of(trial.edits)
    with contextlib.suppress(PracRepairError, Stopped):  # The review meets the same fault, if it comes to one.
        _examined(state, session, trial, _rivals(state, session, waiting, state.trials))
        exhibits(workspace.tracer, state.targets[0], changes)
        if state.settings.trust:
            compare_traces(workspace.project, workspace.tracer, coverage, state.targets, changes)


def _judged(state: State, session: Session, trial: Trial) -> dict[str, object]:
    workspace, investigation = session.workspace, session.investigation
    changes = session.changes_of(trial.edits)
    verdict = trust.review(
        workspace.project, investigation.validator, workspace.tracer, investigation.coverage, state.targets, changes
    )
    rivals = _rivals(state, session, state.waiting, state.trials[:-1])
    seen = _examined(state, session, trial, rivals)
    is_refuted = bool(rivals and rivals[seen.rival].further_failures)
    doubts = undisputed(seen.doubts) if is_refuted else seen.doubts
    return {
        "checked": tuple(filter(None, (seen.summary, *verdict.remarks))),
        "doubts": tuple(dict.fromkeys((*trial.doubts, *doubts, *verdict.doubts))),
        "grounds": (seen.grounds,) if seen.grounds and trial.cost < COSTS.convincing else (),
        "contrasts": seen.contrasts,
        "dispute": seen.dispute,
        "rival": rivals[seen.rival].diff if seen.dispute else "",
    }


def _rivals(state: State, session: Session, waiting: Sequence[Trial], earlier: Sequence[Trial]) -> list[Trial]:
    """Other patches that pass. One of the search's is no rival if it draws a doubt, or once a person has decided."""
    if state.settings.uses_model:
        return [trial for trial in earlier if trial.plausible and trial.contrasts]
    if state.decided or not session.prober:
        return []
    found = (trial for trial in waiting if trial.origin == "patterns")
    return [trial for trial in found if not session.investigation.draws_a_doubt(session.changes_of(trial.edits))]


def _examined(state: State, session: Session, trial: Trial, rivals: Sequence[Trial]) -> Examination:
    if not (prober := session.prober):
        return Examination()
    others = [session.changes_of(rival.edits) for rival in rivals]
    return examine(prober, session.changes_of(trial.edits), others, state.settings.witness_time)
