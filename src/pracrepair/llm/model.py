"""Getting one validated decision from a model, with or without tools, within the run's budgets."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Protocol, runtime_checkable

from pracrepair.llm import budget
from pracrepair.llm.cancelling import cancelled_by
from pracrepair.llm.exchanges import Exchange, ExchangeLog
from pracrepair.llm.faults import PassingFault
from pracrepair.llm.messages import JsonObject, Message, Prompt, Reply, Request, Responder, ToolCall
from pracrepair.llm.pricing import Price, price_of
from pracrepair.llm.reading import Decision, UnusableReply, arguments_of, calls_in_text, read_decision, without_thinking
from pracrepair.llm.schemas import describe_fields, strict_schema
from pracrepair.settings import Settings
from pracrepair.system.home import digest

log = logging.getLogger(__name__)

CORRECTIONS = 2
"""How often one decision is asked for again."""
CALLS_A_TURN = 8


@runtime_checkable
class Priced(Protocol):
    """A responder that knows its price better than the settings do."""

    price: Price


class Tools(Protocol):
    @property
    def specifications(self) -> Sequence[JsonObject]: ...

    def call(self, name: str, arguments: JsonObject) -> str: ...


class Model:
    def __init__(
        self,
        responder: Responder,
        exchanges: ExchangeLog,
        settings: Settings,
        deadline: float | None,
        cancelled: threading.Event | None = None,
        scrub: Callable[[Sequence[str]], list[str]] = list,
    ) -> None:
        """`scrub` takes the secrets out of a request's texts. Only prompts with nothing of a project can do without."""
        self._scrub = scrub
        self._responder = responder
        self._exchanges = exchanges
        self._settings = settings
        self._deadline = deadline
        self._cancelled = cancelled

    def first_reply(self, prompt: Prompt, kind: type[Decision], tools: Tools) -> Reply:
        """The reply with which `decide` would begin."""
        request = Request(messages=_opening(prompt, kind, has_tools=True), tools=tuple(tools.specifications))
        return self._reply(request, prompt.node, next(_keys(prompt)))

    def decide(
        self,
        prompt: Prompt,
        kind: type[Decision],
        *,
        check: Callable[[Decision], object] = lambda _: None,
        tools: Tools | None = None,
        tool_turns: int = 0,
        first: Reply | None = None,
        node: str = "",
    ) -> Decision:
        """Raises UnusableReply if corrections do not help. `check` may raise it too, to have one more.

        `first` is the reply that the prompt has had already, and `node` the one that goes on from it.
        """
        specifications = tuple(tools.specifications) if tools else ()
        messages = list(_opening(prompt, kind, has_tools=bool(specifications)))
        keys = _keys(prompt)
        seen: set[tuple[str, str]] = set()
        corrections = 0
        while True:
            schema = None if specifications else strict_schema(kind)
            request = Request(messages=tuple(messages), tools=specifications, reply_schema=schema)
            key = next(keys)
            reply, first = first or self._reply(request, node or prompt.node, key), None
            calls = calls_of(reply)
            if tools and calls and tool_turns > 0:
                tool_turns -= 1
                messages += _tool_turn(tools, reply, calls, len(messages), seen, last=tool_turns == 0)
                continue
            try:
                if reply.calls and not reply.defect:
                    raise UnusableReply("no more tool calls are possible, so work from what you have")
                decision = read_decision(reply, kind)
                check(decision)
            except UnusableReply as fault:
                if (corrections := corrections + 1) > CORRECTIONS:
                    raise
                log.info("The reply cannot be used (%s); asking again", str(fault).splitlines()[0][:160])
                said = without_thinking(reply.content).strip()[: 300 if reply.defect else 8000] or "(no text)"
                messages.append(Message(role="assistant", content=said, reasoning=reply.reasoning))
                messages.append(
                    Message(role="user", content=f"That cannot be used: {fault}\nSend the whole JSON object.")
                )
            else:
                return decision

    def _reply(self, request: Request, node: str, key: str) -> Reply:
        if stored := self._exchanges.find(key):
            return stored
        request = self._within_budget(self._scrubbed(request))
        try:
            with cancelled_by(self._cancelled):
                reply = self._responder.respond(request, node, self._deadline)
        except PassingFault:
            budget.require_time(self._settings, self._deadline)  # Our own deadline may have cut the request off.
            raise
        self._exchanges.add(Exchange(node=node, key=key, request=request, reply=reply))
        return reply

    def _scrubbed(self, request: Request) -> Request:
        """The model's own messages go back as they came, since they may be signed."""
        texts = iter(self._scrub([message.content for message in request.messages if message.role != "assistant"]))
        messages = (
            m if m.role == "assistant" else m.model_copy(update={"content": next(texts)}) for m in request.messages
        )
        return request.model_copy(update={"messages": tuple(messages)})

    def _within_budget(self, request: Request) -> Request:
        """The request, with the reply that the run can afford. Raises BudgetSpent if it cannot afford one."""
        settings = self._settings
        budget.require_time(settings, self._deadline)
        if settings.replay:
            return request
        budget.require_tokens(request, settings, self._exchanges)
        if settings.max_cost is None:
            return request
        price = self._responder.price if isinstance(self._responder, Priced) else price_of(settings)
        tokens = budget.affordable_reply(request, settings.max_cost, price, self._exchanges)
        return request.model_copy(update={"affordable_reply": tokens})


def calls_of(reply: Reply) -> Sequence[ToolCall]:
    return () if reply.defect else reply.calls or calls_in_text(reply.content)


def _opening(prompt: Prompt, kind: type[Decision], *, has_tools: bool) -> tuple[Message, ...]:
    wanted = "When you have the evidence, reply" if has_tools else "Reply"
    text = f"{prompt.text}\n\n{wanted} with one JSON object and nothing else:\n{describe_fields(kind)}"
    return Message(role="system", content=prompt.system), Message(role="user", content=text)


def _keys(prompt: Prompt) -> Iterator[str]:
    # By turn and not by the later messages, since a tool's output may differ when a node runs again.
    return (digest(prompt.node, str(prompt.step), prompt.text, str(turn)) for turn in count())


def _with_distinct_ids(calls: Sequence[ToolCall], position: int) -> list[ToolCall]:
    """Gives each tool call an id of its own. An id that will do is kept, since a signature may belong to it."""
    distinct: list[ToolCall] = []
    for number, call in enumerate(calls):
        if not call.id or call.id in (earlier.id for earlier in distinct):
            call = call.model_copy(update={"id": f"call{position:03}{number:02}"})
        distinct.append(call)
    return distinct


def _tool_turn(
    tools: Tools, reply: Reply, calls: Sequence[ToolCall], position: int, seen: set[tuple[str, str]], *, last: bool
) -> list[Message]:
    """The model's calls, and a result for every one of them: an endpoint refuses a call left unanswered."""
    calls = _with_distinct_ids(calls, position)
    said = without_thinking(reply.content) if reply.calls else ""
    messages = [
        Message(role="assistant", content=said, calls=tuple(calls), reasoning=reply.reasoning, carried=reply.carried)
    ]
    for number, call in enumerate(calls, 1):
        arguments = arguments_of(call)
        if arguments is None:
            result = "Error: the arguments are not a JSON object."
        elif number > CALLS_A_TURN:
            result = f"Not run: at most {CALLS_A_TURN} calls at a time."
        elif (identity := (call.name, repr(sorted(arguments.items())))) in seen:
            result = "You made this call already; its result is above."
        else:
            seen.add(identity)
            result = tools.call(call.name, arguments)
        if last and number == len(calls):
            result += "\n\nThat was the last tool call. Now reply with the JSON object."
        messages.append(Message(role="tool", content=result, call_id=call.id))
    return messages
