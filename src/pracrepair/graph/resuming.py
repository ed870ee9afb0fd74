"""Finding the state from which a stopped run goes on, and the node that it comes after."""

from collections.abc import Iterable

from langgraph.types import StateSnapshot

from pracrepair.runs import Run
from pracrepair.state import State


def before_the_limit(state: State, history: Iterable[StateSnapshot]) -> State:
    """The state that the node was given which a limit stopped. Its prompts find their stored replies again."""
    if state.resume_point:
        return State.model_validate_json(Run(state.run).kept(state.resume_point))
    # Earlier releases kept no resume point. After the stopped node only `finish` has run.
    step = state.step - (1 if state.status == "unfinished" else 2)
    if snapshot := _at_step(history, step):
        return State.model_validate(snapshot.values)
    undone = ("status", "reason", "limit", "diff", "explanation", "checked", "doubts")
    return state.model_copy(update={"step": step} | {name: State.model_fields[name].get_default() for name in undone})


def last_node(state: State, history: Iterable[StateSnapshot]) -> str:
    """The node that made this state. Earlier releases did not note it, and may have kept no history that we can see."""
    if state.last_node:
        return state.last_node
    if snapshot := _at_step(history, state.step - 1):
        return snapshot.tasks[0].name
    if state.status != "unfinished":
        return "finish"
    if state.waiting:
        return "patch"
    if state.question:
        return "ask"
    if state.trials and (state.trials[-1].attempt, state.trials[-1].round) == (state.attempt, state.round):
        return "validate"
    return "locate" if state.step > 1 else "start"


def _at_step(history: Iterable[StateSnapshot], step: int) -> StateSnapshot | None:
    return next((snapshot for snapshot in history if snapshot.values.get("step") == step and snapshot.tasks), None)
