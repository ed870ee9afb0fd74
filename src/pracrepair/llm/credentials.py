"""The model's key. It is read from the environment when needed and stored nowhere."""

import os

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.providers import ANTHROPIC, AZURE, GOOGLE, OPENAI, PROVIDERS, Provider, Route, route_of
from pracrepair.settings import Settings
from pracrepair.system.secret_variables import is_secret

_NO_KEY = "none"
"""The clients insist on a key, which local servers ignore."""


def api_key(settings: Settings) -> str:
    """The key that requests carry. Raises if that, or the provider's client library, is missing."""
    route = route_of(settings)
    provider = route.provider
    if not provider.is_installed:
        raise EnvironmentFault(f"The model {settings.model} needs its client. Run: pip install '{provider.package}'")
    if provider is AZURE and not route.address:
        raise EnvironmentFault(f"The model {settings.model} needs an address. Set AZURE_OPENAI_ENDPOINT.")
    if provider is OPENAI and not route.address and ":" in route.model and not route.model.startswith("ft:"):
        raise EnvironmentFault(_unknown_provider(route.model))
    if reason_to_withhold(route, settings):
        return _NO_KEY
    name, key = provider.key_variable, provider.key
    if not (key.isascii() and key.isprintable()):
        raise EnvironmentFault(f"{name} holds characters that no key has. Copy the key again.")
    if provider is OPENAI and not route.address and key.startswith("sk-ant-"):
        raise EnvironmentFault(
            f"{name} holds a key of Anthropic's. Put it in ANTHROPIC_API_KEY, and {_flag(ANTHROPIC)}."
        )
    if provider.needs_key and not key and not (provider is OPENAI and route.address):
        raise EnvironmentFault(_missing_key(settings, provider))
    return key or _NO_KEY


def reason_to_withhold(route: Route, settings: Settings) -> str | None:
    """Why a key that is set stays out of the requests, and how to have it sent. None if there is no such reason."""
    name = route.provider.key_variable
    if not route.provider.key:
        return None
    if route.names_another_provider:
        return f"{name} is not sent, as the model names another provider. To send it, use --model openai:{route.model}"
    if route.in_clear and not settings.allow_http:
        return (
            f"{name} is not sent over plain HTTP to another machine. To send it, use https, "
            "or give --allow-http (the setting allow_http)"
        )
    return None


def advice_on_unused_keys() -> str:
    """How to use the keys of other providers than OpenAI. We never use one unasked: it may be for other work."""
    unused = (provider for provider in (ANTHROPIC, GOOGLE) if provider.key)
    return "".join(f" {provider.key_variable} is set: to use it, {_flag(provider)}." for provider in unused)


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
    """Words the error for a name with an unknown prefix.

    Of OpenAI's own models, only fine-tuned ones have a colon, so this name is meant for someone else.
    """
    return (
        f"{model} is no model of OpenAI's, and names no provider. Give its server with --base-url, or write "
        f"PROVIDER:NAME with one of {', '.join(sorted(PROVIDERS))}."
    )


def _flag(provider: Provider) -> str:
    return f"add --model {provider.name}:{provider.suggested_model}"
