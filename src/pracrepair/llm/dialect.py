"""What one endpoint accepts. We learn it from its refusals, never from a model's name."""

import json
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pracrepair.llm.fitting import fit
from pracrepair.llm.limits import OVERFLOW, stated_longest_reply, stated_window
from pracrepair.llm.messages import JsonObject, Message, Request

_REASONING = re.compile(r"reasoning(?!.effort)|encrypted.content|extra_content|signature|thinking.? blocks?")
_DEMAND = re.compile(r"must be (passed|sent)|missing|is required")
_SYSTEM_ROLE = re.compile(
    r"""system.? (role|message|prompt|instruction)|\brole.*\bsystem|['"`]system\b|developer instruction"""
)
_SMALLEST_WINDOW = 2000
_TEXT_PROTOCOL = """

To use tools, reply with only this JSON and wait for the results:
{"tool_calls": [{"name": "<tool>", "arguments": {"<argument>": "<value>"}}]}
The tools (? marks an optional argument):
"""


@dataclass
class Dialect:
    window: int
    reply_tokens: int
    temperature: float | None
    reply_limit: Literal["max_completion_tokens", "max_tokens"] | None = "max_completion_tokens"
    structure: Literal["json_schema", "json_object", "text"] = "json_schema"
    native_tools: bool = True
    returns_reasoning: bool = True
    system_role: bool = True
    effort: str | None = None
    demands_reasoning: bool = False
    cache_marks: bool = True
    reply_share: float = 0.25
    """The most of the window that is kept for the reply."""
    may_grow: bool = True

    @property
    def _room_for_reply(self) -> int:
        return min(self.reply_tokens, int(self.window * self.reply_share))

    def longest_reply(self, request: Request) -> int:
        return min(self._room_for_reply, request.affordable_reply or self._room_for_reply)

    def shape(self, request: Request) -> Request:
        """The request as this endpoint can take it."""
        if request.tools and not self.native_tools:
            request = _with_text_protocol(request)
        request = fit(request, self.window - self._room_for_reply)
        messages = list(request.messages)
        if not self.returns_reasoning:
            messages = [message.model_copy(update={"reasoning": "", "carried": None}) for message in messages]
        if not self.system_role:
            messages[0] = Message(role="user", content=messages[0].content)
        return request.model_copy(update={"messages": _alternating(messages)})

    def parameters(self, request: Request) -> JsonObject:
        """Returns the request's parameters, as Chat Completions names them."""
        body: JsonObject = {} if self.temperature is None else {"temperature": self.temperature}
        if self.reply_limit:
            body[self.reply_limit] = self.longest_reply(request)
        if self.effort:
            body["reasoning_effort"] = self.effort
        if form := self.response_format(request):
            body["response_format"] = form
        return body

    def response_format(self, request: Request) -> JsonObject | None:
        if not request.reply_schema or self.structure == "text":
            return None
        if self.structure == "json_object":
            return {"type": "json_object"}
        schema = {"name": request.reply_schema["title"], "strict": True, "schema": request.reply_schema}
        return {"type": "json_schema", "json_schema": schema}

    def adapt(self, complaint: str, sent: Request) -> str | None:
        """Give up what a refusal names, and say what changed. None if it names nothing that we can give up."""
        complaint = complaint.lower()
        if OVERFLOW.search(complaint):
            stated = stated_window(complaint)
            return self.shrink(stated if stated and stated < self.window else sent.tokens * 3 // 4)
        return (
            self._adapt_parameters(complaint)
            or self._adapt_reasoning(complaint, sent)
            or self._adapt_form(complaint, sent)
        )

    def grow(self, sent: Request) -> str | None:
        """Double the reply limit, up to half of the window, and say so."""
        limit = min(self._room_for_reply * 2, self.window // 2)
        if not (self.may_grow and self.reply_limit) or not self.longest_reply(sent) == self._room_for_reply < limit:
            return None
        self.reply_tokens, self.reply_share = limit, 0.5
        return f"spent its reply on reasoning; allowing {limit:,} tokens (see the setting reasoning_effort)"

    def note_length(self, tokens: int) -> str | None:
        """Switches to `max_tokens` if a reply was too long.

        Some servers accept the newer name of the limit and ignore it. The margin is for estimated counts.
        """
        if self.reply_limit != "max_completion_tokens" or tokens <= self._room_for_reply * 1.5:
            return None
        self.reply_limit = "max_tokens"
        return "ignores max_completion_tokens; sending max_tokens instead"

    def shrink(self, window: int) -> str | None:
        if self.window <= _SMALLEST_WINDOW:
            return None
        self.reply_share = 0.25
        self.window = max(min(window, self.window * 9 // 10), _SMALLEST_WINDOW)
        return f"has a small context window; fitting prompts to {self.window:,} tokens (see the setting context_window)"

    def _adapt_parameters(self, complaint: str) -> str | None:
        if "temperature" in complaint and self.temperature is not None:
            self.temperature = None
            return "rejects a temperature; using its own"
        if re.search(r"max_?(completion_|output_?)?tokens", complaint) and self.reply_limit:
            return self._adapt_reply_limit(complaint)
        if re.search("effort|thinking.?level|adaptive", complaint) and self.effort:
            self.effort = None
            return "rejects that reasoning effort; using its own"
        if re.search("cache.(control|breakpoint)", complaint) and self.cache_marks:
            self.cache_marks = False
            return "rejects marks for its prompt cache; leaving them out"
        return None

    def _adapt_reasoning(self, complaint: str, sent: Request) -> str | None:
        if not self.returns_reasoning or not _REASONING.search(complaint):
            return None
        if _DEMAND.search(complaint):
            if "reasoning_content" not in complaint or self.demands_reasoning:
                return None
            self.demands_reasoning = True
            return "needs reasoning_content with each of its messages; sending it even when empty"
        if "encrypted" in complaint or any(message.reasoning or message.carried for message in sent.messages):
            self.returns_reasoning = self.demands_reasoning = False
            return "rejects reasoning sent back; leaving it out"
        return None

    def _adapt_form(self, complaint: str, sent: Request) -> str | None:
        if self.response_format(sent) and re.search(
            r"(response|text|output_config).format|json|schema|grammar", complaint
        ):
            self.structure = "json_object" if self.structure == "json_schema" else "text"
            return f"rejects that reply format; asking for {'JSON mode' if self.structure != 'text' else 'plain text'}"
        if sent.tools and re.search("tool|function|reasoning_content", complaint):
            self.native_tools = False
            return "rejects tool calls; using text (see --enable-auto-tool-choice in vLLM, --jinja in llama.cpp)"
        if self.system_role and _SYSTEM_ROLE.search(complaint):
            self.system_role = False
            return "rejects a system message; sending it as the user's"
        return None

    def _adapt_reply_limit(self, complaint: str) -> str:
        most = stated_longest_reply(complaint)
        if most and most < self._room_for_reply:
            self.reply_tokens, self.may_grow = most, False
            return f"allows replies of {self.reply_tokens:,} tokens; asking for no more"
        rejected, self.reply_limit = self.reply_limit, "max_tokens" if self.reply_limit != "max_tokens" else None
        return f"rejects {rejected}; sending {self.reply_limit or 'no limit'} instead"


def _with_text_protocol(request: Request) -> Request:
    def signature(tool: JsonObject) -> str:
        parameters = tool["parameters"]
        names = (name + "?" * (name not in parameters["required"]) for name in parameters["properties"])
        return f"- {tool['name']}({', '.join(names)}): {tool['description']}"

    system, *others = request.messages
    messages = [
        Message(role="system", content=system.content + _TEXT_PROTOCOL + "\n".join(map(signature, request.tools)))
    ]
    names = {call.id: call.name for message in others for call in message.calls}
    for message in others:
        if message.calls:
            calls = (f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}' for call in message.calls)
            messages.append(Message(role="assistant", content=f'{{"tool_calls": [{", ".join(calls)}]}}'))
        elif message.role == "tool":
            messages.append(Message(role="user", content=f"Result of {names[message.call_id]}:\n{message.content}"))
        else:
            messages.append(message)
    return request.model_copy(update={"messages": tuple(messages), "tools": ()})


def _alternating(messages: list[Message]) -> tuple[Message, ...]:
    """Merges adjacent user messages, since several chat templates refuse two in a row."""
    merged: list[Message] = []
    for role, group in groupby(messages, key=lambda message: message.role):
        run = list(group)
        merged += [Message(role=role, content="\n\n".join(m.content for m in run))] if role == "user" else run
    return tuple(merged)
