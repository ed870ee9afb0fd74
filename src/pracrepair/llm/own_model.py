"""A LangChain model that the caller of `build_graph` brings."""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

OwnModel: TypeAlias = "BaseChatModel"


def name_of(chat: OwnModel) -> str:
    return str(getattr(chat, "model_name", "") or getattr(chat, "model", "") or type(chat).__name__)
