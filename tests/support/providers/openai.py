"""OpenAI and Azure OpenAI with a reasoning model."""

import json
from itertools import pairwise

from openai.types.chat import ChatCompletion
from openai.types.responses import Response, ResponseFormatTextJSONSchemaConfigParam, ResponseInputTextParam
from openai.types.responses.response_create_params import ResponseCreateParamsBase

from tests.support.providers.imitation import KEY, Imitation, blocks_of, count, require, require_known, text_of


class OpenAI(Imitation):
    model = "gpt-6.1-sol"
    rates = (2, 0.1, 2.5, 10)
    base = "/v1"

    @property
    def environment(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": self.url}

    def answer(self, request, path, headers):
        require(headers["Authorization"] == f"Bearer {KEY}", "Incorrect API key provided", 401)
        require(request["model"] == self.model, "model_not_found", 404)
        require(request.get("temperature", 1) == 1, "Unsupported parameter: 'temperature'")
        if path == f"{self.base}/chat/completions":
            return self._complete(request)
        require(path == f"{self.base}/responses", "Resource not found", 404)
        self._check(request)
        return self._respond(request)

    def _complete(self, request):
        require(
            "tools" not in request,
            f"Function tools with reasoning_effort are not supported for {self.model} in /v1/chat/completions. "
            "Please use /v1/responses instead.",
        )
        messages = [(message["role"], message["content"]) for message in request["messages"]]
        turn = self.think(messages, False, request["max_completion_tokens"])
        prompt = count(messages)
        self.charge(prompt, 0, 0, turn.output_tokens)
        usage = {"prompt_tokens": prompt, "completion_tokens": turn.output_tokens}
        choice = {
            "index": 0,
            "finish_reason": "length" if turn.cut_off else "stop",
            "message": {"role": "assistant", "content": turn.text},
        }
        usage["total_tokens"] = sum(usage.values())
        reply = ChatCompletion(
            id="c", object="chat.completion", created=0, model=self.model, choices=[choice], usage=usage
        )
        return reply.to_dict()

    def _check(self, request):
        require_known(request, ResponseCreateParamsBase, "stream")
        require("temperature" not in request, "Unsupported parameter: 'temperature'")
        require(all("name" in tool for tool in request.get("tools", ())), "Missing parameter: 'tools[0].name'")
        if form := request.get("text", {}).get("format"):
            require_known(form, ResponseFormatTextJSONSchemaConfigParam)
        items = request["input"]
        answered = {item["call_id"] for item in items if item["type"] == "function_call_output"}
        for before, item in pairwise(items):
            if item["type"] == "reasoning":
                require(item.get("encrypted_content") in self.signatures, "Items are not persisted", 404)
            if item["type"] == "function_call":
                require(item["call_id"] in answered, "No tool output found for function call")
                require(before["type"] in ("reasoning", "function_call"), "A call came without its 'reasoning' item")
            if item.get("role") == "user" and isinstance(item["content"], list):
                for block in item["content"]:
                    require_known(block, ResponseInputTextParam)

    def _respond(self, request):
        items = request["input"]
        messages = [(item.get("role", "tool"), item.get("output") or text_of(item.get("content"))) for item in items]
        turn = self.think(messages, "tools" in request, request["max_output_tokens"])
        number = len(self.requests)
        output = [{"type": "reasoning", "id": f"rs_{number}", "summary": []}]
        if "reasoning.encrypted_content" in request.get("include", ()):
            output[0]["encrypted_content"] = self.sign()
        for n, (name, arguments) in enumerate(turn.calls):
            ids = {"id": f"fc_{number}_{n}", "call_id": f"call_{number}_{n}"}
            output.append({"type": "function_call", "name": name, "arguments": json.dumps(arguments), **ids})
        if turn.text:
            text = {"type": "output_text", "text": turn.text, "annotations": []}
            output.append({"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]})
        return Response(
            id=f"resp_{number}",
            object="response",
            created_at=0,
            model=OpenAI.model,
            output=output,
            parallel_tool_calls=True,
            tool_choice="auto",
            tools=[],
            status="incomplete" if turn.cut_off else "completed",
            incomplete_details={"reason": "max_output_tokens"} if turn.cut_off else None,
            usage=self._usage(request, turn),
        ).to_dict()

    def _usage(self, request, turn):
        """The cache is kept and searched only at breakpoints: the explicit ones, and one at the end."""
        blocks = [request.get("tools"), request.get("text")]
        marks = []
        for item in request["input"]:
            for block in blocks_of(item.get("content") or [item]):
                blocks.append(block.get("text", block))
                if "prompt_cache_breakpoint" in block:
                    marks.append(len(blocks))
        marks.append(len(blocks))
        fresh, read, written = self.use_cache(blocks, marks[-4:], marks)
        self.charge(fresh, read, written, turn.output_tokens)
        return {
            "input_tokens": fresh + read + written,
            "input_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            "output_tokens": turn.output_tokens,
            "output_tokens_details": {"reasoning_tokens": turn.thinking_tokens},
            "total_tokens": fresh + read + written + turn.output_tokens,
        }


class Azure(OpenAI):
    """The deployment's name tells nothing of the model, which only the replies name."""

    model = "our-deployment"
    base = "/openai/v1"

    @property
    def environment(self):
        return {"AZURE_OPENAI_API_KEY": KEY, "AZURE_OPENAI_ENDPOINT": f"{self.root}/"}

    def answer(self, request, path, headers):
        require(
            "api-version=2024-10-21" not in path, "Model is enabled only for api versions 2024-12-01-preview and later"
        )
        return super().answer(request, path, headers)
