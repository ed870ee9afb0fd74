"""Ollama's own chat API."""

from ollama import ChatResponse
from ollama._types import ChatRequest

from tests.support.providers.imitation import Imitation, count, require

DEFAULT_WINDOW = 4096


class Ollama(Imitation):
    model = "ollama:qwen3:8b"

    @property
    def environment(self):
        return {"OLLAMA_HOST": self.root.removeprefix("http://")}

    def error(self, message, status):
        return {"error": message}

    def answer(self, request, path, headers):
        require(path == "/api/chat" and request["model"] == "qwen3:8b", "model not found", 404)
        asked = ChatRequest.model_validate(request)
        require(not isinstance(asked.think, str), f'think value "{asked.think}" is not supported for this model')
        options = request.get("options", {})
        read = fitting(request["messages"], options.get("num_ctx", DEFAULT_WINDOW))
        require(read == request["messages"], "Ollama would have dropped messages here, without a word")
        for message in asked.messages:
            require(not message.get("tool_calls") or message["thinking"] in self.signatures, "The thought was lost")
        messages = [(message["role"], message.get("content", "")) for message in read]
        turn = self.think(messages, bool(asked.tools), options.get("num_predict", DEFAULT_WINDOW))
        self.charge(count(read), 0, 0, turn.output_tokens)
        calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in turn.calls]
        return ChatResponse(
            model=asked.model,
            message={"role": "assistant", "content": turn.text, "thinking": self.sign(), "tool_calls": calls},
            done=True,
            done_reason="length" if turn.cut_off else "stop",
            prompt_eval_count=count(read),
            eval_count=turn.output_tokens,
        ).model_dump(exclude_none=True)


def fitting(messages, window):
    """What Ollama reads: the system message, and as many whole messages from the end as fit."""
    system, *others = messages
    while len(others) > 1 and count([system, *others]) > window:
        del others[0]
    return [system, *others]
