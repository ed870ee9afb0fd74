"""The compiled graph: LangGraph's own, which also owns its sessions and lets a run's settings be changed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, var_child_runnable_config
from langgraph.graph.state import CompiledStateGraph

from pracrepair.errors import UsageError
from pracrepair.graph.resuming import before_the_limit, last_node
from pracrepair.graph.sessions import INVOCATION, Sessions
from pracrepair.graph.steps import plain
from pracrepair.nodes.limits import can_go_on
from pracrepair.runs import Run
from pracrepair.settings import override
from pracrepair.state import State

_NO_STEP_LIMIT = 1_000_000


class RepairGraph(CompiledStateGraph[State, None, Any, Any]):
    """Every way to run a graph, such as `invoke`, `batch` or Studio's, goes through `stream` or `astream`."""

    def __init__(self, *, sessions: Sessions | None = None, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.sessions = sessions or Sessions()

    @classmethod
    def owning(cls, sessions: Sessions, compiled: CompiledStateGraph[State, None, Any, Any]) -> "RepairGraph":
        graph = cls.__new__(cls)
        vars(graph).update(vars(compiled), sessions=sessions)
        return graph

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        invocation = self.sessions.begin()
        try:
            yield from super().stream(input, self._for_invocation(config, invocation), **options)
        finally:
            self.sessions.end(invocation)

    async def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        invocation = self.sessions.begin()
        try:
            chunks = super().astream(input, self._for_invocation(config, invocation), **options)
            async with aclosing(cast("AsyncGenerator[Any, None]", chunks)):
                async for chunk in chunks:
                    yield chunk
        finally:
            # A thread of its own: the loop's pool may be full of nodes, and a second cancel must not call this off.
            thread = ThreadPoolExecutor(1)
            ending = thread.submit(self.sessions.end, invocation)
            thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(ending))

    def close(self) -> None:
        """End the JVMs that the last run left warm. The graph can still be used."""
        self.sessions.close()

    def change_settings(self, config: RunnableConfig, changed: Mapping[str, object]) -> None:
        """Change the settings of a thread's run, for the next `invoke(None, config)`.

        A higher limit reopens a run that a limit has ended.
        """
        values = self.get_state(config).values
        if not values.get("run"):
            raise UsageError("This thread has no run yet. Give the settings as `options` in its input.")
        state = State.model_validate(values)
        settings = override(state.settings, changed)
        if can_go_on(state, settings):
            spent = {"seconds": state.seconds, "usage": state.usage}
            state = before_the_limit(state, self.get_state_history(config)).model_copy(update=spent)
        elif settings == state.settings or state.status != "unfinished":
            return
        after = last_node(state, self.get_state_history(config))
        state = state.model_copy(update={"settings": settings, "last_node": after})
        self.update_state(config, plain(state, State.model_fields), as_node=after)
        Run(state.run).save(state)

    def _for_invocation(self, config: RunnableConfig | None, invocation: str) -> RunnableConfig:
        config = config or {}
        configurable = {**config.get("configurable", {}), INVOCATION: invocation}
        return config | {"configurable": configurable, "recursion_limit": self._step_limit(config)}

    def _step_limit(self, config: RunnableConfig) -> int:
        """A limit that was set for this graph. LangChain's default and a caller's own are not meant for its steps."""
        inherited = (var_child_runnable_config.get() or {}).get("recursion_limit")
        for limit in (config.get("recursion_limit"), (self.config or {}).get("recursion_limit")):
            if limit is not None and limit not in (DEFAULT_RECURSION_LIMIT, inherited):
                return limit
        return _NO_STEP_LIMIT
