"""Reading what a model wrote, through its thinking, fences and prose."""

import json
import re
from collections.abc import Iterator
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pracrepair.llm.messages import JsonObject, Reply, ToolCall

Decision = TypeVar("Decision", bound=BaseModel)

MAX_REPLY_CHARACTERS = 400_000
_MAX_FALSE_STARTS = 2000
_DECODER = json.JSONDecoder(strict=False)  # Models put raw line breaks in strings.


class UnusableReply(Exception):
    """The message tells the model what to mend."""


def without_thinking(text: str) -> str:
    """What follows a leading think block. One that never closes leaves nothing: a draft is not an answer."""
    opened = re.match(r"\s*<(think|thinking|reasoning)>", text)
    if opened:
        return text.partition(f"</{opened[1]}>")[2]
    closed = re.search(r"^</think>|</think>$", text, re.MULTILINE)  # Some templates open the block in the prompt.
    return text[closed.end() :] if closed else text


def json_objects(text: str) -> Iterator[JsonObject]:
    """The outermost JSON objects in a text, in order."""
    end = false_starts = 0
    for start in re.finditer(r'\{\s*"', text):
        if start.start() < end or false_starts > _MAX_FALSE_STARTS:
            continue
        try:
            found, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            false_starts += 1
            continue
        # Half a surrogate pair is legal JSON but cannot be stored.
        yield json.loads(json.dumps(found, ensure_ascii=False).encode("utf-8", "replace"))


def read_decision(reply: Reply, kind: type[Decision]) -> Decision:
    if reply.defect:
        raise UnusableReply(reply.defect)
    text = without_thinking(reply.content)
    objects = [found for found in json_objects(text) if found.keys() & kind.model_fields.keys()]
    if not objects:
        raise UnusableReply("it holds no valid JSON object with the fields asked for")
    try:
        return kind.model_validate(objects[-1])
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        raise UnusableReply("; ".join(faults)) from None


def calls_in_text(text: str) -> list[ToolCall]:
    """Tool calls written as text: by our own protocol, or left there by a server's template."""
    calls: list[ToolCall] = []
    for found in json_objects(without_thinking(text)):
        listed = found.get("tool_calls", [found])
        for entry in listed if isinstance(listed, list) else ():
            call = entry.get("function", entry) if isinstance(entry, dict) else None
            if isinstance(call, dict) and isinstance(call.get("name"), str):
                arguments = call.get("arguments", call.get("parameters", {}))
                written = arguments if isinstance(arguments, str) else json.dumps(arguments)
                calls.append(ToolCall(id="", name=call["name"], arguments=written))
    return calls


def arguments_of(call: ToolCall) -> JsonObject | None:
    """Parses a tool call's arguments, or returns None when they are not a JSON object."""
    try:
        arguments = _DECODER.decode(call.arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None
