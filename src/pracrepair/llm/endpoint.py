"""Sending one request to a live model, adapting to what it refuses."""

import logging
import time
from dataclasses import replace

from langchain_core.messages import AIMessage

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.llm import cancelling
from pracrepair.llm.announcing import announce_destination
from pracrepair.llm.client_errors import TIMED_OUT, fault_from, one_line
from pracrepair.llm.connection import Connection
from pracrepair.llm.conversion import CUT_OFF, from_langchain, reasoning_tokens, stated_cost, tokens_of
from pracrepair.llm.credentials import reason_to_withhold
from pracrepair.llm.dialect import Dialect
from pracrepair.llm.faults import KeyRefused, PassingFault, Refusal, retrying
from pracrepair.llm.messages import Reply, Request
from pracrepair.llm.own_chat import OwnConnection
from pracrepair.llm.own_model import OwnModel
from pracrepair.llm.pricing import price_of
from pracrepair.llm.providers import AZURE, OPENAI, route_of
from pracrepair.llm.reading import without_thinking
from pracrepair.llm.silent_cuts import CutDetector
from pracrepair.settings import Settings

log = logging.getLogger(__name__)


class Endpoint:
    """The model that the settings name, or a runnable that the caller made."""

    def __init__(self, settings: Settings, chat: "OwnModel | None" = None) -> None:
        self._settings = settings
        self._callers_own = chat is not None
        self._dialect = Dialect(
            settings.context_window, settings.reply_tokens, settings.temperature, effort=settings.reasoning_effort
        )
        self.connection = _connection(settings, chat, self._dialect)
        self.price = price_of(settings, self.connection.route)
        self._priced_by_replies = self._callers_own or self.connection.route.provider is AZURE or not self.price.known
        self._cuts = CutDetector()

    def respond(self, request: Request, node: str, deadline: float | None) -> Reply:
        while True:  # Each adaptation gives something up for good, so this ends.
            sent = self._dialect.shape(request)
            try:
                message = retrying(self._settings.retries, deadline)(self._send, sent, node, deadline)
            except KeyRefused:
                if not self._callers_own and (reason := reason_to_withhold(self.connection.route, self._settings)):
                    raise EnvironmentFault(f"The model endpoint wants a key. {reason}.") from None
                raise
            except Refusal as refusal:
                if not (change := self.connection.adapt(refusal, sent)):
                    raise
                log.warning("The model endpoint %s.", change)
            else:
                return self._learn_from(self._reply(message, sent), message, sent)

    def _send(self, request: Request, node: str, deadline: float | None) -> AIMessage:
        timeout = self._settings.request_timeout
        if deadline:
            timeout = min(timeout, max(deadline - time.monotonic(), 1))
        try:
            chat, messages = self.connection.chat(request, timeout), self.connection.messages(request)
            answer = cancelling.call(lambda: chat.invoke(messages, {"run_name": node}), timeout)
        except TimeoutError:
            raise PassingFault(TIMED_OUT) from None
        except Exception as error:
            if fault := fault_from(error, self.connection.route):
                raise fault from None
            if self._callers_own:
                raise
            raise _client_fault(error) from error
        if not isinstance(answer, str | AIMessage):
            raise UsageError(f"The model gave a {type(answer).__name__}. Give one that replies with a message or text.")
        return AIMessage(answer) if isinstance(answer, str) else answer

    def _reply(self, message: AIMessage, sent: Request) -> Reply:
        self._note_who_answered(message)
        tokens = tokens_of(message, sent)
        cost = stated_cost(message)
        if cost is None and self.price.known:
            cost = self.price.of(tokens)
        spent = {"input_tokens": tokens.input, "output_tokens": tokens.output, "cost": cost}
        return from_langchain(message, self.connection.author).model_copy(update=spent)

    def _note_who_answered(self, message: AIMessage) -> None:
        """Price a reply by the model that it names: deployments and proxies rename models, and runnables fall back."""
        name = message.response_metadata.get("model_name")
        if name and self._priced_by_replies:
            price = price_of(self._settings, replace(self.connection.route, model=str(name)))
            if price.listing or not self.price.known:
                self.price = price

    def _learn_from(self, reply: Reply, message: AIMessage, sent: Request) -> Reply:
        """Change the dialect by what a reply shows. Returns the reply, spoilt if the model had not read the prompt."""
        if change := self.connection.note_length(reply.output_tokens):
            log.warning("The model endpoint %s.", change)
        if self.connection.may_cut_prompts and (window := self._cuts.window_if_cut(sent, reply.input_tokens)):
            change = self._dialect.shrink(window) or "has too small a context window"
            log.warning("The model endpoint read only a part of the prompt: it %s.", change)
            return reply.model_copy(update={"defect": "the prompt had been cut short", "calls": (), "carried": None})
        if reply.defect == CUT_OFF and _mostly_reasoning(reply, message) and (change := self._dialect.grow(sent)):
            log.warning("The model %s.", change)
        return reply


def _connection(settings: Settings, chat: "OwnModel | None", dialect: Dialect) -> Connection:
    if chat is not None:
        return OwnConnection(chat, dialect)
    announce_destination(settings)
    route = route_of(settings)
    if route.compatible or route.provider in (OPENAI, AZURE):
        from pracrepair.llm.openai_chat import OpenAIConnection

        return OpenAIConnection(settings, dialect)
    from pracrepair.llm.provider_chat import provider_connection

    return provider_connection(settings, dialect)


def _client_fault(error: Exception) -> EnvironmentFault:
    """Words an error of a client library.

    Such a library checks some parameters itself, and trips over a reply that is not of its protocol.
    """
    said = one_line(f"{type(error).__name__}: {error}")
    if isinstance(error, ValueError):
        return Refusal(said)
    return EnvironmentFault(f"The model's client library failed. Check --model and --base-url. It said: {said}")


def _mostly_reasoning(reply: Reply, message: AIMessage) -> bool:
    visible = without_thinking(reply.content).strip()
    hidden = len(reply.reasoning) + len(reply.content) - len(visible)
    return not visible or hidden > len(visible) or reasoning_tokens(message) > reply.output_tokens / 2
