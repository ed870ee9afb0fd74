"""Search for conditions under which a test fails, when it is reported or named and yet passes here."""

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update


def find_conditions(state: State, session: Session) -> Update:
    """Takes one test at a time, so that a stopped run keeps each search that has ended."""
    test, *others = state.unsteady
    investigation = session.investigate()
    investigation.seek_conditions(test, others)
    reproductions = investigation.reproductions
    left = [other for other in others if other not in reproductions.searched and reproductions.can_search]
    return {"unsteady": left, "searched": dict(reproductions.searched)}
