"""However the graph is called and however a call ends, its processes end with it and its run is released."""

import asyncio
import errno
import threading

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from pracrepair import build_graph
from pracrepair.errors import EnvironmentFault
from pracrepair.llm.messages import Prompt
from pracrepair.runs import Run
from pracrepair.state import State
from pracrepair.values.decisions import Patch
from tests.support.command import pracrepair
from tests.support.endpoint import STALL, Endpoint
from tests.support.processes import ends

THREAD = {"configurable": {"thread_id": "one"}}


def listed_status(run):
    return next(row["status"] for row in pracrepair("runs", "--json").json["runs"] if row["run"] == run)


def in_a_tool(graph, given):
    @tool
    def repair() -> dict:
        """Repair the project."""
        return graph.invoke(given)

    return repair.invoke({})


def in_a_graph_with_a_limit_of_its_own(graph, given):
    outer = StateGraph(State).add_node("repair", graph).add_edge(START, "repair").compile()
    return outer.invoke(given, {"recursion_limit": 5})


@pytest.mark.parametrize(
    "call",
    [
        in_a_tool,
        in_a_graph_with_a_limit_of_its_own,
        lambda graph, given: graph.batch([given, given])[1],
        lambda graph, given: asyncio.run(graph.abatch([given]))[0],
        lambda graph, given: (RunnableLambda(dict) | graph).invoke(given),
        lambda graph, given: graph.with_config(tags=["copy"]).with_retry().invoke(given),
    ],
)
def test_ten_questions_meet_no_limit_of_steps_that_was_meant_for_the_caller(stand_ins, call):
    assert call(build_graph(), stand_ins.given)["reason"] == "the stand-in has no patch"


def test_a_limit_of_steps_for_this_graph_holds_and_leaves_no_process(stand_ins):
    for graph, config in ((build_graph(), {"recursion_limit": 5}), (build_graph().with_config(recursion_limit=5), {})):
        with pytest.raises(GraphRecursionError):
            graph.invoke(stand_ins.given, config)
    assert ends(*stand_ins.processes, seconds=5)


@pytest.mark.parametrize(
    ("options", "breakpoint", "going_on"), [({"pause": True}, None, Command(resume="yes")), ({}, ["patch"], None)]
)
def test_a_pause_or_a_breakpoint_ends_the_processes_and_the_run_goes_on_later(stand_ins, options, breakpoint, going_on):
    graph = build_graph(InMemorySaver())
    run = graph.invoke(stand_ins.given | {"options": options}, THREAD, interrupt_before=breakpoint)["run"]
    assert ends(*stand_ins.processes, seconds=5)
    assert listed_status(run) == "unfinished"
    assert graph.invoke(going_on, THREAD)["status"] == "unrepaired"


def test_a_stream_that_nobody_reads_on_ends_its_processes(stand_ins):
    for update in build_graph().stream(stand_ins.given):
        if "ask" in update:
            break
    assert ends(*stand_ins.processes, seconds=5)


def cancel_when(graph, given, ready):
    async def cancel():
        task = asyncio.create_task(graph.ainvoke(given, THREAD))
        while not ready():
            assert not task.done(), task.result()
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    loop = asyncio.new_event_loop()  # `asyncio.run` would wait for the node's thread.
    loop.run_until_complete(cancel())
    loop.close()
    return graph.get_state(THREAD).values["run"]


def test_a_cancel_does_not_wait_for_the_model(stand_ins):
    ended = threading.Event()

    def patch(state, session):
        try:
            session.model.decide(Prompt("patch", 0, "Mend it.", "Now."), Patch)
        finally:
            ended.set()

    stand_ins.replace("patch", patch)
    with Endpoint([STALL]) as server:
        given = stand_ins.given | {"options": {"base_url": server.url}}
        run = cancel_when(build_graph(InMemorySaver()), given, lambda: server.requests)
        assert ended.wait(5)
        assert ends(*stand_ins.processes, seconds=5)
        assert listed_status(run) == "unfinished"


def test_a_cancel_ends_the_processes_of_a_node_that_takes_no_notice_and_its_late_result_is_dropped(stand_ins):
    threads, released = [], threading.Event()

    def patch(state, session):
        threads.append(threading.current_thread())
        released.wait(60)
        return {"reason": "too late"}

    stand_ins.replace("patch", patch)
    run = cancel_when(build_graph(InMemorySaver()), stand_ins.given, lambda: threads)
    gone = ends(*stand_ins.processes, seconds=5)
    released.set()
    threads[0].join(30)
    assert (gone, Run(run).load().reason) == (True, "")


@pytest.mark.parametrize(("number", "advice"), [(errno.ENOSPC, "Free some space"), (errno.EACCES, "permissions")])
def test_a_disk_that_refuses_is_an_environment_fault_and_the_run_goes_on(stand_ins, number, advice):
    faults = [OSError(number, "refused")]

    def patch(state, session):
        if faults:
            raise faults.pop()
        return {}

    stand_ins.replace("patch", patch)
    graph = build_graph(InMemorySaver())
    with pytest.raises(EnvironmentFault, match=advice):
        graph.invoke(stand_ins.given, THREAD)
    assert graph.invoke(None, THREAD)["status"] == "unrepaired"
