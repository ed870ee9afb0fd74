"""The model's key. It is read from the environment when needed and stored nowhere."""

import os

from pracrepair.errors import EnvironmentFault
from pracrepair.settings import Settings


def api_key(settings: Settings) -> str:
    azure = not settings.base_url and os.environ.get("AZURE_OPENAI_ENDPOINT")
    name = "AZURE_OPENAI_API_KEY" if azure else "OPENAI_API_KEY"
    key = os.environ.get(name, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise EnvironmentFault(f"{name} holds characters that no key has. Copy the key again.")
    if not key and not settings.base_url:
        raise EnvironmentFault(
            f"The model {settings.model} needs a key. Set {name}, name a server of your own with --base-url, "
            "or search fix patterns with --model none."
        )
    return key or "none"  # The client insists on a key that local servers ignore.
