"""Reaching the other providers of LangChain's `init_chat_model`, each through its own client library."""

import os
import re
from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.caching import with_cache_marks
from pracrepair.llm.client_errors import one_line
from pracrepair.llm.connection import Chat, Connection, function_tools
from pracrepair.llm.credentials import api_key
from pracrepair.llm.dialect import Dialect
from pracrepair.llm.faults import Refusal
from pracrepair.llm.messages import JsonObject, Request
from pracrepair.llm.providers import ANTHROPIC, GOOGLE, OLLAMA, route_of
from pracrepair.settings import Settings

_OLLAMA_WINDOW = 32_768
"""Ollama takes memory for the whole window that it is asked for."""
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}


class ProviderConnection(Connection):
    """A connection to any provider, through the parameters that LangChain's chat models share."""

    def __init__(self, settings: Settings, dialect: Dialect) -> None:
        super().__init__(route_of(settings), dialect)
        self._key = api_key(settings)
        self._timeout = settings.request_timeout
        self._made: tuple[JsonObject, BaseChatModel] | None = None

    @property
    def protocol(self) -> str:
        return self.route.provider.package

    def chat(self, request: Request, timeout: float) -> Chat:
        model = self._model(_given(self._options(request)))
        chat = model.bind_tools(function_tools(request)) if request.tools else model
        return chat.bind(**_given(self._arguments(request)))

    def _options(self, request: Request) -> JsonObject:
        """What the chat model is made with."""
        provider = self.route.provider
        key = {provider.key_parameter: self._key} if provider.key_parameter and provider.key else {}
        return key | {
            "base_url": self.route.url,
            "temperature": self.dialect.temperature,
            "max_tokens": self.dialect.longest_reply(request) if self.dialect.reply_limit else None,
            "reasoning_effort": self.dialect.effort,
            "timeout": self._timeout,
            "max_retries": 0,
        }

    def _arguments(self, request: Request) -> JsonObject:
        """Returns the arguments of a call. Providers share no way to ask for a schema; the prompt describes it."""
        return {}

    def _model(self, options: JsonObject) -> BaseChatModel:
        if self._made and self._made[0] == options:
            return self._made[1]
        provider = self.route.provider
        try:
            model = init_chat_model(self.route.model, model_provider=provider.name, disable_streaming=True, **options)
        except (ImportError, ValueError) as error:
            raise EnvironmentFault(f"{provider.package} cannot be set up. It said: {one_line(str(error))}") from error
        self._made = options, model
        return model


class AnthropicConnection(ProviderConnection):
    @property
    def protocol(self) -> str:
        return "Anthropic's Messages API"

    def messages(self, request: Request) -> list[BaseMessage]:
        messages = super().messages(request)
        return with_cache_marks(messages, _CACHE_MARK, 1) if self.dialect.cache_marks else messages

    def _options(self, request: Request) -> JsonObject:
        key = "auth_token" if ANTHROPIC.key_variable == "ANTHROPIC_AUTH_TOKEN" else "api_key"
        return {key: self._key, "base_url": self.route.url, "timeout": self._timeout, "max_retries": 0}

    def _arguments(self, request: Request) -> JsonObject:
        dialect = self.dialect
        arguments = {
            "max_tokens": dialect.longest_reply(request),
            "temperature": None if dialect.temperature == 1 else dialect.temperature,
            "reasoning_effort": dialect.effort,
            "response_format": dialect.response_format(request) if dialect.structure == "json_schema" else None,
        }
        # This mark moves to the last message, so each turn of a tool loop reads the one before from the cache.
        return arguments | _CACHE_MARK if dialect.cache_marks else arguments


class GoogleConnection(ProviderConnection):
    """Gemini caches prompts unasked."""

    @property
    def protocol(self) -> str:
        return "Google's Gemini API"

    def _options(self, request: Request) -> JsonObject:
        return {
            "api_key": self._key,
            "base_url": self.route.url,
            "vertexai": False,
            "temperature": self.dialect.temperature,
            "timeout": self._timeout,
            "max_retries": 1,  # It counts tries.
        }

    def _arguments(self, request: Request) -> JsonObject:
        dialect = self.dialect
        return {
            "max_output_tokens": dialect.longest_reply(request),
            "thinking_level": dialect.effort,
            "response_mime_type": "application/json" if dialect.response_format(request) else None,
            "response_json_schema": request.reply_schema if dialect.structure == "json_schema" else None,
        }


class OllamaConnection(ProviderConnection):
    def __init__(self, settings: Settings, dialect: Dialect) -> None:
        super().__init__(settings, dialect)
        if settings.context_window == Settings().context_window:
            dialect.window = _OLLAMA_WINDOW
        self._server_window = dialect.window  # Ollama loads the model again whenever this changes.
        # Only when it is asked to think does the client keep the thinking.
        self._think: str | bool | None = False if dialect.effort == "none" else dialect.effort or True

    @property
    def protocol(self) -> str:
        return "Ollama's chat API"

    @property
    def may_cut_prompts(self) -> bool:
        return True

    def adapt(self, refusal: Refusal, sent: Request) -> str | None:
        if not (refusal.of_form and self._think and re.search(r"\bthink(ing)?\b", refusal.complaint)):
            return super().adapt(refusal, sent)
        if self._think is True:
            self._think = None
            return "has a model that does not think; asking for no thinking"
        self._think = True
        return "rejects that reasoning effort; using its own"

    def _options(self, request: Request) -> JsonObject:
        # OLLAMA_HOST may lack a scheme and a port, which only Ollama's own client fills in rightly.
        address = None if self.route.address == os.environ.get("OLLAMA_HOST") else self.route.address
        headers = {"authorization": f"Bearer {self._key}"} if OLLAMA.key else {}
        return {"base_url": address, "client_kwargs": {"timeout": self._timeout, "headers": headers}}

    def _arguments(self, request: Request) -> JsonObject:
        dialect = self.dialect
        options = {
            "num_ctx": self._server_window,
            "num_predict": dialect.longest_reply(request),
            "temperature": dialect.temperature,
        }
        return {
            "options": _given(options),
            "reasoning": self._think,
            "response_format": dialect.response_format(request),
        }


def provider_connection(settings: Settings, dialect: Dialect) -> ProviderConnection:
    kinds = {ANTHROPIC: AnthropicConnection, GOOGLE: GoogleConnection, OLLAMA: OllamaConnection}
    return kinds.get(route_of(settings).provider, ProviderConnection)(settings, dialect)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
