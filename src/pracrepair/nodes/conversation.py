"""The default variant's one conversation, whose replies serve `ask`, `answer`, `hypothesize` and `patch`."""

from dataclasses import replace

from pracrepair.decisions import Conclusion
from pracrepair.llm.model import Prompt
from pracrepair.nodes.drafting import drafted
from pracrepair.nodes.session import Session
from pracrepair.state import State, ToolUse

TOOL_TURNS = 8


def opening(state: State, session: Session) -> Prompt:
    """The same for `ask` and for the `answer` after it, which thereby finds the first reply again."""
    step = state.step - 1 if state.answer_begun else state.step
    return replace(session.prompt("conclude", state), node="ask", step=step)


def conclusion_of(state: State, session: Session, uses: list[ToolUse], node: str) -> Conclusion:
    """Raises UnusableReply."""

    def applies(conclusion: Conclusion) -> None:
        if conclusion.has_patch and (state.settings.update_tests or not conclusion.test_is_wrong):
            drafted(state, session, conclusion, of_tests=conclusion.test_is_wrong)

    prompt, tools = opening(state, session), session.toolbox(uses)
    return session.model.decide(prompt, Conclusion, check=applies, tools=tools, tool_turns=TOOL_TURNS, node=node)
