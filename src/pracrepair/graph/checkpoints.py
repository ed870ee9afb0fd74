"""Driving the graph with a run's own checkpoints, as the command line does."""

from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from pracrepair.graph.steps import plain
from pracrepair.graph.stores import checkpointer_for
from pracrepair.graph.workflow import build_graph
from pracrepair.runs import Run
from pracrepair.settings import override
from pracrepair.state import State

Approver = Callable[[Mapping[str, Any]], object]
"""Is shown a pause, and returns what the `approve` node resumes with."""


def drive(run: Run, approver: Approver, changed_settings: Mapping[str, object] | None = None) -> State:
    """Take a saved run from its last checkpoint, if it has one, to its end."""
    config: RunnableConfig = {"configurable": {"thread_id": run.id}}
    with run.locked(), checkpointer_for(run) as checkpointer:
        graph = build_graph(checkpointer)
        if not graph.get_state(config).values:
            graph.update_state(config, plain(run.load(), State.model_fields), as_node="start")
        state = State.model_validate(graph.get_state(config).values)
        settings = override(state.settings, changed_settings or {})
        command: Command[str] | None = None
        if settings != state.settings:
            command = Command(update={"settings": settings.model_dump(mode="json")})
        # With the default durability, kill -9 can lose a step that had finished.
        while pauses := graph.invoke(command, config, durability="sync").get("__interrupt__"):
            command = Command(resume=approver(pauses[0].value))
        return State.model_validate(graph.get_state(config).values)
