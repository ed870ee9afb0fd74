"""What surrounds every node: its session, the counting of time and tokens, and a state of plain JSON."""

import json
import logging
from collections.abc import Callable, Iterable
from typing import Protocol

from pracrepair.llm.model import BudgetSpent
from pracrepair.llm.own_model import OwnModel, name_of
from pracrepair.nodes.session import Session
from pracrepair.nodes.start import start
from pracrepair.runs import Run, require_known_format
from pracrepair.state import RepairInput, State, Update

log = logging.getLogger(__name__)


class Step(Protocol):
    def __call__(self, state: State) -> Update: ...


class FirstStep(Protocol):
    def __call__(self, state: RepairInput) -> Update: ...


def first_step(chat: "OwnModel | None") -> FirstStep:
    name = name_of(chat) if chat else None

    def begin(state: RepairInput) -> Update:
        return plain(start(state, Run.new(), name), State.model_fields)

    return begin


def step(node: Callable[[State, Session], Update], chat: "OwnModel | None") -> Step:
    def run(state: State) -> Update:
        require_known_format(state.format, state.run)
        session = Session.of(state, chat)
        try:
            if not state.step:
                session.run.save(state)
            try:
                update = node(state, session)
            except BudgetSpent as budget:
                update = {"reason": str(budget)}
            usage = session.exchanges.usage
            if usage != state.usage and node.__name__ != "ask":
                log.info("  so far: %s", usage)
            update |= {"step": state.step + 1, "seconds": round(session.seconds, 2), "usage": usage}
            if unknown := update.keys() - State.model_fields.keys():  # LangGraph would drop them without a word.
                raise KeyError(f"{node.__name__} returned {unknown}, which the state does not have")
            update = plain(State.model_validate(dict(state) | update), update)
            after = State.model_validate(dict(state) | update)
            session.run.save(after)
        except BaseException:
            session.close()
            raise
        if after.status != "unfinished":
            session.close()
        return update

    return run


def plain(state: State, fields: Iterable[str]) -> Update:
    """Some fields as JSON values. Test output can hold half a surrogate pair, which no store accepts."""
    text = json.dumps(state.model_dump(include=set(fields)), ensure_ascii=False)
    values: Update = json.loads(text.encode("utf-8", "replace"))
    return values
