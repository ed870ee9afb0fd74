"""Rank the methods that may hold the fault, unless the user has said where it is."""

import logging

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update
from pracrepair.tools.failing_path import failing_path
from pracrepair.tools.runs import Runs
from pracrepair.values.records import Suspect

log = logging.getLogger(__name__)

KEPT = 20
LINES_KEPT = 10
_SLOWEST_TRACED = 5
"""The seconds of the slowest test whose trace the first request waits for."""


def locate(state: State, session: Session) -> Update:
    suspects = state.suspects if state.located else _ranked(session)
    session.open_workspace().project.servers.require_allowed()  # Measuring may have shown that more tests use one.
    update: Update = {} if state.located else {"suspects": suspects}
    if state.settings.uses_model and state.variant.additions:
        update["failing_path"] = _traced(state, session, suspects)
    return update


def _ranked(session: Session) -> list[Suspect]:
    suspects = session.investigate().rank_suspects()[:KEPT]
    named = (f"{suspect.owner.rpartition('.')[2]}#{suspect.name}" for suspect in suspects[:3])
    log.debug("Suspects: %s", ", ".join(named) or "none, as the targets run no production code")
    return [suspect.model_copy(update={"lines": suspect.lines[:LINES_KEPT]}) for suspect in suspects]


def _traced(state: State, session: Session, suspects: list[Suspect]) -> str:
    for failure in state.failures[:1]:
        is_endless = failure.status == "timeout" or failure.exception.endswith("StackOverflowError")
        if is_endless or failure.seconds > _SLOWEST_TRACED:
            return ""
    return failing_path(Runs(session.open_workspace().tracer, state.targets), suspects)
