"""Marking where a prompt's reusable beginning ends, for providers that cache only up to such marks."""

import re

from langchain_core.messages import BaseMessage

from pracrepair.llm.fitting import TASK_HEADING
from pracrepair.llm.messages import JsonObject

_BEFORE_HEADING = re.compile(r"(?<!\n)(?=\n+# )")


def with_cache_marks(messages: list[BaseMessage], mark: JsonObject, most: int) -> list[BaseMessage]:
    """Make a block of each section of the prompt, and mark the last few before its task.

    A run's prompts grow by whole sections, so a later one finds what an earlier one stored at a block's end.
    """
    position = next(number for number, message in enumerate(messages) if message.type == "human")
    prompt = messages[position]
    shared, heading, task = prompt.text.partition(TASK_HEADING)
    if not heading or not shared.strip():
        return messages
    sections = _BEFORE_HEADING.split(shared.rstrip("\n"))
    blocks: list[JsonObject] = [{"type": "text", "text": section} for section in sections if section.strip()]
    for block in blocks[-most:]:
        block.update(mark)
    blocks.append({"type": "text", "text": f"\n{heading}{task}"})
    return [*messages[:position], prompt.model_copy(update={"content": blocks}), *messages[position + 1 :]]
