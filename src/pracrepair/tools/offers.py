"""How tools are described to a model. Every request pays for that again, so rare ones share one description."""

from collections.abc import Sequence
from typing import Any

from pracrepair.errors import BadReference
from pracrepair.llm.messages import JsonObject, ToolCall
from pracrepair.llm.reading import arguments_of
from pracrepair.llm.schemas import parameters_schema
from pracrepair.tools.definition import Tool

OTHER_TOOL = "other_tool"

_COMMON = ("get_code_of_method", "search_text", "read_file")
"""Nearly all of a model's calls only read code."""
_RARELY_GIVEN = ("page", "test", "version", "invocation", "occurrence")
"""A tool's output or error names these where they matter."""


def in_full(tool: Tool[Any]) -> JsonObject:
    return {"name": tool.name, "description": tool.description, "parameters": parameters_schema(tool.arguments)}


def frugal(tools: Sequence[Tool[Any]]) -> list[JsonObject]:
    rare = ", ".join(_signature(tool) for tool in tools if tool.name not in _COMMON)
    other = {
        "name": OTHER_TOOL,
        "description": f"Any of: {rare}. Those that look into a run also take test, and invocation: the N of #N.",
        "parameters": {
            "type": "object",
            "properties": {"name": {"type": "string"}, "arguments": {"type": "string", "description": "A JSON object"}},
            "required": ["name", "arguments"],
        },
    }
    return [*(in_full(tool) for tool in tools if tool.name in _COMMON), other]


def unwrapped(name: str, arguments: JsonObject) -> tuple[str, JsonObject]:
    """The call that is meant."""
    if name != OTHER_TOOL:
        return name, arguments
    inner = arguments.get("arguments") or {}
    if isinstance(inner, str):
        inner = arguments_of(ToolCall(id="", name=name, arguments=inner))
    if not isinstance(inner, dict) or not isinstance(arguments.get("name"), str):
        raise BadReference("Give the tool's name, and its arguments as a JSON object.")
    return arguments["name"], inner


def _signature(tool: Tool[Any]) -> str:
    fields = tool.arguments.model_fields.items()
    names = (name if field.is_required() else f"{name}?" for name, field in fields if name not in _RARELY_GIVEN)
    return f"{tool.name}({', '.join(names)})"
