"""Paths and values as rows of text, with what repeats folded."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.alignment import rounds_of
from pracrepair.instrumentation.tracing.trace_table import Step
from pracrepair.instrumentation.tracing.values import Value, differences
from pracrepair.tools.paging import LINE_CHARACTERS

ROW_WIDTH = LINE_CHARACTERS - 100

History = Sequence[tuple[str, Value | None]]
"""Places, each with the value it left. No value stands for dropped steps."""
_Placed = tuple[Step, tuple[int, ...]]


def step_row(step: Step) -> str:
    effects = text.listing(text.changes(step.before, step.after), 4)
    thrown = f"throws {step.thrown.show(200)}" if step.thrown else ""
    said = "; ".join(filter(None, (text.decision(step), effects, thrown)))
    return text.statement(step.site) + (f"  => {said}" if said else "")


def path_rows(steps: Sequence[Step]) -> Iterator[str]:
    gap = next((index for index, step in enumerate(steps) if step.follows_gap), len(steps))
    yield from _rows(list(zip(steps[:gap], rounds_of(steps[:gap]), strict=True)), 0)
    if rest := steps[gap:]:
        yield f"[steps dropped; rounds are counted afresh from {text.listing(_plain(rest[0])) or 'here'}]"
        yield from _rows(list(zip(rest, rounds_of(rest), strict=True)), 0)


def _plain(step: Step) -> list[tuple[str, Value]]:
    return [(name, value) for name, value in step.before.items() if value.is_plain and value.known]


def _rows(placed: Sequence[_Placed], depth: int) -> Iterator[str]:
    for loop, run in groupby(placed, lambda entry: entry[0].site.loops[depth : depth + 1]):
        if loop:
            yield from _loop_rows([list(steps) for _, steps in groupby(run, lambda entry: entry[1][depth])], depth)
        else:
            yield from (step_row(step) for step, _ in run)


def _loop_rows(rounds: Sequence[Sequence[_Placed]], depth: int) -> Iterator[str]:
    firsts: dict[object, int] = {}
    models = []
    for number, steps in enumerate(rounds, 1):
        path = frozenset((step.site, step.outcome, step.thrown is None) for step, _ in steps)
        models.append((number, firsts.setdefault(path, number)))
    for is_new, run in groupby(models, lambda entry: entry[0] == entry[1]):
        numbers, like = zip(*run, strict=True)
        if is_new:
            for number in numbers:
                rows = _rows(rounds[number - 1], depth + 1)
                yield f"  {next(rows)} [round {number}]" if len(rounds) > 1 else f"  {next(rows)}"
                yield from (f"  {row}" for row in rows)
            continue
        first, last = rounds[numbers[0] - 1][0][0], rounds[numbers[-1] - 1][-1][0]
        span = f"round {numbers[0]} goes" if len(numbers) == 1 else f"rounds {numbers[0]}-{numbers[-1]} go"
        effects = text.listing(text.changes(first.before, last.after))
        yield f"  [{span} like round {' or '.join(map(str, sorted(set(like))))}{'; then ' if effects else ''}{effects}]"


def history_rows(variable: str, histories: Sequence[tuple[int, History]]) -> Iterator[str]:
    """Takes the history of each invocation, by its number."""
    for history, run in groupby(histories, lambda entry: entry[1]):
        numbers = [number for number, _ in run]
        label = f"Invocation {numbers[0]}" if len(numbers) == 1 else f"Invocations {numbers[0]}-{numbers[-1]}"
        yield from _history_rows(label, variable, history) if history else ()


def _history_rows(label: str, variable: str, history: History) -> Iterator[str]:
    if all(not value or value.is_plain or not value.known for _, value in history):
        pieces = []
        for place, run in groupby(history, lambda entry: entry[0]):
            values = " ".join(_folded([str(value) if value else "[steps dropped]" for _, value in run]))
            pieces.append(f"{values} ({place})" if place else values)
        yield from textwrap.wrap(
            f"{label}: {', '.join(pieces)}", ROW_WIDTH, subsequent_indent="  ", break_on_hyphens=False
        )
        return
    yield f"{label}:"
    for (_, earlier), (place, value) in pairwise([("", None), *history]):
        parts = [(name, now) for name, _, now in differences(variable, earlier, value)] if earlier and value else []
        if earlier == value:
            said = "unchanged"
        else:
            said = text.listing(parts, width=200) if parts else value.show(ROW_WIDTH) if value else "[steps dropped]"
        yield f"  {place}: {said}" if place else f"  {said}"


def _folded(values: Sequence[str]) -> Iterator[str]:
    for value, run in groupby(values):
        times = len(list(run))
        yield from [f"{value} x{times}"] if times > 3 else [value] * times
