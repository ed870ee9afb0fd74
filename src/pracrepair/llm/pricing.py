"""What tokens cost. The tables ship with their packages, and are never fetched."""

import functools
import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from pracrepair.llm.messages import Tokens
from pracrepair.llm.providers import OLLAMA, OPENAI, Route, route_of
from pracrepair.settings import Settings

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

CAUTIOUS_PRICES = (15.0, 75.0)
"""Dollars a million tokens, in and out, by which a cost cap is kept when the real price is unknown."""

_PAPERS_MODELS = ("gpt-3.5-turbo", "gpt-4o-2024-05-13")
_HOSTED_ONLY = re.compile(r"(gpt-\d|chatgpt-|codex-|o\d(-|$)|claude-|gemini-|grok-|deepseek-(chat|reasoner)$)")
"""Models that nobody can run at home. A server on loopback that offers one is a proxy, and somebody pays."""
_LOCAL_ENGINES = ("llamacpp", "vllm", "sglang", "library", "organization_owner")
"""The owner that llama.cpp, vLLM, SGLang, Ollama and LM Studio give in their lists of models."""


@dataclass(frozen=True)
class Listing:
    """A table's entry for a model."""

    source: str
    prices: "ModelPrice"
    window: int | None = None


@dataclass(frozen=True)
class Price:
    """A model's price. Each rate that the user gave outranks the table's; an unknown one is taken to be dear."""

    settings: Settings
    listing: Listing | None = None
    free: bool = False

    @property
    def known(self) -> bool:
        given = self.settings.input_price is not None and self.settings.output_price is not None
        return given or self.free or self.listing is not None

    @property
    def rates(self) -> tuple[float, float]:
        """Dollars a million tokens, in and out, for a short prompt that is not cached."""
        return round(self.of(Tokens(input=1)) * 1e6, 6), round(self.of(Tokens(output=1)) * 1e6, 6)

    def of(self, tokens: Tokens) -> float:
        """Dollars."""
        own = self.settings
        if own.cached_input_price is None:
            return self._of_input(tokens) + self._of_output(tokens)
        uncached = tokens.model_copy(update={"input": tokens.input - tokens.cache_read, "cache_read": 0})
        return own.cached_input_price * tokens.cache_read / 1e6 + self._of_input(uncached) + self._of_output(tokens)

    def _of_input(self, tokens: Tokens) -> float:
        if self.settings.input_price is not None:
            return self.settings.input_price * tokens.input / 1e6
        return self._listed(tokens)[0]

    def _of_output(self, tokens: Tokens) -> float:
        if self.settings.output_price is not None:
            return self.settings.output_price * tokens.output / 1e6
        return self._listed(tokens)[1]

    def _listed(self, tokens: Tokens) -> tuple[float, float]:
        if self.free:
            return 0.0, 0.0
        if not self.listing:
            return CAUTIOUS_PRICES[0] * tokens.input / 1e6, CAUTIOUS_PRICES[1] * tokens.output / 1e6
        from genai_prices import Usage

        usage = Usage(
            input_tokens=tokens.input,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            output_tokens=tokens.output,
        )
        dollars = self.listing.prices.calc_price(usage)
        return float(dollars["total_price"] - dollars["output_price"]), float(dollars["output_price"])


def price_of(settings: Settings, route: Route | None = None) -> Price:
    route = route or route_of(settings)
    if _runs_at_home(route):
        return Price(settings, free=True)
    return Price(settings, _listing(route))


def cost(price: tuple[float, float], input_tokens: int, output_tokens: int) -> float:
    return (price[0] * input_tokens + price[1] * output_tokens) / 1e6


def _runs_at_home(route: Route) -> bool:
    """Whether the model is known to cost nothing. An address on loopback does not show that: it may be a proxy's."""
    if route.model.endswith("cloud") or _HOSTED_ONLY.match(_without_maker(route.model)):
        return False
    if route.provider is OLLAMA:
        return route.host != "ollama.com"
    return route.provider is OPENAI and route.on_loopback and _is_local_engine(route.url or "")


@functools.cache
def _is_local_engine(url: str) -> bool:
    import httpx

    try:
        models = httpx.get(f"{url.rstrip('/')}/models", trust_env=False).json()["data"]
        return bool(models) and all(model["owned_by"] in _LOCAL_ENGINES for model in models)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        return False


@functools.cache
def _listing(route: Route) -> Listing | None:
    name = _without_maker(route.model)
    if name.startswith(_PAPERS_MODELS):
        return _in_langchain(name) or _in_genai_prices(route)
    return _in_genai_prices(route) or _in_langchain(name)


def _in_genai_prices(route: Route) -> Listing | None:
    from genai_prices.data_snapshot import get_snapshot

    name = _without_maker(route.model)
    # The same open model has a different price at each host, so only a hosted-only one is found by its name alone.
    searches: list[tuple[str, str | None, str | None]] = []
    if route.address:
        searches.append((route.model, None, route.address))
    if route.provider.priced_as and not (route.compatible and route.provider is OPENAI):
        searches.append((route.model.removeprefix("models/"), route.provider.priced_as, None))
    if _HOSTED_ONLY.match(name):
        searches.append((name, None, None))
    for model, provider, address in searches:
        try:
            _, found = get_snapshot().find_provider_model(model, None, provider, address)
        except LookupError:
            continue
        return Listing("genai-prices", found.get_prices(datetime.now(UTC)), found.context_window)
    return None


def _in_langchain(name: str) -> Listing | None:
    from genai_prices.types import ModelPrice

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The package announces its own retirement.
        from langchain_community.callbacks.openai_info import MODEL_COST_PER_1K_TOKENS as table

    if name not in table or f"{name}-completion" not in table:
        return None
    per_input, per_output = (Decimal(str(table[key])) * 1000 for key in (name, f"{name}-completion"))
    return Listing("langchain-community", ModelPrice(input_mtok=per_input, output_mtok=per_output))


def _without_maker(model: str) -> str:
    return model.lower().rpartition("/")[2]
