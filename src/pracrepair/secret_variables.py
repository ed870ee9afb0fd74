"""The environment variables that no build, test or other child process may see."""

import re

_SECRET = re.compile(
    r"(PRACREPAIR|OPENAI|AZURE_OPENAI|ANTHROPIC|DEEPSEEK|OPENROUTER|GEMINI|NEO4J|LANGSMITH|LANGCHAIN)_.*|PGPASSWORD",
    re.IGNORECASE,
)


def is_secret(name: str) -> bool:
    return _SECRET.fullmatch(name) is not None
