"""What the imitations of providers share: a scripted model behind the provider's rules, and a bill."""

import json
from typing import NamedTuple

from tests.support.endpoint import Endpoint, Raw

KEY = "key-of-the-provider"
THINKING_TOKENS = 700


class Refused(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


class Turn(NamedTuple):
    """What the scripted model did with the tokens that it was allowed."""

    text: str
    calls: list
    """Each is a name and a dict of arguments."""
    thinking_tokens: int
    output_tokens: int
    cut_off: bool


class Imitation(Endpoint):
    """`script` is given each request as Chat Completions would put it. `refusals` lists the rules that were broken."""

    model = ""
    """As `--model` names it."""
    rates = (0, 0, 0, 0)
    """Dollars a million tokens: fresh input, input read from the cache, input written to it, and output."""

    def __init__(self, script, thinking_tokens=THINKING_TOKENS):
        super().__init__(self._serve)
        self.root = self.url.removesuffix("/v1")
        self.refusals, self.signatures = [], []
        self.bill = self.tokens = self.cached_tokens = self.tool_turns = 0
        self._model_script, self._thinking_tokens = script, thinking_tokens
        self._cache = set()

    def _serve(self, request):
        try:
            return Raw(200, self.answer(request, self.paths[-1], self.headers[-1]))
        except Refused as refusal:
            self.refusals.append(str(refusal))
            return Raw(refusal.status, self.error(str(refusal), refusal.status))

    def error(self, message, status):
        return {"error": {"message": message, "type": "invalid_request_error"}}

    def think(self, messages, has_tools, limit):
        """Ask the script. Thinking comes first, and counts against the limit."""
        self.tool_turns += messages[-1][0] == "tool"
        plain = [{"role": role, "content": text} for role, text in messages]
        reply = self._model_script({"messages": plain, **({"tools": True} if has_tools else {})})
        if isinstance(reply, Raw):
            functions = [call["function"] for call in reply.body["choices"][0]["message"]["tool_calls"]]
            text, calls = "", [(function["name"], json.loads(function["arguments"])) for function in functions]
        else:
            text, calls = json.dumps(reply), []
        needed = self._thinking_tokens + count([text, calls])
        if needed > limit:
            return Turn("", [], limit, limit, cut_off=True)
        return Turn(text, calls, self._thinking_tokens, needed, cut_off=False)

    def sign(self):
        self.signatures.append(f"signature-{len(self.signatures):05}".ljust(24, "x"))
        return self.signatures[-1]

    def use_cache(self, blocks, stored_at, sought_at):
        """The tokens that are fresh, read and written, when prefixes are kept and found at those numbers of blocks."""
        read = max((end for end in sought_at if json.dumps(blocks[:end]) in self._cache), default=0)
        written = max(read, *stored_at, 0)
        self._cache |= {json.dumps(blocks[:end]) for end in stored_at}
        return (sum(map(count, part)) for part in (blocks[written:], blocks[:read], blocks[read:written]))

    def charge(self, fresh, read, written, output):
        self.bill += sum(n * rate for n, rate in zip((fresh, read, written, output), self.rates, strict=True)) / 1e6
        self.tokens += fresh + read + written + output
        self.cached_tokens += read


def count(value):
    """Denser than the product's own estimate, as real tokenisers can be."""
    return len(json.dumps(value)) // 3


def require(holds, message, status=400):
    if not holds:
        raise Refused(message, status)


def require_known(fields, sdk_type, *also):
    """Every field is one of an SDK's TypedDict."""
    unknown = fields.keys() - sdk_type.__annotations__.keys() - set(also)
    require(not unknown, f"Unknown parameters: {sorted(unknown)}")


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def text_of(content):
    return "".join(block.get("text", "") for block in blocks_of(content or ""))
