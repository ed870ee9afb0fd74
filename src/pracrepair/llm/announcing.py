"""What a user is told of the model as a run begins."""

import logging

from pracrepair.llm.credentials import advice_on_unused_keys, reason_to_withhold
from pracrepair.llm.pricing import price_of
from pracrepair.llm.providers import route_of
from pracrepair.settings import Settings

log = logging.getLogger(__name__)


def announce(settings: Settings) -> None:
    if settings.model is None:
        log.info(
            "No model is configured (OPENAI_API_KEY or --base-url), so fix patterns are searched instead.%s",
            advice_on_unused_keys(),
        )
    elif settings.replay:
        log.warning("This is a replay: the replies are recorded ones, from %s. No model is asked.", settings.replay)
    elif settings.uses_model and settings.max_cost is not None and not (price := price_of(settings)).known:
        log.warning(
            "The price of %s is unknown, so the cost limit assumes $%g and $%g a million tokens in and out. "
            "Give --input-price and --output-price to correct that.",
            settings.model,
            *price.rates,
        )


def announce_destination(settings: Settings) -> None:
    """Name the host that will get the project's code."""
    route = route_of(settings)
    log.info(
        "Requests for %s go to %s.", route.model, route.host or f"the address that {route.provider.module} chooses"
    )
    if reason := reason_to_withhold(route, settings):
        log.warning("%s.", reason)
