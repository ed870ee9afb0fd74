"""Answer the question by a loop of reasoning and tool calls. Only the result joins the history."""

import logging

from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.conversation import conclusion_of
from pracrepair.nodes.session import Session
from pracrepair.state import Finding, State, ToolUse, Update
from pracrepair.values.decisions import Answer

log = logging.getLogger(__name__)

TOOL_TURNS = 6


def answer(state: State, session: Session) -> Update:
    assert state.question
    uses: list[ToolUse] = []
    conclusion = None
    try:
        if state.conversation:
            conclusion = conclusion_of(state.conversation, state, session, uses, "answer")
            found = Answer(
                evidence=conclusion.evidence, answer=conclusion.root_cause, implication=conclusion.explanation
            )
        else:
            toolbox = session.toolbox(uses)
            prompt = session.prompt("answer", state, has_tools=bool(toolbox.tools))
            found = session.model.decide(prompt, Answer, tools=toolbox, tool_turns=TOOL_TURNS)
    except UnusableReply as fault:
        found = Answer(
            evidence="none", answer=f"Not answered: the reply could not be used, as {fault}.", implication="none"
        )
    log.debug("Answer: %s", found.answer)
    finding = Finding(
        attempt=state.attempt, round=state.round, question=state.question, answer=found, tools=tuple(uses)
    )
    is_settled = conclusion and (conclusion.has_patch or conclusion.test_is_wrong)
    return {
        "findings": [*state.findings, finding],
        "question": None,
        "conversation": None,
        "conclusion": conclusion if is_settled else None,
    }
