"""The method in one place: every node, edge and router."""

from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from pracrepair.graph.compiled import RepairGraph
from pracrepair.graph.sessions import Sessions
from pracrepair.graph.steps import first_step, step
from pracrepair.llm.own_model import OwnModel
from pracrepair.nodes.answer import answer
from pracrepair.nodes.approve import approve
from pracrepair.nodes.ask import ask
from pracrepair.nodes.confirm import confirm
from pracrepair.nodes.extract_feedback import extract_feedback
from pracrepair.nodes.find_change import find_change
from pracrepair.nodes.find_conditions import find_conditions
from pracrepair.nodes.finish import finish
from pracrepair.nodes.hypothesize import hypothesize
from pracrepair.nodes.locate import locate
from pracrepair.nodes.mend_build import mend_build
from pracrepair.nodes.next_cause import next_cause
from pracrepair.nodes.patch import patch
from pracrepair.nodes.prepare import prepare
from pracrepair.nodes.reproduce import reproduce
from pracrepair.nodes.restart import restart
from pracrepair.nodes.review import review
from pracrepair.nodes.search_patterns import search_patterns
from pracrepair.nodes.settle import settle
from pracrepair.nodes.validate import await_build, validate
from pracrepair.nodes.write_tests import write_tests
from pracrepair.state import RepairInput, RepairOutput, State


def build_graph(checkpointer: Checkpointer = None, *, model: "OwnModel | None" = None) -> RepairGraph:
    """The compiled workflow. Without `model`, the settings name an OpenAI-compatible endpoint, or none."""
    graph: StateGraph[State, None, Any, Any] = StateGraph(State, input_schema=RepairInput, output_schema=RepairOutput)
    sessions = Sessions()
    graph.add_node("start", first_step(model), input_schema=RepairInput)
    for node in (
        *(reproduce, prepare, mend_build, find_conditions),
        *(locate, find_change, search_patterns),
        *(ask, answer, hypothesize, approve),
        *(patch, validate, extract_feedback, restart),
        *(review, settle, write_tests, await_build, next_cause, confirm, finish),
    ):
        graph.add_node(node.__name__, step(node, model, sessions))

    graph.add_edge(START, "start")
    graph.add_conditional_edges("start", after_start)
    graph.add_conditional_edges("reproduce", after_reproduce)
    graph.add_conditional_edges("mend_build", after_mend_build)
    graph.add_conditional_edges("prepare", after_prepare)
    graph.add_conditional_edges("find_conditions", after_find_conditions)
    graph.add_conditional_edges("locate", after_locate)
    graph.add_conditional_edges("find_change", after_find_change)
    graph.add_conditional_edges("search_patterns", after_proposal)
    graph.add_conditional_edges("ask", after_ask)
    graph.add_conditional_edges("answer", after_answer)
    graph.add_conditional_edges("hypothesize", after_hypothesize)
    graph.add_conditional_edges("approve", after_approve)
    graph.add_conditional_edges("patch", after_proposal)
    graph.add_conditional_edges("validate", after_validate)
    graph.add_conditional_edges("extract_feedback", after_feedback)
    graph.add_conditional_edges("restart", diagnose)
    graph.add_conditional_edges("review", after_review)
    graph.add_conditional_edges("settle", after_settle)
    graph.add_conditional_edges("write_tests", after_write_tests)
    graph.add_conditional_edges("await_build", after_await_build)
    graph.add_conditional_edges("next_cause", after_next_cause)
    graph.add_conditional_edges("confirm", after_confirm)
    graph.add_edge("finish", END)
    return RepairGraph.owning(sessions, graph.compile(checkpointer, name="pracrepair"))


# A node that sets `reason` ends the work on a cause: a budget is spent, the test is what is wrong, or a person said no.

Diagnosis = Literal["ask", "hypothesize", "patch"]
Ending = Literal["next_cause", "finish"]


def ending(state: State) -> Ending:
    return "next_cause" if state.has_several_causes else "finish"


def after_start(state: State) -> Literal["reproduce", "prepare"]:
    return "reproduce" if state.reported else "prepare"


def after_reproduce(state: State) -> Literal["prepare", "finish"]:
    return "finish" if state.reason else "prepare"


def after_prepare(state: State) -> Literal["mend_build", "find_conditions", "locate", Ending]:
    if state.unsteady and not state.reason:
        return "find_conditions"
    if state.compile_errors and not state.reason:
        return "mend_build"
    if state.reason and state.pending:
        return "next_cause"
    is_green = bool(state.groundwork) and not state.targets
    return "finish" if state.reason or is_green else "locate"


def after_find_conditions(state: State) -> Literal["find_conditions", "prepare", "finish"]:
    return "find_conditions" if state.unsteady and not state.reason else after_reproduce(state)


def after_mend_build(state: State) -> Literal["mend_build", "prepare", "finish"]:
    return "mend_build" if state.compile_errors and not state.reason else after_reproduce(state)


def after_locate(state: State) -> Literal["find_change", "validate", "search_patterns", Diagnosis, Ending]:
    return "find_change" if state.has_history and not state.reason else after_find_change(state)


def after_find_change(state: State) -> Literal["validate", "search_patterns", Diagnosis, Ending]:
    if state.reason:
        return ending(state)
    if state.settings.uses_model:
        return diagnose(state)
    return "validate" if state.waiting else "search_patterns"


def after_feedback(state: State) -> Literal[Diagnosis, Ending]:
    return ending(state) if state.reason else diagnose(state)


def diagnose(state: State) -> Diagnosis:
    if state.variant.diagnosis == "none":
        return "patch"
    return "ask" if state.variant.diagnosis == "questions" else "hypothesize"


def after_ask(state: State) -> Literal["answer", "hypothesize", Ending]:
    if state.reason:
        return ending(state)
    return "answer" if state.question else "hypothesize"


def after_answer(state: State) -> Literal["ask", "hypothesize", Ending]:
    if state.reason:
        return ending(state)
    return "hypothesize" if state.conclusion else "ask"


def after_hypothesize(state: State) -> Literal["approve", "patch", Ending]:
    return "approve" if state.settings.pause and state.hypothesis and not state.reason else after_approve(state)


def after_approve(state: State) -> Literal["patch", Ending]:
    return ending(state) if state.reason else "patch"


def after_proposal(state: State) -> Literal["validate", Ending]:
    return "validate" if state.waiting else ending(state)


def after_validate(
    state: State,
) -> Literal["review", "validate", "search_patterns", "extract_feedback", "restart", Ending]:
    if state.reason:
        return ending(state)
    if state.trials[-1].plausible:
        return "review" if state.variant.additions and not state.trials[-1].updates_tests else ending(state)
    if not state.settings.uses_model:
        has_undoing = any(trial.origin == "history" for trial in state.waiting)
        return "search_patterns" if state.search_goes_on and not has_undoing else after_proposal(state)
    return after_rejection(state)


def after_rejection(state: State) -> Literal["extract_feedback", "restart", Ending]:
    if state.can_refine:
        return "extract_feedback"
    return "restart" if state.attempt < state.settings.attempts and not state.best else ending(state)


def after_review(state: State) -> Literal["settle", "validate", "write_tests", "await_build", Ending]:
    asks = state.settings.pause and state.trials[-1].dispute and not state.reason
    return "settle" if asks else after_settle(state)


def after_settle(state: State) -> Literal["validate", "write_tests", "await_build", Ending]:
    if state.settings.uses_model and state.settings.further_tests and not state.reason:
        return "write_tests"
    if state.awaits_build:
        return "await_build"
    is_refuted = state.trials[-1].objection and not state.settings.uses_model and not state.reason
    return after_proposal(state) if is_refuted else ending(state)


def after_write_tests(state: State) -> Literal["await_build", "extract_feedback", "restart", Ending]:
    return "await_build" if state.awaits_build else after_await_build(state)


def after_await_build(state: State) -> Literal["extract_feedback", "restart", Ending]:
    if state.reason:
        return ending(state)
    if not state.trials[-1].plausible:
        return after_rejection(state)
    return "extract_feedback" if state.trials[-1].objection and state.can_refine else ending(state)


def after_next_cause(state: State) -> Literal["locate", "validate", "confirm"]:
    if state.waiting:
        return "validate"
    return "locate" if state.targets else "confirm"


def after_confirm(state: State) -> Ending:
    """The build may have found further failures, or have rejected the whole."""
    return "next_cause" if (state.pending or state.reopened) and not state.reason else "finish"
