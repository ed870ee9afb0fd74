"""Runs that a limit of time, tokens or money has ended, and that a higher limit lets go on."""

import re

from pracrepair.runs import Run
from pracrepair.settings import Settings
from pracrepair.state import State, Update

SEARCH_SECONDS = 300
"""For fix patterns, if `max_time` is not set."""

NO_EDIT_TRIED = "before any edit was tried"

_LIMITS = ("max_time", "max_tokens", "max_cost")
_REASONS = {
    "max_time": r"the time limit of|the time was up",
    "max_tokens": r"the next request would pass the limit of",
    "max_cost": r"the next request would pass the cost limit",
}


def cut_short(state: State, run: Run, reason: str) -> Update:
    """The update of a node that a limit has stopped. `state` is the one that it was given, and is kept for a resume."""
    return {"reason": reason, "resume_point": run.keep(state.model_dump_json().encode("utf-8", "replace"))}


def time_is_up(state: State) -> str:
    if state.trials or state.waiting or state.episodes:
        return f"the time limit of {state.settings.max_time:g} s is reached"
    return f"the time was up {NO_EDIT_TRIED}; raise --max-time, which counts the build too"


def spent_limit(state: State) -> str | None:
    """The name of the setting that ended the run, if one did."""
    for name, pattern in _REASONS.items():
        if re.match(pattern, state.reason):
            return name
    # Earlier releases told a search that ran out of time from one that ran out of edits only by its length.
    if not state.last_node and re.match(r"none of \d+ edits from fix patterns", state.reason):
        return "max_time" if state.seconds >= (state.settings.max_time or SEARCH_SECONDS) / 2 else None
    return None


def has_no_money_left(state: State) -> bool:
    return spent_limit(state) in ("max_tokens", "max_cost")


def can_go_on(state: State, settings: Settings) -> bool:
    """Whether a limit ended the run, and `settings` allow more than it had."""
    if not spent_limit(state):
        return False
    return any((getattr(settings, name) or 0) > (getattr(state.settings, name) or 0) for name in _LIMITS)
