"""The limits that servers state in their refusals."""

import re

OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|too many tokens|(prompt|input) is too long|n_ctx|max_model_len"
    r"|request[ _]too[ _]large|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_WINDOWS = (
    r"(?:maximum context length is|n_ctx|context (?:length|size|window)(?: is| of| only)*)\W{1,5}(\d{3,})",
    r"max_model_len[\w=]*?\W{1,3}(\d{3,})",  # vLLM
    r"too large.*?\blimit:? (\d{3,})",  # OpenAI's and Groq's tokens a minute
    r"> (\d{3,}) maximum",  # Anthropic
    r"tokens allowed \((\d{3,})",  # Gemini
)
_LONGEST_REPLY = re.compile(r"(?:at most|less than or equal to|\[1,|\d >) ?`?(\d+)")


def stated_window(complaint: str) -> int | None:
    for pattern in _WINDOWS:
        if found := re.search(pattern, complaint, re.IGNORECASE):
            return int(found[1])
    return None


def stated_longest_reply(complaint: str) -> int | None:
    found = _LONGEST_REPLY.search(complaint)
    return int(found[1]) if found else None
