"""The default variant's one conversation, whose replies serve `ask`, `answer`, `hypothesize` and `patch`."""

from dataclasses import replace

from pracrepair.decisions import Conclusion
from pracrepair.llm.messages import Conversation
from pracrepair.nodes.drafting import drafted
from pracrepair.nodes.session import Session
from pracrepair.state import State, ToolUse

TOOL_TURNS = 8


def begin(state: State, session: Session) -> Conversation:
    prompt = replace(session.prompt("conclude", state), node="ask")
    return Conversation(prompt=prompt, reply=session.model.first_reply(prompt, Conclusion, session.toolbox([])))


def conclusion_of(begun: Conversation, state: State, session: Session, uses: list[ToolUse], node: str) -> Conclusion:
    """Raises UnusableReply."""

    def applies(conclusion: Conclusion) -> None:
        if conclusion.has_patch and (state.settings.update_tests or not conclusion.test_is_wrong):
            drafted(state, session, conclusion, of_tests=conclusion.test_is_wrong)

    tools = session.toolbox(uses)
    return session.model.decide(
        begun.prompt, Conclusion, check=applies, tools=tools, tool_turns=TOOL_TURNS, first=begun.reply, node=node
    )
