"""Requests and replies, apart from any endpoint's way of writing them."""

import json
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import Field

from pracrepair.values.records import Record

CHARACTERS_PER_TOKEN = 3.5
"""Java and traces are denser than prose."""

JsonObject = dict[str, Any]


class ToolCall(Record):
    id: str
    name: str
    arguments: str
    """The arguments as the JSON text that the model wrote, which may be broken."""


class Carried(Record):
    """What a model needs back with the results of its tool calls: signed thinking, or encrypted reasoning."""

    author: str
    """The model and its protocol."""
    blocks: tuple[JsonObject | str, ...] = ()
    fields: JsonObject = Field(default_factory=dict)
    metadata: JsonObject = Field(default_factory=dict)


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    reasoning: str = ""
    carried: Carried | None = None


class Request(Record):
    messages: tuple[Message, ...]
    tools: tuple[JsonObject, ...] = ()
    """The tools on offer, each with `name`, `description` and `parameters`."""
    reply_schema: JsonObject | None = None
    affordable_reply: int | None = None
    """The most tokens of reply that the cost limit allows."""

    @property
    def characters(self) -> int:
        texts = (len(m.content) + sum(len(call.arguments) for call in m.calls) for m in self.messages)
        return sum(texts) + len(json.dumps(self.tools))

    @property
    def tokens(self) -> int:
        return int(self.characters / CHARACTERS_PER_TOKEN)


class Reply(Record):
    content: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    carried: Carried | None = None
    defect: str = ""
    """Why the reply must not be used: it was cut off, filtered or refused."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """The cost in US dollars, or None when the price is unknown."""


@dataclass(frozen=True)
class Prompt:
    node: str
    step: int
    """Tells apart equal prompts at different points of a run, each of which deserves a new reply."""
    system: str
    text: str


class Conversation(Record):
    """A prompt and the first reply to it."""

    prompt: Prompt
    reply: Reply


class Tokens(Record):
    """What one request is billed for. The input includes the cached tokens, and the output includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Usage(Record):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def plus(self, reply: Reply) -> "Usage":
        return Usage(
            requests=self.requests + 1,
            input_tokens=self.input_tokens + reply.input_tokens,
            output_tokens=self.output_tokens + reply.output_tokens,
            cost=None if self.cost is None or reply.cost is None else self.cost + reply.cost,
        )

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else f"${self.cost:.4f}"
        return f"{self.requests} request{'s' * (self.requests != 1)}, {self.tokens:,} tokens, {cost}"


class Responder(Protocol):
    def respond(self, request: Request, node: str, deadline: float | None) -> Reply:
        """Answer for a node of the graph, by `deadline` on the monotonic clock."""
