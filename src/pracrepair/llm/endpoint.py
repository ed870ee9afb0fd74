"""Sending one request to a live model, adapting to what it refuses."""

import json
import logging
import time
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from pracrepair.llm import cancelling, pricing
from pracrepair.llm.dialect import Dialect
from pracrepair.llm.faults import Refusal, retrying
from pracrepair.llm.messages import CHARACTERS_PER_TOKEN, Message, Reply, Request, ToolCall
from pracrepair.llm.reading import MAX_REPLY_CHARACTERS, arguments_of
from pracrepair.settings import Settings

log = logging.getLogger(__name__)

_DEFECTS = {
    "length": "it was cut off at the length limit, so be brief",
    "max_tokens": "it was cut off at the length limit, so be brief",
    "content_filter": "the endpoint's content filter removed it",
}


class Endpoint:
    """An OpenAI-compatible endpoint named by the settings, or a chat model that the caller made."""

    def __init__(self, settings: Settings, chat: BaseChatModel | None = None) -> None:
        self._settings = settings
        self._callers_own = chat is not None
        self._dialect = Dialect(settings.context_window, settings.reply_tokens, settings.temperature)
        if chat is None:
            from pracrepair.llm.openai_chat import connect

            chat = connect(settings)
        self._chat = chat
        self._dialect.native_tools = type(chat).bind_tools is not BaseChatModel.bind_tools

    def respond(self, request: Request, node: str, deadline: float | None) -> Reply:
        while True:  # Each adaptation gives something up for good, so this ends.
            sent = self._dialect.shape(request)
            try:
                reply = self._reply(retrying(self._settings.retries, deadline)(self._send, sent, node, deadline), sent)
            except Refusal as refusal:
                if not (change := self._dialect.adapt(refusal.complaint, sent)):
                    raise
                log.warning("The model endpoint %s.", change)
                continue
            if not self._callers_own and (change := self._dialect.note_length(reply.output_tokens)):
                log.warning("The model endpoint %s.", change)
            # Ollama cuts a long prompt and answers 200. Only its count of tokens tells.
            if 1000 < reply.input_tokens < sent.tokens / 2 and (change := self._dialect.shrink(reply.input_tokens)):
                log.warning("The model endpoint read only a part of the prompt: it %s.", change)
                return reply.model_copy(update={"defect": "the prompt had been cut short", "calls": ()})
            return reply

    def _send(self, request: Request, node: str, deadline: float | None) -> AIMessage:
        cancelling.check()
        messages = [_to_langchain(message) for message in request.messages]
        tools = [{"type": "function", "function": tool} for tool in request.tools]
        options: dict[str, Any] = {}
        if not self._callers_own:
            left = max(deadline - time.monotonic(), 1) if deadline else self._settings.request_timeout
            # In the body as it stands: as arguments, the client would rename some and parse the reply itself.
            options = {
                "extra_body": self._dialect.parameters(request),
                "timeout": min(self._settings.request_timeout, left),
            }
        return (self._chat.bind_tools(tools) if tools else self._chat).invoke(messages, {"run_name": node}, **options)

    def _reply(self, message: AIMessage, sent: Request) -> Reply:
        content, metadata = _storable(message.text), message.response_metadata
        calls = [(call["id"], call["name"], json.dumps(call["args"])) for call in message.tool_calls]
        calls += [(call["id"], call["name"] or "", call["args"] or "") for call in message.invalid_tool_calls]
        defect = _DEFECTS.get(metadata.get("finish_reason") or metadata.get("stop_reason") or "", "")
        if refusal := message.additional_kwargs.get("refusal"):
            defect = f"it was a refusal ({_storable(str(refusal))[:200]})"
        if len(content) > MAX_REPLY_CHARACTERS:
            defect = f"it was longer than {MAX_REPLY_CHARACTERS:,} characters"
        counted = message.usage_metadata
        tokens_in = (counted and counted["input_tokens"]) or sent.tokens
        tokens_out = (counted and counted["output_tokens"]) or int(
            (len(content) + len(str(calls))) / CHARACTERS_PER_TOKEN
        )
        cost = (metadata.get("token_usage") or {}).get("cost")  # OpenRouter states it.
        if not isinstance(cost, int | float):
            price = pricing.prices(self._settings)
            cost = pricing.cost(price, tokens_in, tokens_out) if price else None
        return Reply(
            content=content[:MAX_REPLY_CHARACTERS],
            calls=tuple(ToolCall(id=id_ or "", name=name, arguments=_storable(text)) for id_, name, text in calls),
            reasoning=_storable(str(message.additional_kwargs.get("reasoning_content") or "")),
            defect=defect,
            input_tokens=tokens_in,
            output_tokens=tokens_out,
            cost=cost,
        )


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _to_langchain(message: Message) -> BaseMessage:
    if message.role == "tool":
        return ToolMessage(message.content, tool_call_id=message.call_id)
    if message.role != "assistant":
        return (SystemMessage if message.role == "system" else HumanMessage)(message.content)
    # Broken arguments go back as none: servers refuse a history that holds them.
    calls = [{"id": call.id, "name": call.name, "args": arguments_of(call) or {}} for call in message.calls]
    reasoning = {"reasoning_content": message.reasoning} if message.reasoning else {}
    return AIMessage(message.content, tool_calls=calls, additional_kwargs=reasoning)
