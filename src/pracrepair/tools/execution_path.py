"""An invocation's steps as rows of text, with the rounds of a loop folded where they show no new path."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pracrepair.instrumentation import trace_text as text
from pracrepair.instrumentation.alignment import rounds_of
from pracrepair.instrumentation.trace_table import Step
from pracrepair.instrumentation.values import Value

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
