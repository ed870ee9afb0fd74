"""langchain-openai's chat models, made to bear with compatible servers and to keep their reasoning."""

import json
import uuid
from typing import Any

import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatResult
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI

from pracrepair.llm.client_errors import fault_in_body, one_line
from pracrepair.llm.faults import PassingFault
from pracrepair.llm.messages import JsonObject

_CARRIED_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
"""The fields of a message that go back as they came: DeepSeek's, OpenRouter's two, and Gemini's."""
_CALL_SIGNATURES = "extra_content_by_call"


class _Tolerant(BaseChatOpenAI):
    def _get_request_payload(self, input_: LanguageModelInput, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, **kwargs)
        for sent, message in zip(payload["messages"], self._convert_input(input_).to_messages(), strict=True):
            kept = message.additional_kwargs
            sent.update({name: kept[name] for name in _CARRIED_FIELDS if name in kept})
            for call in sent.get("tool_calls", ()):
                if signature := kept.get(_CALL_SIGNATURES, {}).get(call["id"]):
                    call["extra_content"] = signature
        return payload

    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        body = response.model_dump(warnings=False) if isinstance(response, openai.BaseModel) else response
        message = _message_in(body)
        message["role"] = "assistant"
        signatures: JsonObject = {}
        for call in message.get("tool_calls") or ():
            _mend(call)
            if call.get("extra_content"):
                call["id"] = call.get("id") or f"call_{uuid.uuid4().hex}"
                signatures.setdefault(call["id"], call["extra_content"])
        result = super()._create_chat_result(body, generation_info)
        kept = {name: message[name] for name in (*_CARRIED_FIELDS, "refusal") if message.get(name) is not None}
        result.generations[0].message.additional_kwargs |= kept | {_CALL_SIGNATURES: signatures or None}
        return result


class CompatibleChat(_Tolerant, ChatOpenAI):
    pass


class AzureDeploymentChat(_Tolerant, AzureChatOpenAI):
    pass


def _message_in(body: object) -> JsonObject:
    """The completion's message. A server that has answered 200 already reports its errors in the body."""
    if not isinstance(body, dict):
        raise PassingFault(f"sent something other than a chat completion: {one_line(str(body))}")
    choice = next(iter(body.get("choices") or ()), None)
    choice = choice if isinstance(choice, dict) else {}
    if error := body.get("error") or choice.get("error"):
        raise fault_in_body(error)
    message = choice.get("message")
    if not isinstance(message, dict) or choice.get("finish_reason") == "error":
        raise PassingFault(f"sent a reply with no message: {one_line(json.dumps(body))}")
    return message


def _mend(call: JsonObject) -> None:
    function = call["function"] = call.get("function") or {}
    function["name"] = function.get("name") or "unnamed"
    if not isinstance(function.get("arguments"), str):
        function["arguments"] = json.dumps(function.get("arguments") or {})
