"""What a user is told of the model as a run begins."""

import logging

from pracrepair.llm.pricing import CAUTIOUS_PRICES, prices
from pracrepair.settings import Settings

log = logging.getLogger(__name__)


def announce(settings: Settings) -> None:
    if settings.model is None:
        log.info("No model is configured (OPENAI_API_KEY or --base-url), so fix patterns are searched instead.")
    elif settings.replay:
        log.warning("This is a replay: the replies are recorded ones, from %s. No model is asked.", settings.replay)
    elif settings.uses_model and settings.max_cost is not None and not prices(settings):
        log.warning(
            "The price of %s is unknown, so the cost limit assumes $%g and $%g a million tokens in and out. "
            "Set input_price and output_price to correct that.",
            settings.model,
            *CAUTIOUS_PRICES,
        )
