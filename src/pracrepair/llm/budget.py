"""Whether a run can afford its next request, and how long a reply."""

import time

from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.llm.messages import Reply, Request, Tokens
from pracrepair.llm.pricing import Price
from pracrepair.settings import Limit, Settings

_FIRST_REPLY_TOKENS = 500
_SHORTEST_REPLY_TOKENS = 100
_COUNTING_MARGIN = 1.5
"""The factor by which a provider's count of a prompt's tokens may pass our estimate."""


class BudgetSpent(Exception):
    """A limit of time, tokens or cost is reached. The run ends with its findings."""

    def __init__(self, limit: Limit, message: str) -> None:
        super().__init__(message)
        self.limit: Limit = limit


def require_time(settings: Settings, deadline: float | None) -> None:
    if deadline and time.monotonic() >= deadline:
        raise BudgetSpent("max_time", f"the time limit of {settings.max_time:g} s is reached")


def require_tokens(request: Request, settings: Settings, log: ExchangeLog) -> None:
    if log.usage.tokens + request.tokens > settings.max_tokens:
        raise BudgetSpent("max_tokens", f"the next request would pass the limit of {settings.max_tokens:,} tokens")


def affordable_reply(request: Request, max_cost: float, price: Price, log: ExchangeLog) -> int | None:
    """The most tokens of reply that keep the run within its cost limit; None if they are free."""
    prompt_tokens = _most_prompt_tokens(request, log)
    prompt = max(
        price.of(Tokens(input=prompt_tokens)), price.of(Tokens(input=prompt_tokens, cache_write=prompt_tokens))
    )
    left = max_cost - sum(_cost(exchange.reply, price) for exchange in log.exchanges) - prompt
    # A long prompt can make the reply dearer too.
    per_token = price.of(Tokens(input=prompt_tokens, output=1)) - price.of(Tokens(input=prompt_tokens))
    if not price.known and log.exchanges and (last := log.exchanges[-1].reply).cost and last.output_tokens:
        per_token = min(per_token, last.cost / last.output_tokens)  # What the endpoint charged bounds the real rate.
    usage = log.usage
    likely_reply = usage.output_tokens // usage.requests if usage.requests else _FIRST_REPLY_TOKENS
    if left < per_token * max(likely_reply, _SHORTEST_REPLY_TOKENS):
        raise BudgetSpent("max_cost", f"the next request would pass the cost limit of ${max_cost:g}")
    return int(left / per_token) if per_token else None


def _cost(reply: Reply, price: Price) -> float:
    if reply.cost is None:
        return price.of(Tokens(input=reply.input_tokens, output=reply.output_tokens))
    return reply.cost


def _most_prompt_tokens(request: Request, log: ExchangeLog) -> int:
    estimate = int(request.tokens * _COUNTING_MARGIN)
    last = log.exchanges[-1] if log.exchanges else None
    if not last or not last.request:
        return estimate
    # What we cannot see is billed too: a provider's own preamble, and reasoning that goes back.
    unseen = max(last.reply.input_tokens - int(last.request.tokens * _COUNTING_MARGIN), 0)
    reasoning = last.reply.output_tokens if last.reply.calls else 0
    return estimate + unseen + reasoning
