"""Reaching OpenAI, Azure OpenAI and compatible servers, by whichever of OpenAI's APIs they have.

Importing this takes seconds, so only a run with a model does.
"""

import os
import re
from enum import StrEnum
from typing import Any

import openai
from langchain_core.messages import BaseMessage
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from pracrepair.llm.caching import with_cache_marks
from pracrepair.llm.chat_completions import AzureDeploymentChat, CompatibleChat
from pracrepair.llm.connection import Chat, Connection, function_tools
from pracrepair.llm.credentials import api_key
from pracrepair.llm.dialect import Dialect
from pracrepair.llm.faults import NotFound, Refusal
from pracrepair.llm.messages import JsonObject, Request
from pracrepair.llm.providers import AZURE, Route, route_of
from pracrepair.settings import Settings

_AZURE_API_VERSION = "2024-10-21"
_WANTS_RESPONSES = re.compile(r"v1/responses|responses api|not a chat model|enabled only for api.versions", re.I)
_CACHE_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}
_MOST_CACHE_MARKS = 40


class Api(StrEnum):
    RESPONSES = "OpenAI's Responses API"
    CHAT = "OpenAI's Chat Completions"
    DEPLOYMENT = "Azure's versioned Chat Completions"


class OpenAIConnection(Connection):
    def __init__(self, settings: Settings, dialect: Dialect) -> None:
        super().__init__(route_of(settings), dialect)
        self._settings = settings
        self._apis = _apis(self.route)
        """The server's possible APIs, the one in use first. One that the server does not have is struck out."""
        self._tried_responses = False
        self._client = connect(settings, self._apis[0])

    @property
    def protocol(self) -> str:
        return self._apis[0]

    @property
    def may_cut_prompts(self) -> bool:
        return self.route.address is not None and self.route.provider is not AZURE

    def chat(self, request: Request, timeout: float) -> Chat:
        # In the body as it stands: as arguments, the client would rename some and parse the reply itself.
        responses = self.protocol is Api.RESPONSES
        body = self._responses_parameters(request) if responses else self.dialect.parameters(request)
        chat = self._client.bind_tools(function_tools(request)) if request.tools else self._client
        return chat.bind(extra_body=body, timeout=timeout)

    def messages(self, request: Request) -> list[BaseMessage]:
        messages = super().messages(request)
        if self.protocol is Api.RESPONSES and self.dialect.cache_marks:
            return with_cache_marks(messages, _CACHE_MARK, _MOST_CACHE_MARKS)
        if self.dialect.demands_reasoning:
            for message in messages:
                if message.type == "ai":
                    message.additional_kwargs.setdefault("reasoning_content", "")
        return messages

    def served_window(self) -> int | None:
        if not self.route.compatible:
            return None
        try:
            listed = self._client.root_client.models.with_raw_response.list(timeout=10).http_response.json()["data"]
            [model] = [model for model in listed if model["id"] == self.route.model or len(listed) == 1]
        except (openai.OpenAIError, ValueError, LookupError, TypeError):
            return None
        # As vLLM, OpenRouter and llama.cpp name it.
        stated = model.get("max_model_len") or model.get("context_length") or (model.get("meta") or {}).get("n_ctx")
        return stated if isinstance(stated, int) else None

    def adapt(self, refusal: Refusal, sent: Request) -> str | None:
        self._tried_responses |= self.protocol is Api.RESPONSES
        if _WANTS_RESPONSES.search(refusal.complaint) and not self._tried_responses:
            return self._use([Api.RESPONSES, *self._apis], "asks for another API")
        if isinstance(refusal, NotFound) and len(self._apis) > 1 and not refusal.names_model:
            return self._use(self._apis[1:], f"does not have {self.protocol}")
        return super().adapt(refusal, sent)

    def note_length(self, output_tokens: int) -> str | None:
        return None if self.protocol is Api.RESPONSES else self.dialect.note_length(output_tokens)

    def _use(self, apis: list[Api], reason: str) -> str:
        self._apis = apis
        self._client = connect(self._settings, apis[0])
        return f"{reason}; using {self.protocol}"

    def _responses_parameters(self, request: Request) -> JsonObject:
        dialect = self.dialect
        body: JsonObject = {}
        if dialect.temperature not in (None, 1):  # Reasoning models refuse the parameter, and 1 is the default.
            body["temperature"] = dialect.temperature
        if dialect.reply_limit:
            body["max_output_tokens"] = dialect.longest_reply(request)
        if dialect.effort:
            body["reasoning"] = {"effort": dialect.effort}
        if dialect.returns_reasoning:
            body["include"] = ["reasoning.encrypted_content"]
        if form := dialect.response_format(request):
            body["text"] = {"format": {"type": form["type"], **form.get("json_schema", {})}}
        return body


def connect(settings: Settings, api: Api = Api.CHAT) -> BaseChatOpenAI:
    route, key = route_of(settings), api_key(settings)
    options: dict[str, Any] = {
        "model": route.model,
        "api_key": key,
        "max_retries": 0,
        "timeout": settings.request_timeout,
        "disable_streaming": True,
        "use_responses_api": api is Api.RESPONSES,
    }
    address = route.url
    if address and route.provider is AZURE:
        resource = re.sub(r"(/openai(/v1)?)?/*$", "", address, count=1)
        if api is Api.DEPLOYMENT:
            version = os.environ.get("OPENAI_API_VERSION") or _AZURE_API_VERSION
            return AzureDeploymentChat(
                azure_endpoint=resource, azure_deployment=route.model, api_version=version, **options
            )
        address = f"{resource}/openai/v1/"
        options["default_headers"] = {"api-key": key}
    if api is Api.RESPONSES:
        # The user's code is not to be stored at OpenAI, so reasoning travels with each request, encrypted.
        return ChatOpenAI(base_url=address, store=False, output_version="responses/v1", **options)
    return CompatibleChat(base_url=address, **options)


def _apis(route: Route) -> list[Api]:
    if route.compatible:
        return [Api.CHAT]
    if route.provider is not AZURE:
        return [Api.RESPONSES, Api.CHAT]
    return [Api.DEPLOYMENT] if os.environ.get("OPENAI_API_VERSION") else [Api.RESPONSES, Api.CHAT, Api.DEPLOYMENT]
