"""Find a plausible patch's witnesses and doubts, with no model."""

import contextlib
from collections.abc import Sequence

from pracrepair.errors import PracRepairError
from pracrepair.nodes.decided import judge_by_answers
from pracrepair.nodes.session import Session
from pracrepair.report.exhibits import exhibits
from pracrepair.source.patching import is_all_java
from pracrepair.state import State, Trial, Update
from pracrepair.system.stopping import Stopped
from pracrepair.testing.trace_diff import describe_trace_diff
from pracrepair.verdict import review as verdict


def review(state: State, session: Session) -> Update:
    trial = state.trials[-1]
    found: dict[str, object] = {"exhibits": session.keep_exhibits(trial, state.targets[0])}
    changes = session.changes_of(trial.edits)
    if not trial.hypothesis and is_all_java(changes):
        found["trace_diff"] = describe_trace_diff(session.open_workspace().tracer, state.targets[0], changes)
    if state.settings.trust and is_all_java(changes):
        rivals = _rivals(state, session, state.waiting, state.trials[:-1])
        seen = _reviewed(state, session, trial, rivals)
        found |= {
            "checked": seen.checked,
            "doubts": tuple(dict.fromkeys((*trial.doubts, *seen.doubts))),
            "contrasts": seen.contrasts,
            "dispute": seen.dispute,
            "rival": rivals[seen.rival].diff if seen.dispute else "",
        }
    update: Update = {"trials": state.with_last_trial(**found)}
    if state.decided and not state.settings.uses_model:
        update |= judge_by_answers(state.model_copy(update=update), session)
    return update


def prepare_review(state: State, session: Session, trial: Trial, waiting: Sequence[Trial]) -> None:
    """Gather what the review will ask for, while the build confirms the patch."""
    with contextlib.suppress(PracRepairError, Stopped):  # The review meets the same fault, if it comes to one.
        if state.settings.trust:
            _reviewed(state, session, trial, _rivals(state, session, waiting, state.trials))
        exhibits(session.open_workspace().tracer, state.targets[0], session.changes_of(trial.edits))


def _rivals(state: State, session: Session, waiting: Sequence[Trial], earlier: Sequence[Trial]) -> list[Trial]:
    """The other passing patches that a judge could be asked about: the model, or with `pause` a person."""
    if state.settings.uses_model:
        return [trial for trial in earlier if trial.plausible and trial.contrasts and not trial.further_failures]
    if state.decided or not state.settings.pause:
        return []
    service, found = session.open_workspace().service, (trial for trial in waiting if trial.origin == "patterns")
    return [t for t in found if not verdict.shortcuts_of(service, state.targets, session.changes_of(t.edits))]


def _reviewed(state: State, session: Session, trial: Trial, rivals: Sequence[Trial]) -> verdict.Review:
    prober = session.investigate().prober_for(state.targets)
    others = [session.changes_of(rival.edits) for rival in rivals]
    return verdict.review(prober, session.changes_of(trial.edits), state.settings.witness_time, others)
