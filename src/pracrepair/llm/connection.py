"""What `Endpoint` needs of a provider's client library."""

from abc import ABC, abstractmethod
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable

from pracrepair.llm.conversion import to_langchain
from pracrepair.llm.dialect import Dialect
from pracrepair.llm.faults import Refusal
from pracrepair.llm.messages import JsonObject, Request
from pracrepair.llm.providers import Route

Chat = Runnable[LanguageModelInput, Any]


class Connection(ABC):
    """One way of reaching a model, in the form that the dialect says it accepts."""

    def __init__(self, route: Route, dialect: Dialect) -> None:
        self.route = route
        self.dialect = dialect

    @property
    @abstractmethod
    def protocol(self) -> str:
        """The protocol's name, for people."""

    @property
    def may_cut_prompts(self) -> bool:
        """Whether the server may drop a part of a long prompt in place of refusing it."""
        return False

    @property
    def author(self) -> str:
        return f"{self.route.model} over {self.protocol}"

    @abstractmethod
    def chat(self, request: Request, timeout: float) -> Chat:
        """The model, bound to the request's tools and parameters."""

    def messages(self, request: Request) -> list[BaseMessage]:
        return [to_langchain(message, self.author) for message in request.messages]

    def served_window(self) -> int | None:
        """Ask the server for its context window. None if it does not tell."""
        return None

    def adapt(self, refusal: Refusal, sent: Request) -> str | None:
        """Change what a refusal objects to, and say what changed. None if nothing can."""
        return self.dialect.adapt(refusal.complaint, sent) if refusal.of_form else None

    def note_length(self, output_tokens: int) -> str | None:
        """Change how the reply limit is sent if a reply shows that it was ignored, and say so."""
        return None


def function_tools(request: Request) -> list[JsonObject]:
    return [{"type": "function", "function": tool} for tool in request.tools]
