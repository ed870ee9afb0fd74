"""Begin another attempt, which knows nothing of those before it."""

import logging

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update

log = logging.getLogger(__name__)


def restart(state: State, session: Session) -> Update:
    log.info("Attempt %d of %d starts from the original context", state.attempt + 1, state.settings.attempts)
    return {"attempt": state.attempt + 1, "round": 0, "hypothesis": None}
