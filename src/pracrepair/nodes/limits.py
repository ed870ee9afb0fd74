"""Runs that a limit of time, tokens or money has ended, and that a higher limit lets go on."""

from typing import get_args

from pracrepair.runs import Run
from pracrepair.settings import Limit, Settings
from pracrepair.state import State, Update


def cut_short(state: State, run: Run, limit: Limit = "max_time", reason: str = "") -> Update:
    """The update of a node that a limit has stopped. `state` is the one that it was given, and is kept for a resume."""
    resume_point = run.keep(state.model_dump_json().encode("utf-8", "replace"))
    return {"limit": limit, "reason": reason or _time_is_up(state), "resume_point": resume_point}


def _time_is_up(state: State) -> str:
    if state.has_tried_an_edit or state.episodes:
        return f"the time limit of {state.settings.max_time:g} s is reached"
    return "the time was up before any edit was tried; raise --max-time, which counts the build too"


def has_no_money_left(state: State) -> bool:
    return state.limit in ("max_tokens", "max_cost")


def can_go_on(state: State, settings: Settings) -> bool:
    """Whether a limit ended the run, and `settings` allow more than it had."""
    is_raised = ((getattr(settings, name) or 0) > (getattr(state.settings, name) or 0) for name in get_args(Limit))
    return state.limit is not None and any(is_raised)
