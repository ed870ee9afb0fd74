"""Decide on one more question, or stop."""

import logging
from typing import Literal

from pracrepair.llm.messages import Reply
from pracrepair.llm.model import calls_of
from pracrepair.llm.reading import UnusableReply, arguments_of, json_objects, read_decision, without_thinking
from pracrepair.nodes.conversation import begin, conclusion_of
from pracrepair.nodes.session import Session
from pracrepair.state import State, Update
from pracrepair.values.decisions import Question

log = logging.getLogger(__name__)

_QUESTION_CHARACTERS = 300
_KINDS: dict[str, Literal["why", "how"]] = {"why": "why", "how": "how"}


def ask(state: State, session: Session) -> Update:
    if len(state.asked) >= state.settings.questions:
        return {"question": None}
    try:
        if state.variant.additions:
            return _ask_or_conclude(state, session)
        return _put(state, session.model.decide(session.prompt("ask", state), Question))
    except UnusableReply as fault:
        log.warning("No usable question (%s); going on to the hypothesis", fault)
        return {"question": None}


def _ask_or_conclude(state: State, session: Session) -> Update:
    conversation = begin(state, session)
    reply = conversation.reply
    if calls_of(reply):
        question = _question_of(reply)
        _announce(state, question)
        return {"question": question, "conversation": conversation}
    if any("action" in found for found in json_objects(without_thinking(reply.content))):  # As recordings have it.
        return _put(state, read_decision(reply, Question))
    return {"question": None, "conclusion": conclusion_of(conversation, state, session, [], "ask")}


def _put(state: State, question: Question) -> Update:
    repeated = any(finding.question.question == question.question for finding in state.asked)
    if question.action == "stop" or repeated:
        return {"question": None}
    _announce(state, question)
    return {"question": question}


def _announce(state: State, question: Question) -> None:
    log.info("Question %d (%s): %s", len(state.asked) + 1, question.kind, question.question)


def _question_of(reply: Reply) -> Question:
    """Returns the question that a reply asks.

    Some models say nothing beside their calls, whose subjects then stand for the question.
    """
    said = " ".join(without_thinking(reply.content).split()) if reply.calls else ""
    values = (value for call in calls_of(reply) for value in list((arguments_of(call) or {}).values())[:1])
    text = said or f"What do the tools show of {', '.join(dict.fromkeys(map(str, values))) or 'the run'}?"
    kind = _KINDS.get(text.split()[0].lower(), "what")
    return Question(action="ask", kind=kind, question=text[:_QUESTION_CHARACTERS])
