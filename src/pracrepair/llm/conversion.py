"""Our messages as LangChain's, and LangChain's replies as ours."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from pracrepair.llm.messages import CHARACTERS_PER_TOKEN, Carried, Message, Reply, Request, Tokens, ToolCall
from pracrepair.llm.reading import MAX_REPLY_CHARACTERS, arguments_of

CUT_OFF = "it was cut off at the length limit, so be brief"
_FILTERED = "the endpoint's content filter removed it"
_DEFECTS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), CUT_OFF),
    **dict.fromkeys(("content_filter", "content_filtered", "guardrail_intervened"), _FILTERED),
    **dict.fromkeys(("safety", "recitation", "blocklist", "prohibited_content", "spii"), _FILTERED),
    "model_context_window_exceeded": "it was cut off at the end of the context window, so be brief",
    "malformed_function_call": "it held a malformed tool call",
    "refusal": "it was a refusal",
}
_STOP_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "normalized_finish_reason")


def to_langchain(message: Message, reader: str) -> BaseMessage:
    """Converts a message to LangChain's form.

    `reader` names the model and its protocol: what a model asked to have back means nothing to another.
    """
    if message.role == "tool":
        return ToolMessage(message.content, tool_call_id=message.call_id)
    if message.role != "assistant":
        return (SystemMessage if message.role == "system" else HumanMessage)(message.content)
    # Broken arguments go back as none: servers refuse a history that holds them.
    calls = [{"id": call.id, "name": call.name, "args": arguments_of(call) or {}} for call in message.calls]
    reasoning = {"reasoning_content": message.reasoning} if message.reasoning else {}
    carried = message.carried if message.carried and message.carried.author == reader else Carried(author=reader)
    return AIMessage(
        list(carried.blocks) or message.content,
        tool_calls=calls,
        additional_kwargs=reasoning | carried.fields,
        response_metadata=carried.metadata,
    )


def from_langchain(message: AIMessage, author: str) -> Reply:
    """The reply, without its tokens and cost."""
    content = _storable(message.text)
    calls = [(call["id"], call["name"], json.dumps(call["args"])) for call in message.tool_calls]
    calls += [(call["id"], call["name"] or "", call["args"] or "") for call in message.invalid_tool_calls]
    return Reply(
        content=content[:MAX_REPLY_CHARACTERS],
        calls=tuple(ToolCall(id=id_ or "", name=name, arguments=_storable(text)) for id_, name, text in calls),
        reasoning=_storable(str(message.additional_kwargs.get("reasoning_content") or "")),
        carried=_carried(message, author) if calls else None,
        defect=_defect(message),
    )


def tokens_of(message: AIMessage, sent: Request) -> Tokens:
    """The endpoint's own count, or an estimate where it gives none."""
    counted: dict[str, Any] = dict(message.usage_metadata or {})
    written = len(message.text) + len(str(message.tool_calls + message.invalid_tool_calls))
    tokens_in = counted.get("input_tokens") or sent.tokens
    tokens_out = counted.get("output_tokens") or int(written / CHARACTERS_PER_TOKEN)
    # Gemini's compatible endpoint bills thinking as output, and counts it only in the total.
    tokens_out = max(tokens_out, counted.get("total_tokens", 0) - tokens_in)

    def detail(*endings: str) -> int:
        details = counted.get("input_token_details") or {}
        return sum(count or 0 for name, count in details.items() if name.endswith(endings))

    read = min(detail("cache_read"), tokens_in)
    written_to_cache = detail("cache_creation") or detail("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens")
    return Tokens(
        input=tokens_in, output=tokens_out, cache_read=read, cache_write=min(written_to_cache, tokens_in - read)
    )


def reasoning_tokens(message: AIMessage) -> int:
    counted: dict[str, Any] = dict(message.usage_metadata or {})
    return (counted.get("output_token_details") or {}).get("reasoning") or 0


def stated_cost(message: AIMessage) -> float | None:
    """What OpenRouter says that a reply cost. With the user's own provider key, its `cost` is only its fee."""
    usage = message.response_metadata.get("token_usage") or message.response_metadata
    cost = usage.get("cost")
    if not isinstance(cost, int | float):
        return None
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost")
    if isinstance(upstream, int | float) and usage.get("is_byok", cost < upstream):
        return cost + upstream
    return cost


def _defect(message: AIMessage) -> str:
    if len(message.text) > MAX_REPLY_CHARACTERS:
        return f"it was longer than {MAX_REPLY_CHARACTERS:,} characters"
    if refusal := message.additional_kwargs.get("refusal"):
        return f"it was a refusal ({_storable(str(refusal))[:200]})"
    if (message.response_metadata.get("prompt_feedback") or {}).get("block_reason"):  # Gemini's
        return _FILTERED
    reasons = (str(message.response_metadata.get(name)).lower() for name in _STOP_REASONS)
    return next((_DEFECTS[reason] for reason in reasons if reason in _DEFECTS), "")


def _carried(message: AIMessage, author: str) -> Carried:
    metadata = message.response_metadata
    parts = {
        "blocks": [] if isinstance(message.content, str) else message.content,
        # The calls go back from our own record of them, in which broken ones are mended.
        "fields": {k: v for k, v in message.additional_kwargs.items() if k != "tool_calls" and v is not None},
        "metadata": {name: metadata[name] for name in ("model_provider", "output_version") if name in metadata},
    }
    return Carried(author=author, **json.loads(_storable(json.dumps(parts, ensure_ascii=False, default=str))))


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()
