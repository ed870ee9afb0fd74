"""Providers that speak Chat Completions, each with its own additions."""

import json

from openai.types.chat import ChatCompletion

from tests.support.providers.imitation import KEY, Imitation, count, require


class _Compatible(Imitation):
    path = "/v1/chat/completions"

    @property
    def environment(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url}

    def answer(self, request, path, headers):
        require(path == self.path, "Not found", 404)
        require(headers["Authorization"] == f"Bearer {KEY}", "Invalid key", 401)
        for message in request["messages"]:
            if message.get("tool_calls"):
                self.check(message)
        messages = [(message["role"], message.get("content") or "") for message in request["messages"]]
        limit = request.get("max_completion_tokens") or request["max_tokens"]
        turn = self.think(messages, bool(request.get("tools")), limit)
        calls = [
            {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for n, (name, arguments) in enumerate(turn.calls)
        ]
        message = {"role": "assistant", "content": turn.text, "tool_calls": calls}
        prompt = count(messages)
        usage = {"prompt_tokens": prompt, "completion_tokens": turn.output_tokens}
        usage["total_tokens"] = prompt + turn.output_tokens
        self.charge(prompt, 0, 0, turn.output_tokens)
        choice = {"index": 0, "finish_reason": "length" if turn.cut_off else "stop", "message": message}
        body = {"id": "c", "object": "chat.completion", "created": 0, "model": request["model"], "choices": [choice]}
        ChatCompletion.model_validate(body | {"usage": usage})
        self.add(message, usage, turn)
        return body | {"usage": usage}

    def check(self, message):
        """The provider's rules for a tool call that comes back."""

    def add(self, message, usage, turn):
        """The provider's additions to a reply."""


class GeminiCompatible(_Compatible):
    model = "gemini-3.5-flash"
    rates = (1.5, 0, 0, 9)

    def check(self, message):
        signature = message["tool_calls"][0].get("extra_content", {}).get("google", {}).get("thought_signature")
        require(signature in self.signatures, "Function call is missing a thought_signature in functionCall parts")

    def add(self, message, usage, turn):
        usage["completion_tokens"] -= turn.thinking_tokens
        for call in message["tool_calls"]:
            call["id"] = ""
        if message["tool_calls"]:
            message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": self.sign()}}


class OpenRouter(_Compatible):
    """With the user's own key for the provider behind it, at prices that no table has."""

    model = "maker/newest"
    rates = (3.15, 0, 0, 21)

    def check(self, message):
        [detail] = message.get("reasoning_details") or [{}]
        require(detail.get("data") in self.signatures, "Reasoning details must be preserved in each request")

    def add(self, message, usage, turn):
        message["reasoning"] = "Let me see."
        message["reasoning_details"] = [{"type": "reasoning.encrypted", "data": self.sign()}]
        upstream = (usage["prompt_tokens"] * 3 + usage["completion_tokens"] * 20) / 1e6
        usage |= {"is_byok": True, "cost": upstream * 0.05, "cost_details": {"upstream_inference_cost": upstream}}


class DeepSeek(_Compatible):
    """Here with a model that runs at home, and thinks nothing."""

    model = "deepseek-r1:8b"
    owner = "library"

    def check(self, message):
        require("reasoning_content" in message, "The `reasoning_content` in the thinking mode must be passed back")

    def add(self, message, usage, turn):
        message["reasoning_content"] = ""


class OpenRouterByName(OpenRouter):
    model = "openrouter:maker/newest"

    @property
    def environment(self):
        return {"OPENROUTER_API_KEY": KEY, "OPENROUTER_API_BASE": self.url, "OPENAI_API_KEY": "for other work"}


class DeepSeekByName(DeepSeek):
    model = "deepseek:deepseek-chat"

    @property
    def environment(self):
        return {"DEEPSEEK_API_KEY": KEY, "DEEPSEEK_API_BASE": self.url, "OPENAI_API_KEY": "for other work"}


class Groq(_Compatible):
    """One of the providers for which the product has no code of its own."""

    model = "groq:openai/gpt-oss-120b"
    rates = (0.33, 0, 0, 0.71)
    path = "/openai/v1/chat/completions"

    @property
    def environment(self):
        return {"GROQ_API_KEY": KEY, "GROQ_API_BASE": self.root}
