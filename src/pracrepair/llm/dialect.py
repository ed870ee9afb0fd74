"""What one endpoint accepts. We learn it from its refusals, never from a model's name."""

import json
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from pracrepair.llm.fitting import fit
from pracrepair.llm.messages import JsonObject, Message, Request

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|too many tokens|(prompt|input) is too long|n_ctx|max_model_len"
)
_WINDOW = re.compile(
    r"(?:maximum context length is|n_ctx|context (?:length|size|window)(?: is| of| only)*)\W{1,5}(\d{3,})"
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

    @property
    def _room_for_reply(self) -> int:
        return min(self.reply_tokens, self.window // 4)

    def shape(self, request: Request) -> Request:
        """The request as this endpoint can take it."""
        if request.tools and not self.native_tools:
            request = _with_text_protocol(request)
        request = fit(request, self.window - self._room_for_reply)
        messages = list(request.messages)
        if not self.returns_reasoning:
            messages = [message.model_copy(update={"reasoning": ""}) for message in messages]
        if not self.system_role:
            messages[0] = Message(role="user", content=messages[0].content)
        return request.model_copy(update={"messages": _alternating(messages)})

    def parameters(self, request: Request) -> JsonObject:
        body: JsonObject = {} if self.temperature is None else {"temperature": self.temperature}
        if self.reply_limit:
            body[self.reply_limit] = self._room_for_reply
        if request.reply_schema and self.structure == "json_schema":
            schema = {"name": request.reply_schema["title"], "strict": True, "schema": request.reply_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.reply_schema and self.structure == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body

    def adapt(self, complaint: str, sent: Request) -> str | None:
        """Give up what a refusal names, and say what changed. None if it names nothing that we can give up."""
        complaint = complaint.lower()
        if _OVERFLOW.search(complaint):
            stated = _WINDOW.search(complaint)
            return self.shrink(int(stated[1]) if stated and int(stated[1]) < self.window else sent.tokens * 3 // 4)
        if "temperature" in complaint and self.temperature is not None:
            self.temperature = None
            return "rejects a temperature; using its own"
        if re.search(r"max_(completion_)?tokens", complaint) and self.reply_limit:
            return self._adapt_reply_limit(complaint)
        if "reasoning_content" in complaint and self.returns_reasoning and any(m.reasoning for m in sent.messages):
            self.returns_reasoning = False
            return "rejects reasoning sent back; leaving it out"
        if (
            sent.reply_schema
            and self.structure != "text"
            and re.search("response.format|json|schema|grammar", complaint)
        ):
            self.structure = "json_object" if self.structure == "json_schema" else "text"
            return f"rejects that reply format; asking for {'JSON mode' if self.structure != 'text' else 'plain text'}"
        if sent.tools and re.search("tool|function|reasoning_content", complaint):
            self.native_tools = False
            return "rejects tool calls; using text (see --enable-auto-tool-choice in vLLM, --jinja in llama.cpp)"
        if self.system_role and re.search("system|developer instruction", complaint):
            self.system_role = False
            return "rejects a system message; sending it as the user's"
        return None

    def note_length(self, tokens: int) -> str | None:
        """Some servers accept the newer name of the limit and ignore it. The margin is for estimated counts."""
        if self.reply_limit != "max_completion_tokens" or tokens <= self._room_for_reply * 1.5:
            return None
        self.reply_limit = "max_tokens"
        return "ignores max_completion_tokens; sending max_tokens instead"

    def shrink(self, window: int) -> str | None:
        if self.window <= _SMALLEST_WINDOW:
            return None
        self.window = max(min(window, self.window * 9 // 10), _SMALLEST_WINDOW)
        return f"has a small context window; fitting prompts to {self.window:,} tokens (see the setting context_window)"

    def _adapt_reply_limit(self, complaint: str) -> str:
        most = re.search(r"(?:at most|less than or equal to|\[1,) ?`?(\d+)", complaint)
        if most and int(most[1]) < self._room_for_reply:
            self.reply_tokens = int(most[1])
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
    return Request(messages=tuple(messages))


def _alternating(messages: list[Message]) -> tuple[Message, ...]:
    """Several chat templates refuse two user messages in a row."""
    merged: list[Message] = []
    for role, group in groupby(messages, key=lambda message: message.role):
        run = list(group)
        merged += [Message(role=role, content="\n\n".join(m.content for m in run))] if role == "user" else run
    return tuple(merged)
