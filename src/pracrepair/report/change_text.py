"""What a change does to the code's behaviour, as the entries of a closing text."""

import re
from collections.abc import Sequence
from itertools import chain

from pracrepair.report import screen
from pracrepair.report.screen import Entry, Style
from pracrepair.values.records import Witness

_WITNESSES = 6
_OF_A_METHOD = 2
_STEPS = 2
_LONGEST_TEXT = 100
_TEXT = re.compile(r'"((?:[^"\\]|\\.)*)"')
_STEP_WORDS = {"!": "line", "~": "line", "+": "now runs line", "-": "no longer runs line"}
"""The marks of a trace diff's rows, the most telling first."""


def witness_entries(witnesses: Sequence[Witness], *, verbose: bool) -> list[Entry]:
    """Shows the shortest witnesses of each method, and counts the others."""
    by_method: dict[str, list[Witness]] = {}
    for witness in witnesses:
        short = witness.model_copy(update={"call": _TEXT.sub(_cut, witness.call)})
        by_method.setdefault(witness.method, []).append(short)
    shortest = (sorted(group, key=lambda one: len(one.call))[:_OF_A_METHOD] for group in by_method.values())
    shown = witnesses if verbose else [*chain.from_iterable(shortest)][:_WITNESSES]
    rest = [f"and {len(witnesses) - len(shown)} more, {screen.IN_VERBOSE}"] if witnesses[len(shown) :] else []
    return [Entry("Changes", str(text), Style.CAUTION) for text in (*shown, *rest)]


def changed_steps(trace_diff: str) -> str:
    """Returns the first rows of the most telling kind that a trace diff has."""
    for mark, words in _STEP_WORDS.items():
        if steps := re.findall(rf"^ +{re.escape(mark)} (.*)", trace_diff, re.MULTILINE):
            return screen.first_rows([f"{words} {step}" for step in steps], _STEPS)
    return ""


def _cut(literal: re.Match[str]) -> str:
    text = literal[1]
    return literal[0] if len(text) <= _LONGEST_TEXT else f'"{text[:30]}...{len(text) - 50} more...{text[-20:]}"'
