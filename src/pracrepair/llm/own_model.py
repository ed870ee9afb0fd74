"""A LangChain model that the caller of `build_graph` brings."""

from typing import TYPE_CHECKING, Any, TypeAlias

from pracrepair.errors import UsageError

if TYPE_CHECKING:
    from langchain_core.language_models import LanguageModelInput
    from langchain_core.runnables import Runnable

OwnModel: TypeAlias = "Runnable[LanguageModelInput, Any]"
"""Any runnable that takes messages and gives a message or text."""


def name_of(chat: OwnModel) -> str:
    if not hasattr(chat, "invoke"):
        raise UsageError(
            f"build_graph's model must be a LangChain chat model or runnable, not {type(chat).__name__}. "
            'To name a model, invoke the graph with {"model": NAME}.'
        )
    model = innermost(chat)
    names = (getattr(model, field, None) for field in ("model_name", "model", "model_id"))
    return next((name for name in names if name and isinstance(name, str)), type(model).__name__)


def innermost(chat: OwnModel) -> OwnModel:
    """The model inside `.bind()`, `.with_retry()`, `.with_fallbacks()`, `.configurable_fields()` or a chain."""
    from langchain_core.language_models import BaseLanguageModel

    fields = vars(chat)  # Wrappers pass unknown attributes on to what they wrap.
    wrapped: list[Any] = [fields.get(name) for name in ("bound", "runnable", "default")]
    for inner in (*wrapped, *getattr(chat, "steps", ())):
        if hasattr(inner, "invoke") and isinstance(model := innermost(inner), BaseLanguageModel):
            return model
    return chat
