"""Answer the question by a loop of reasoning and tool calls. Only the result joins the history."""

import logging

from pracrepair.decisions import Answer
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.state import Finding, State, ToolUse, Update

log = logging.getLogger(__name__)

TOOL_TURNS = 6


def answer(state: State, session: Session) -> Update:
    assert state.question
    uses: list[ToolUse] = []
    toolbox = session.toolbox(uses)
    prompt = session.prompt("answer", state, has_tools=bool(toolbox.tools))
    try:
        found = session.model.decide(prompt, Answer, tools=toolbox, tool_turns=TOOL_TURNS)
    except UnusableReply as fault:
        found = Answer(
            evidence="none", answer=f"Not answered: the reply could not be used, as {fault}.", implication="none"
        )
    log.info("Answer: %s", found.answer)
    finding = Finding(
        attempt=state.attempt, round=state.round, question=state.question, answer=found, tools=tuple(uses)
    )
    return {"findings": [*state.findings, finding], "question": None}
