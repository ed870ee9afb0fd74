"""PracRepair: repairs a Java project with a failing test by debugging it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pracrepair.graph.workflow import build_graph

__all__ = ["build_graph"]


def __getattr__(name: str) -> object:
    # LangGraph takes a second to import, which `--help` and `inspect` should not pay.
    if name == "build_graph":
        return import_module("pracrepair.graph.workflow").build_graph
    raise AttributeError(f"module 'pracrepair' has no attribute {name!r}")
