"""The variants of the method. Each is a configuration of the one graph."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Variant:
    diagnosis: Literal["none", "questions", "one-prompt", "free-loop"]
    static_tools: bool = False
    trace_tools: bool = False
    refines: bool = True
    trace_diff: bool = False
    additions: bool = False
    """Whether the settings that go past the published algorithm apply."""


VARIANTS = {
    "default": Variant("questions", static_tools=True, trace_tools=True, trace_diff=True, additions=True),
    "paper": Variant("questions", static_tools=True, trace_tools=True, trace_diff=True),
    "react": Variant("free-loop", static_tools=True, trace_tools=True, trace_diff=True),
    "chain-of-thought": Variant("one-prompt", trace_diff=True),
    "no-traces": Variant("questions", static_tools=True),
    "no-context": Variant("questions"),
    "feedback-only": Variant("none"),
    "direct": Variant("none", refines=False),
}
