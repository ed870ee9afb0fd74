"""Decide on one more question, or stop."""

import logging

from pracrepair.decisions import Question
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.state import State, Update

log = logging.getLogger(__name__)


def ask(state: State, session: Session) -> Update:
    if len(state.asked) >= state.settings.questions:
        return {"question": None}
    try:
        question = session.model.decide(session.prompt("ask", state), Question)
    except UnusableReply as fault:
        log.warning("No usable question (%s); going on to the hypothesis", fault)
        return {"question": None}
    repeated = any(finding.question.question == question.question for finding in state.asked)
    if question.action == "stop" or repeated:
        return {"question": None}
    log.info("Question %d (%s): %s", len(state.asked) + 1, question.kind, question.question)
    return {"question": question}
