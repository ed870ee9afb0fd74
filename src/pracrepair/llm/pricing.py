"""What tokens cost."""

import functools
import warnings

from pracrepair.settings import Settings

CAUTIOUS_PRICES = (15.0, 75.0)
"""Dollars a million tokens, in and out, by which a cost cap is kept when the real price is unknown."""


def prices(settings: Settings) -> tuple[float, float] | None:
    """Dollars a million tokens, in and out. None when unknown."""
    if settings.input_price is not None and settings.output_price is not None:
        return settings.input_price, settings.output_price
    return _listed_prices(settings.model or "")


def cost(price: tuple[float, float], input_tokens: int, output_tokens: int) -> float:
    return (price[0] * input_tokens + price[1] * output_tokens) / 1e6


@functools.cache
def _listed_prices(model: str) -> tuple[float, float] | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The package announces its own retirement.
        from langchain_community.callbacks.openai_info import MODEL_COST_PER_1K_TOKENS as table

    name = model.lower().removeprefix("openai/")
    if name not in table or f"{name}-completion" not in table:
        return None
    return table[name] * 1000, table[f"{name}-completion"] * 1000
