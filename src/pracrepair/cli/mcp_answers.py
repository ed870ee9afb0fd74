"""An MCP tool's answer in its two forms, each short enough that no client cuts it.

Claude Code and Codex show their model the structured form alone if there is one, and other clients show the text. So
each form must say everything, and an answer that is only text has no structured form.
"""

import json
from dataclasses import dataclass
from typing import Any

from pracrepair.llm.messages import JsonObject

MOST_CHARACTERS = 24_000
"""Under 10,000 tokens, from which Claude Code warns and Codex cuts out the middle."""

_MOST_ITEMS = 50
_SHORTEST_TEXT = 200


@dataclass(frozen=True)
class ToolResult:
    text: str
    structured: JsonObject | None = None

    def bounded(self) -> "ToolResult":
        """Cuts long texts and lists. The key `omitted` then counts what each list has lost."""
        text = _cut(self.text, MOST_CHARACTERS)
        if self.structured is None:
            return ToolResult(text)
        items, characters = _MOST_ITEMS, MOST_CHARACTERS
        while True:
            omitted: dict[str, int] = {}
            short = _shortened(self.structured, "", items, characters, omitted)
            if omitted:
                short["omitted"] = omitted
            if len(json.dumps(short)) <= MOST_CHARACTERS or items == 1:
                return ToolResult(text, short)
            items, characters = items * 2 // 3, max(characters * 2 // 3, _SHORTEST_TEXT)


def _shortened(value: Any, key: str, items: int, characters: int, omitted: dict[str, int]) -> Any:
    if isinstance(value, dict):
        return {name: _shortened(inner, name, items, characters, omitted) for name, inner in value.items()}
    if isinstance(value, list):
        if len(value) > items:
            omitted[key] = omitted.get(key, 0) + len(value) - items
        return [_shortened(inner, key, items, characters, omitted) for inner in value[:items]]
    return _cut(value, characters) if isinstance(value, str) else value


def _cut(text: str, characters: int) -> str:
    """Keeps both ends, since a verdict comes first, and doubts and the next page come last."""
    if len(text) <= characters:
        return text
    kept = characters // 2 - 30
    return f"{text[:kept]}\n[{len(text) - 2 * kept} characters left out]\n{text[-kept:]}"
