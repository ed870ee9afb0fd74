"""Driving the graph with a run's own checkpoints, as the command line does."""

from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from pracrepair.errors import UsageError, storage_faults
from pracrepair.graph.resuming import last_node
from pracrepair.graph.steps import plain
from pracrepair.graph.stores import checkpointer_for
from pracrepair.graph.workflow import build_graph
from pracrepair.llm.own_model import OwnModel
from pracrepair.runs import Run
from pracrepair.state import RepairOutput, State
from pracrepair.workspace.keeping import KeptWorkspace

Approver = Callable[[Mapping[str, Any]], object]
"""A function that is shown a pause, and returns what the `approve` or the `settle` node resumes with."""


def drive(
    run: Run,
    approver: Approver,
    changed_settings: Mapping[str, object] | None = None,
    model: "OwnModel | None" = None,
    kept: KeptWorkspace | None = None,
) -> State:
    """Take a saved run from its last checkpoint, if it has one, to its end. `kept` may have its workspace ready."""
    config: RunnableConfig = {"configurable": {"thread_id": run.id}}
    with (
        storage_faults(),
        run.locked(),
        checkpointer_for(run) as checkpointer,
        closing(build_graph(checkpointer, model=model)) as graph,
    ):
        graph.sessions.kept = kept or graph.sessions.kept
        if not graph.get_state(config).values:
            stored = run.load()
            graph.update_state(config, plain(stored, State.model_fields), as_node=last_node(stored, ()))
        graph.change_settings(config, changed_settings or {})
        command: Command[str] | None = None
        # With the default durability, kill -9 can lose a step that had finished.
        while pauses := graph.invoke(command, config, durability="sync").get("__interrupt__"):
            command = Command(resume=approver(pauses[0].value))
        return State.model_validate(graph.get_state(config).values)


def resume(run: str, options: Mapping[str, object] | None = None, *, model: "OwnModel | None" = None) -> dict[str, Any]:
    """Goes on with a stored run, as `pracrepair resume` does.

    `options` changes settings, and `model` is as for `build_graph`.
    """

    def refuse(_: Mapping[str, Any]) -> None:
        raise UsageError(f"Run {run} waits for approval. Use `pracrepair resume`, or give the option pause=False.")

    return plain(drive(Run.named(run), refuse, options, model), RepairOutput.model_fields)
