"""What surrounds every node: its session, the counting of time and tokens, and a state of plain JSON."""

import json
import logging
from collections.abc import Callable, Iterable
from typing import Protocol

from langchain_core.runnables import RunnableConfig

from pracrepair.errors import storage_faults
from pracrepair.graph.sessions import INVOCATION, Sessions
from pracrepair.llm.budget import BudgetSpent
from pracrepair.llm.own_model import OwnModel, name_of
from pracrepair.nodes.find_change import change_found_meanwhile
from pracrepair.nodes.find_conditions import find_conditions
from pracrepair.nodes.limits import cut_short
from pracrepair.nodes.session import Session
from pracrepair.nodes.start import start
from pracrepair.runs import Run, require_known_format
from pracrepair.state import RepairInput, State, Update
from pracrepair.system.progress import reporting
from pracrepair.system.stopping import TimeUp
from pracrepair.verdict.validation.calibration import Flaky

log = logging.getLogger(__name__)

Node = Callable[[State, Session], Update]

_PHASES = {
    "prepare": "Finding the failing tests",
    "reproduce": "Writing a test from the report",
    "mend_build": "Making the code compile",
    "find_conditions": "Searching for conditions under which the test fails",
    "locate": "Ranking the suspects",
    "next_cause": "Taking up the next cause",
    "confirm": "Confirming the whole patch",
    "finish": "Summing up",
    "search_patterns": "Searching fix patterns",
    "answer": "Answering the question",
    "validate": "Judging the patch",
    "extract_feedback": "Comparing the traces",
    "await_build": "Confirming the patch",
    "review": "Reviewing the patch",
    "settle": "Making a test of the answer",
    "write_tests": "Running further tests",
}
_NEED_THE_CHANGE = ("extract_feedback", "restart", "next_cause", "finish")


class GraphStep(Protocol):
    def __call__(self, state: State, config: RunnableConfig) -> Update: ...


class FirstStep(Protocol):
    def __call__(self, state: RepairInput) -> Update: ...


def first_step(chat: "OwnModel | None") -> FirstStep:
    name = name_of(chat) if chat else None

    def begin(state: RepairInput) -> Update:
        with storage_faults():
            return plain(start(state, Run.new(), name), State.model_fields)

    return begin


def step(node: Node, chat: "OwnModel | None", sessions: Sessions) -> GraphStep:
    def run(state: State, config: RunnableConfig) -> Update:
        require_known_format(state.format, state.run)
        with storage_faults(), sessions.lend(config["configurable"][INVOCATION], state, chat) as session:
            return _take_step(node, state, session)

    return run


def _take_step(node: Node, state: State, session: Session) -> Update:
    try:
        if not state.step:
            session.run.save(state)
        update = _within_limits(node, state, session)
        session.stop.check_cancelled()
        usage = session.exchanges.usage
        if usage != state.usage and node.__name__ != "ask":
            log.debug("  so far: %s", usage)
        update |= {"step": state.step + 1, "last_node": node.__name__}
        update |= {"seconds": round(session.seconds, 2), "usage": usage}
        if unknown := update.keys() - State.model_fields.keys():  # LangGraph would drop them without a word.
            raise KeyError(f"{node.__name__} returned {unknown}, which the state does not have")
        update = plain(State.model_validate(dict(state) | update), State.model_fields if state.was_migrated else update)
        after = State.model_validate(dict(state) | update)
        session.run.save(after)
    except BaseException:
        session.close()
        raise
    if after.status != "unfinished":
        session.finish()
    return update


def _within_limits(node: Node, state: State, session: Session) -> Update:
    phase = _PHASES.get(node.__name__, "Thinking it over")
    concludes = node.__name__ in ("finish", "await_build") or (
        node.__name__ == "review" and not state.settings.uses_model
    )
    deadline = None if concludes else session.deadline
    try:
        with session.stop.until(deadline), reporting(lambda: phase):
            before = change_found_meanwhile(state, session, wait=True) if node.__name__ in _NEED_THE_CHANGE else {}
            update = before | node(state.model_copy(update=before), session)
            # A prompt takes the change only from a checkpoint, or a resumed run would pay for another reply.
            return update if before else update | change_found_meanwhile(state, session, wait=False)
    except TimeUp:
        return cut_short(state, session.run)
    except Flaky as flaky:
        if flaky.target not in state.searched and state.variant.additions:
            # On the short path a target is repeated only beside the first request, so any node may see it flip.
            found = _within_limits(find_conditions, state.model_copy(update={"unsteady": [flaky.target]}), session)
            if "limit" in found:
                return cut_short(state, session.run)
            return found | _within_limits(node, state.model_copy(update=found), session)
        flips = Flaky(flaky.target, session.investigate().reproductions.told_of([flaky.target]))
        if not state.has_several_causes:
            raise flips from None
        return {"reason": str(flips), "waiting": []}  # The other causes can still be mended.
    except BudgetSpent as budget:
        untried = "" if state.has_tried_an_edit or state.episodes else ", before any edit was tried"
        return cut_short(state, session.run, budget.limit, f"{budget}{untried}")


def plain(state: State, fields: Iterable[str]) -> Update:
    """Returns the given fields as JSON values. Test output can hold half a surrogate pair, which no store accepts."""
    text = json.dumps(state.model_dump(include=set(fields)), ensure_ascii=False)
    values: Update = json.loads(text.encode("utf-8", "replace"))
    return values
