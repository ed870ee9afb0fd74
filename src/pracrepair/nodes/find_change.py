"""Find the change that broke the targets. With no model, small edits within it come first, and then its undoing."""

import logging

from pracrepair.doubts import Doubt, DoubtKind
from pracrepair.history.search import SECONDS
from pracrepair.nodes.search_patterns import slips_in
from pracrepair.nodes.session import Session
from pracrepair.records import BreakingChange
from pracrepair.state import State, Trial, Update

log = logging.getLogger(__name__)

SECONDS_WITH_A_MODEL = 15
"""A model can do without the change, and its first request waits for this."""


def find_change(state: State, session: Session) -> Update:
    uses_model = state.settings.uses_model
    change, reason = session.investigation.breaking_change(SECONDS_WITH_A_MODEL if uses_model else SECONDS)
    if not change:
        log.info("No breaking change is known. %s", reason)
        return {"broken_by_reason": reason}
    log.info("Broken by %s, in %s", change.title, ", ".join(change.paths))
    if uses_model:
        return {"change": change}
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
