"""Rank the methods that may hold the fault, unless the user has said where it is."""

import logging

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update

log = logging.getLogger(__name__)

KEPT = 20
LINES_KEPT = 10


def locate(state: State, session: Session) -> Update:
    if state.located:
        return {}
    suspects = session.investigation.suspects[:KEPT]
    named = (f"{suspect.owner.rpartition('.')[2]}#{suspect.name}" for suspect in suspects[:3])
    log.info("Suspects: %s", ", ".join(named) or "none, as the targets run no production code")
    return {"suspects": [suspect.model_copy(update={"lines": suspect.lines[:LINES_KEPT]}) for suspect in suspects]}
