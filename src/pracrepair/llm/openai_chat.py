"""langchain-openai's chat models, made to keep reasoning and to report every fault in our terms.

Importing this takes seconds, so only a run with a model does.
"""

import json
import os
import re
from typing import Any

import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from pracrepair.llm.credentials import api_key
from pracrepair.llm.faults import PassingFault, fault_of
from pracrepair.settings import Settings

_AZURE_API_VERSION = "2024-10-21"


class _Tolerant(BaseChatOpenAI):
    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        try:
            return super()._generate(messages, *args, **kwargs)
        except openai.APIStatusError as error:
            raise fault_of(error.status_code, _detail(error.response.text), error.response.headers) from None
        except openai.APITimeoutError:
            raise PassingFault("did not answer in time (see the setting request_timeout)") from None
        except openai.APIConnectionError as error:
            raise PassingFault(f"at {error.request.url} cannot be reached ({error.__cause__})") from None
        except json.JSONDecodeError:
            raise PassingFault("sent broken JSON") from None

    def _get_request_payload(self, input_: LanguageModelInput, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, **kwargs)
        for sent, message in zip(payload["messages"], self._convert_input(input_).to_messages(), strict=True):
            if reasoning := message.additional_kwargs.get("reasoning_content"):
                sent["reasoning_content"] = reasoning
        return payload

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        body = response.model_dump(warnings=False) if isinstance(response, openai.BaseModel) else response
        if not isinstance(body, dict):
            raise PassingFault(f"sent something other than a chat completion: {_detail(str(body))}")
        if error := body.get("error"):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            raise fault_of(int(code) if code.isdigit() else 500, _detail(json.dumps(error)), {})
        choice = next(iter(body.get("choices") or ()), None)
        message = choice.get("message") if isinstance(choice, dict) else None
        if not isinstance(message, dict):
            raise PassingFault(f"sent a reply with no message: {_detail(json.dumps(body))}")
        message["role"] = "assistant"
        for call in message.get("tool_calls") or ():
            function = call["function"] = call.get("function") or {}
            function["name"] = function.get("name") or "unnamed"
            if not isinstance(function.get("arguments"), str):
                function["arguments"] = json.dumps(function.get("arguments") or {})
        result = super()._create_chat_result(body, generation_info)
        kept = {"reasoning_content": message.get("reasoning_content"), "refusal": message.get("refusal")}
        result.generations[0].message.additional_kwargs |= kept
        return result


class _Compatible(_Tolerant, ChatOpenAI):
    pass


class _Azure(_Tolerant, AzureChatOpenAI):
    pass


def connect(settings: Settings) -> BaseChatOpenAI:
    options: dict[str, Any] = {
        "model": settings.model,
        "api_key": api_key(settings),
        "max_retries": 0,
        "timeout": settings.request_timeout,
        "disable_streaming": True,
        "use_responses_api": False,
    }
    if not settings.base_url and os.environ.get("AZURE_OPENAI_ENDPOINT"):
        version = os.environ.get("OPENAI_API_VERSION", _AZURE_API_VERSION)
        return _Azure(azure_deployment=settings.model, api_version=version, **options)
    return _Compatible(base_url=settings.base_url, **options)


def _detail(body: str) -> str:
    """An error body in one short line. Some servers echo the key, and proxies answer in HTML."""
    text = re.sub(r"<[^>]*>", " ", body) if body.lstrip().startswith("<") else body
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"):
        if len(key := os.environ.get(name, "").strip()) > 7:
            text = text.replace(key, f"[{name}]")
    return " ".join(text.split())[:600]
