"""The model's key. It is read from the environment when needed and stored nowhere."""

import os
from importlib.util import find_spec

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.providers import ANTHROPIC, AZURE, GOOGLE, OPENAI, PROVIDERS, Provider, route_of
from pracrepair.secret_variables import is_secret
from pracrepair.settings import Settings


def api_key(settings: Settings) -> str:
    """The key of the model's provider. Raises if that, or the provider's client library, is missing."""
    route = route_of(settings)
    provider = route.provider
    if not find_spec(provider.module):
        raise EnvironmentFault(f"The model {settings.model} needs an extra. {_install_command(provider)}")
    if provider is AZURE and not route.address:
        raise EnvironmentFault(f"The model {settings.model} needs an address. Set AZURE_OPENAI_ENDPOINT.")
    if provider is OPENAI and not route.address and ":" in route.model and not route.model.startswith("ft:"):
        raise EnvironmentFault(_unknown_provider(route.model))
    name = key_variable(provider)
    key = os.environ.get(name, "").strip() if name else ""
    if not (key.isascii() and key.isprintable()):
        raise EnvironmentFault(f"{name} holds characters that no key has. Copy the key again.")
    if provider is OPENAI and not route.address and key.startswith("sk-ant-"):
        raise EnvironmentFault(
            f"{name} holds a key of Anthropic's. Put it in ANTHROPIC_API_KEY, and {_flag(ANTHROPIC)}."
        )
    if name and not key and not (provider is OPENAI and route.address):
        raise EnvironmentFault(_missing_key(settings, provider))
    return key or "none"  # The client insists on a key that local servers ignore.


def key_variable(provider: Provider) -> str | None:
    """The variable that holds the provider's key, or else the one that should."""
    given = [name for name in provider.keys if os.environ.get(name, "").strip()]
    return next(iter(given or provider.keys), None)


def advice_on_unused_keys() -> str:
    """How to use the keys of other providers than OpenAI. We never use one unasked: it may be for other work."""
    sentences = []
    for provider in (ANTHROPIC, GOOGLE):
        name = key_variable(provider)
        if name and os.environ.get(name, "").strip():
            sentences.append(f" {name} is set: to use it, {_flag(provider)}.")
    return "".join(sentences)


def without_keys(text: str) -> str:
    """A server's words, with any key that it echoed replaced by its variable's name."""
    for name, value in os.environ.items():
        if is_secret(name) and name.endswith(("_KEY", "_TOKEN")) and len(value.strip()) > 7:
            text = text.replace(value.strip(), f"[{name}]")
    return text


def _missing_key(settings: Settings, provider: Provider) -> str:
    needs = f"The model {settings.model} needs a key. Set {provider.keys[0]}"
    if provider not in (OPENAI, AZURE):
        return f"{needs}, or search fix patterns with --model none."
    advice = f"{needs}, name a server of your own with --base-url, or search fix patterns with --model none."
    return advice + advice_on_unused_keys()


def _unknown_provider(model: str) -> str:
    """Of OpenAI's own models, only fine-tuned ones have a colon, so this name is meant for someone else."""
    return (
        f"{model} is no model of OpenAI's, and names no provider. Give its server with --base-url, or write "
        f"PROVIDER:NAME with one of {', '.join(sorted(PROVIDERS))}."
    )


def _flag(provider: Provider) -> str:
    return f"add --model {provider.name}:{provider.suggested_model}"


def _install_command(provider: Provider) -> str:
    return f"In a clone of PracRepair: pip install '.[{provider.extra}]'; or anywhere: pip install {provider.package}"
