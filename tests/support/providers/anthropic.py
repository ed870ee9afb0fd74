"""Anthropic's Messages API with a model that thinks."""

from anthropic.types import Message, OutputConfigParam, ToolParam
from anthropic.types.message_create_params import MessageCreateParamsBase

from tests.support.providers.imitation import KEY, Imitation, blocks_of, require, require_known, text_of


class Anthropic(Imitation):
    model = "anthropic:claude-sonnet-5-5"
    rates = (2, 0.1, 2.5, 10)

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.root}

    def error(self, message, status):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def answer(self, request, path, headers):
        require(path == "/v1/messages" and request["model"] == "claude-sonnet-5-5", "Not found", 404)
        require(headers["Authorization"] == f"Bearer {KEY}", "Invalid key", 401)
        self._check(request)
        messages = [(_role(message), text_of(message["content"])) for message in request["messages"]]
        turn = self.think(messages, "tools" in request, request["max_tokens"])
        content = [{"type": "thinking", "thinking": "Let me see.", "signature": self.sign()}]
        if turn.text:
            content.append({"type": "text", "text": turn.text})
        for n, (name, arguments) in enumerate(turn.calls):
            content.append(
                {"type": "tool_use", "id": f"toolu_{len(self.requests)}_{n}", "name": name, "input": arguments}
            )
        return Message(
            id="msg",
            type="message",
            role="assistant",
            model=request["model"],
            content=content,
            stop_reason="max_tokens" if turn.cut_off else "tool_use" if turn.calls else "end_turn",
            usage=self._usage(request, turn),
        ).to_dict()

    def _check(self, request):
        require_known(request, MessageCreateParamsBase, "stream")
        require_known(request.get("output_config", {}), OutputConfigParam)
        for tool in request.get("tools", ()):
            require_known(tool, ToolParam)
        messages = request["messages"]
        for message, following in zip(messages, [*messages[1:], {"content": []}], strict=True):
            blocks = blocks_of(message["content"])
            require(all(block.get("text", "x").strip() for block in blocks), "text content blocks must be non-empty")
            calls = {block["id"] for block in blocks if block["type"] == "tool_use"}
            results = {block.get("tool_use_id") for block in blocks_of(following["content"])}
            require(calls <= results, "`tool_use` ids were found without `tool_result` blocks immediately after")
            if calls:
                require(
                    blocks[0]["type"] == "thinking", "Expected `thinking` or `redacted_thinking`, but found `tool_use`"
                )
                require(blocks[0]["signature"] in self.signatures, "Invalid `signature` in `thinking` block")

    def _usage(self, request, turn):
        """The cache is kept only at marks, and searched at each block's end up to 20 blocks before one."""
        blocks = [request.get("tools"), request.get("system"), request.get("output_config")]
        marks = []
        for message in request["messages"]:
            for block in blocks_of(message["content"]):
                blocks.append(block.get("text", block))
                if "cache_control" in block:
                    marks.append(len(blocks))
        if "cache_control" in request:
            marks.append(len(blocks))
        require(len(marks) <= 4, "A maximum of 4 blocks with cache_control may be provided")
        sought = [end for mark in marks for end in range(max(mark - 20, 1), mark + 1)]
        fresh, read, written = self.use_cache(blocks, marks, sought)
        self.charge(fresh, read, written, turn.output_tokens)
        return {
            "input_tokens": fresh,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
            "output_tokens": turn.output_tokens,
            "output_tokens_details": {"thinking_tokens": turn.thinking_tokens},
        }


def _role(message):
    return "tool" if blocks_of(message["content"])[0]["type"] == "tool_result" else message["role"]
