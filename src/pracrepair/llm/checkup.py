"""Trying a model with all that a repair asks of it, for a few hundred tokens."""

import contextlib
import tempfile
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.endpoint import Endpoint
from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.llm.messages import JsonObject, Prompt
from pracrepair.llm.model import Model
from pracrepair.llm.pricing import Price
from pracrepair.llm.reading import UnusableReply
from pracrepair.settings import Settings, override
from pracrepair.values.decisions import Answer

_SYSTEM = "You debug Java programs. Be brief."
_WITH_A_TOOL = "# Your task\nAnswer this question: what does Cart#total return? Call get_code_of_method first."
_WITHOUT_TOOLS = "# Your task\nAnswer this question: what does `int total() { return 42; }` return?"


class _CodeReader:
    """A tool over a project of one method."""

    specifications = (
        {
            "name": "get_code_of_method",
            "description": "The source of a method, given as Class#method.",
            "parameters": {"type": "object", "properties": {"method": {"type": "string"}}, "required": ["method"]},
        },
    )

    def __init__(self) -> None:
        self.called = False

    def call(self, name: str, arguments: JsonObject) -> str:
        self.called = True
        return "int total() { return 42; }"


def check_model(settings: Settings) -> str:
    """Have one tool called and one structured reply made, and describe the endpoint. Raises if either fails."""
    brief = override(settings, {"retries": 0, "request_timeout": min(settings.request_timeout, 120)})
    brief = brief.model_copy(update={"max_cost": None, "max_tokens": Settings().max_tokens})
    endpoint, reader = Endpoint(brief), _CodeReader()
    next_step = "Choose a stronger --model"
    with tempfile.TemporaryDirectory() as folder:
        log = ExchangeLog(Path(folder))
        model = Model(endpoint, log, brief, None)
        with contextlib.suppress(UnusableReply):  # The form of a reply is the second check.
            model.decide(Prompt("doctor", 1, _SYSTEM, _WITH_A_TOOL), Answer, tools=reader, tool_turns=1)
        if not reader.called:
            raise EnvironmentFault(
                f"{settings.model} answers, but made no tool call when told to. {next_step}, or start its server "
                "with tool calls (--enable-auto-tool-choice in vLLM, --jinja in llama.cpp)."
            )
        try:
            model.decide(Prompt("doctor", 2, _SYSTEM, _WITHOUT_TOOLS), Answer)
        except UnusableReply as fault:
            raise EnvironmentFault(f"{settings.model} gave no usable structured reply: {fault}. {next_step}.") from None
    connection = endpoint.connection
    tool_call = "a tool call" if connection.dialect.native_tools else "a tool call as text"
    return (
        f"{settings.model} made {tool_call} and a structured reply over {connection.protocol}; "
        f"{_window(endpoint)}; {_price(endpoint.price)}. This check: {log.usage}"
    )


def _window(endpoint: Endpoint) -> str:
    used, listing = endpoint.connection.dialect.window, endpoint.price.listing
    window = endpoint.connection.served_window() or (listing.window if listing else None)
    if window and window < used:
        return f"its window is {window:,} tokens, so set context_window to that"
    if window:
        return f"its window is {window:,} tokens, and prompts are fitted to {used:,}"
    return f"its window is taken to be {used:,} tokens (the setting context_window)"


def _price(price: Price) -> str:
    if not price.known:
        return "its price is unknown (give --input-price and --output-price)"
    if not any(price.rates):
        return "its price is $0, so it is free"
    own = price.settings.input_price is not None or price.settings.output_price is not None
    source = price.listing.source if price.listing and not own else "your settings"
    return f"its price is ${price.rates[0]:g} in and ${price.rates[1]:g} out a million tokens, by {source}"
