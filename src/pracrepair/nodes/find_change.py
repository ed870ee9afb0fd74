"""Find the change that broke the targets. With no model, small edits within it come first, and then its undoing."""

import logging
from functools import partial
from pathlib import Path

from pracrepair.diagnosis.history.log import has_edited_resources
from pracrepair.diagnosis.history.search import SECONDS
from pracrepair.nodes.background import Task
from pracrepair.nodes.search_patterns import slips_in
from pracrepair.nodes.session import Session
from pracrepair.state import State, Trial, Update
from pracrepair.system.stopping import TimeUp
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.values.records import Blame, BreakingChange

log = logging.getLogger(__name__)

SECONDS_WITH_A_MODEL = 15
_SUSPECTS_SHOWN = 3


def find_change(state: State, session: Session) -> Update:
    if not state.settings.uses_model:
        return _with_no_model(state, session)
    # A model that does not know of a deliberate change to the code at fault would undo it.
    is_recent = any(suspect.changed_recently for suspect in state.suspects[:_SUSPECTS_SHOWN])
    if state.settings.update_tests or is_recent or has_edited_resources(Path(state.project)):
        return _noted(session.investigate().breaking_change(SECONDS_WITH_A_MODEL))
    session.investigate().prepare_validator()
    session.background.start(Task.HISTORY, partial(session.investigate().breaking_change, SECONDS_WITH_A_MODEL))
    return {"awaits_change": True}


def change_found_meanwhile(state: State, session: Session, *, wait: bool) -> Update:
    """The result of a search that runs beside the model's requests, once it has one."""
    if not state.awaits_change or not (wait or session.background.has_ended(Task.HISTORY)):
        return {}
    try:
        blame = session.background.take(
            Task.HISTORY, lambda: session.investigate().breaking_change(SECONDS_WITH_A_MODEL)
        )
    except TimeUp:
        blame = Blame(reason="The time was up before the history had been searched.")
    return _noted(blame) | {"awaits_change": False}


def _noted(blame: Blame) -> Update:
    if not blame.change:
        log.debug("No breaking change is known. %s", blame.reason)
        return {"broken_by_reason": blame.reason}
    log.info("Broken by %s, in %s", blame.change.title, ", ".join(blame.change.paths))
    return {"change": blame.change}


def _with_no_model(state: State, session: Session) -> Update:
    update = _noted(blame := session.investigate().breaking_change(SECONDS))
    if not (change := blame.change):
        return update
    if change.undoing:
        waiting = [*slips_in(change, state, session), _undoing(change, session)]
        return {"change": change, "waiting": waiting, "search_goes_on": True}
    if change.lies_in == "build":
        reason = (
            f"the cause is in {', '.join(change.paths)}, and a patch changes no build file; a model may adapt the code"
        )
        return {"change": change, "reason": reason}
    return {"change": change}


def _undoing(change: BreakingChange, session: Session) -> Trial:
    which = "the" if not change.whole_diff else "only those"
    return Trial(
        origin="history",
        explanation=f"From the history, with no model. It undoes {which} lines of {change.title} that broke the tests.",
        edits=change.undoing,
        diff=session.diff_of(change.undoing),
        doubts=(Doubt(kind=DoubtKind.UNDOES_WORK, subject=change.title),),
    )
