"""Examine a plausible patch, with no model."""

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update


def review(state: State, session: Session) -> Update:
    return {"trials": state.with_last_trial(exhibits=session.keep_exhibits(state.trials[-1], state.targets[0]))}
