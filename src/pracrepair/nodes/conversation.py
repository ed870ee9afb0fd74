"""The default variant's one conversation, whose replies serve `ask`, `answer`, `hypothesize` and `patch`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pracrepair.llm.messages import Conversation, JsonObject
from pracrepair.llm.model import Tools
from pracrepair.nodes.drafting import draft_trial
from pracrepair.nodes.session import Session
from pracrepair.state import State, ToolUse
from pracrepair.values.decisions import Conclusion

TOOL_TURNS = 8


@dataclass
class _WithNews:
    """Tools whose first result also tells what was found after the prompt was sent."""

    tools: Tools
    news: str

    @property
    def specifications(self) -> Sequence[JsonObject]:
        return self.tools.specifications

    def call(self, name: str, arguments: JsonObject) -> str:
        news, self.news = self.news, ""
        return "\n\n".join(filter(None, (self.tools.call(name, arguments), news)))


def begin(state: State, session: Session) -> Conversation:
    prompt = replace(session.prompt("conclude", state), node="ask")
    return Conversation(prompt=prompt, reply=session.model.first_reply(prompt, Conclusion, session.toolbox([])))


def conclusion_of(begun: Conversation, state: State, session: Session, uses: list[ToolUse], node: str) -> Conclusion:
    """Continues the conversation until the model concludes. Raises UnusableReply."""

    def applies(conclusion: Conclusion) -> None:
        if conclusion.has_patch and (state.settings.update_tests or not conclusion.test_is_wrong):
            draft_trial(state, session, conclusion, of_tests=conclusion.test_is_wrong)

    change = session.prompt("change", state).text
    tools = _WithNews(session.toolbox(uses), "" if change in begun.prompt.text else change)
    return session.model.decide(
        begun.prompt, Conclusion, check=applies, tools=tools, tool_turns=TOOL_TURNS, first=begun.reply, node=node
    )
