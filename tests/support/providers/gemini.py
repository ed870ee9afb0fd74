"""Google's Gemini API. Its client writes each request from the SDK's types, and reads each reply into them."""

import base64

from tests.support.providers.imitation import KEY, Imitation, require


class Gemini(Imitation):
    model = "google_genai:gemini-3.5-flash"
    rates = (1.5, 0.15, 1.5, 9)

    @property
    def environment(self):
        return {"GOOGLE_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.root}

    def error(self, message, status):
        return {"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}

    def answer(self, request, path, headers):
        require(path.startswith("/v1beta/models/gemini-3.5-flash:generateContent"), "Not found", 404)
        require(headers["x-goog-api-key"] == KEY, "API key not valid. Please pass a valid API key.")
        contents, config = request["contents"], request["generationConfig"]
        self._check(contents)
        messages = [
            (_role(content), "".join(part.get("text", "") for part in content["parts"])) for content in contents
        ]
        turn = self.think(messages, bool(request.get("tools")), config["maxOutputTokens"])
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in turn.calls]
        parts = parts or [{"text": turn.text}]
        parts[0]["thoughtSignature"] = base64.b64encode(self.sign().encode()).decode()
        blocks = [request.get("tools"), request.get("systemInstruction"), *contents]
        ends = range(1, len(blocks) + 1)
        fresh, read, written = self.use_cache(blocks, ends, ends)
        self.charge(fresh, read, written, turn.output_tokens)
        finish = "MAX_TOKENS" if turn.cut_off else "STOP"
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "modelVersion": "gemini-3.5-flash",
            "usageMetadata": {
                "promptTokenCount": fresh + read + written,
                "cachedContentTokenCount": read,
                "candidatesTokenCount": turn.output_tokens - turn.thinking_tokens,
                "thoughtsTokenCount": turn.thinking_tokens,
                "totalTokenCount": fresh + read + written + turn.output_tokens,
            },
        }

    def _check(self, contents):
        for content, following in zip(contents, [*contents[1:], {"parts": []}], strict=True):
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls:
                signature = base64.urlsafe_b64decode(calls[0].get("thoughtSignature", "")).decode(errors="replace")
                require(signature in self.signatures, "Function call is missing a thought_signature")
                results = [part for part in following["parts"] if "functionResponse" in part]
                require(len(results) == len(calls), "The number of function response parts must equal that of calls")


def _role(content):
    return "tool" if "functionResponse" in content["parts"][0] else content["role"]
