"""Reaching a model through the caller's own runnable, whose parameters stay as the caller set them."""

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable

from pracrepair.llm.connection import Chat, Connection, function_tools
from pracrepair.llm.dialect import Dialect
from pracrepair.llm.messages import JsonObject, Request
from pracrepair.llm.own_model import OwnModel, innermost, name_of
from pracrepair.llm.providers import OPENAI, PROVIDERS, Route

_ADDRESS_FIELDS = ("openai_api_base", "azure_endpoint", "base_url")


class OwnConnection(Connection):
    def __init__(self, chat: OwnModel, dialect: Dialect) -> None:
        super().__init__(_route_of(chat), dialect)
        self._chat = chat
        dialect.native_tools = _takes_tools(chat)
        # These are not ours to send, and so not ours to give up.
        dialect.temperature = dialect.reply_limit = dialect.effort = None
        dialect.structure = "text"
        dialect.cache_marks = False

    @property
    def protocol(self) -> str:
        return "the caller's runnable"

    @property
    def may_cut_prompts(self) -> bool:
        return True

    def chat(self, request: Request, timeout: float) -> Chat:
        return _with_tools(self._chat, function_tools(request)) if request.tools else self._chat


def _takes_tools(chat: Chat) -> bool:
    if isinstance(chat, BaseChatModel):
        return type(chat).bind_tools is not BaseChatModel.bind_tools
    if isinstance(chat, RunnableWithFallbacks):
        return all(map(_takes_tools, chat.runnables))
    if isinstance(chat, RunnableBindingBase):
        return _takes_tools(chat.bound)
    if isinstance(chat, DynamicRunnable):
        return _takes_tools(chat.default)
    # What follows the model in a chain may keep only its text, so a chain gets its tools as text.
    return not isinstance(chat, RunnableSequence) and hasattr(chat, "bind_tools")


def _with_tools(chat: Chat, tools: list[JsonObject]) -> Chat:
    """Rebuilds the wrappers around models that have the tools. A wrapper's own `bind_tools` would drop the wrapper."""
    if isinstance(chat, RunnableWithFallbacks):
        first, *others = (_with_tools(runnable, tools) for runnable in chat.runnables)
        return chat.model_copy(update={"runnable": first, "fallbacks": others})
    if isinstance(chat, RunnableBindingBase):
        return chat.model_copy(update={"bound": _with_tools(chat.bound, tools)})
    bound: Chat = chat.bind_tools(tools)  # type: ignore[attr-defined]
    return bound


def _route_of(chat: OwnModel) -> Route:
    """Returns the route as far as the runnable tells it, which serves only to find its price."""
    model = innermost(chat)
    module = type(model).__module__.partition(".")[0]
    provider = next((provider for provider in PROVIDERS.values() if provider.module == module), OPENAI)
    addresses = (getattr(model, field, None) for field in _ADDRESS_FIELDS)
    address = next((address for address in addresses if isinstance(address, str)), None)
    return Route(provider, name_of(chat), address, compatible=provider is OPENAI and address is not None)
