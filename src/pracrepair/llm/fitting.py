"""Fitting a request into a context window."""

import re

from pracrepair.llm.messages import CHARACTERS_PER_TOKEN, Request

_SECTION = re.compile(r"(?=\n#+ )")
TASK_HEADING = "\n# Your task"
_SMALLEST_SECTION = 120


def fit(request: Request, tokens: int) -> Request:
    """Cut the middle out of the longest sections and tool results. The instructions always stay whole."""
    excess = request.characters - int(tokens * CHARACTERS_PER_TOKEN)
    if excess <= 0:
        return request
    split = [[] if m.role == "system" else _SECTION.split(m.content) for m in request.messages]
    lengths = [len(section) for sections in split for section in sections if not section.startswith(TASK_HEADING)]
    limit = max(lengths, default=0)
    while limit > _SMALLEST_SECTION and sum(max(length - limit, 0) for length in lengths) < excess:
        limit = max(int(limit * 0.95), _SMALLEST_SECTION)
    messages = (
        message.model_copy(update={"content": "".join(_cut(s, limit) for s in sections)}) if sections else message
        for message, sections in zip(request.messages, split, strict=True)
    )
    return request.model_copy(update={"messages": tuple(messages)})


def _cut(section: str, limit: int) -> str:
    if len(section) <= limit or section.startswith(TASK_HEADING):
        return section
    gap = "\n[... cut to fit the context window ...]\n"
    kept = limit - len(gap)
    return section[: kept - kept // 3] + gap + section[-(kept // 3) :]
