"""The phrases in which tools and trace diffs speak of steps and invocations."""

from collections.abc import Iterable, Sequence

from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace
from pracrepair.instrumentation.tracing.values import State, Value, differences, look_up
from pracrepair.source.syntax import Method
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult

VALUE_WIDTH = 90


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def some(phrases: Sequence[str], most: int) -> str:
    return ", ".join([*phrases[:most], *([f"{len(phrases) - most} more"] if len(phrases) > most else [])])


def short_name(test: str) -> str:
    owner, method = TestId.parse(test)
    return str(TestId(owner.rpartition(".")[2], method))


def method_name(method: Method) -> str:
    return str(method).partition("(")[0]


def call(invocation: Invocation, width: int = 40) -> str:
    name = ("lambda in " if invocation.is_lambda else "") + method_name(invocation.method)
    return f"{name}({arguments(invocation, width)})"


def round_tag(rounds: Sequence[int]) -> str:
    return f" [round {'.'.join(str(number + 1) for number in rounds)}]" if rounds else ""


def run_name(trace: Trace) -> str:
    return short_name(trace.result.id) + (f" case {shorten(trace.case, 60)}" if trace.case else "")


def ending(result: TestResult) -> str:
    if result.status in ("failed", "error"):
        message = shorten(" ".join(result.message.split()), 120)
        return f"fails with {result.exception.rpartition('.')[2]}{': ' if message else ''}{message}"
    return {"passed": "passes", "skipped": "is skipped", "timeout": "times out", "crashed": "ends the JVM"}[
        result.status
    ]


def statement(site: Site) -> str:
    return f"{site.line} {shorten(site.text, 100)}"


def truth(outcome: bool | None) -> str:
    return "undecided" if outcome is None else str(outcome).lower()


def listing(values: Iterable[tuple[str, Value]], most: int = 6, width: int = VALUE_WIDTH) -> str:
    return some([f"{name.removeprefix('this.')}={value.show(width)}" for name, value in values], most)


def changes(before: State, after: State) -> list[tuple[str, Value]]:
    """What is new or different afterwards, down to the field or element."""
    found = []
    for name, value in after.items():
        if name in before:
            found += [(part, now) for part, _, now in differences(name, before[name], value)]
        elif value.known or value.is_masked:
            found.append((name, value))
    return found


def inputs(step: Step) -> list[tuple[str, Value]]:
    """The numbers, strings and the like that a step reads."""
    found = ((name, look_up(step.before, name)) for name in step.site.reads)
    return [(name, value) for name, value in found if value and value.is_plain and value.known]


def decision(step: Step) -> str:
    """Words a step's outcome, such as `false (a true, b false)`. Empty for a step that tests nothing."""
    operands = some([f"{shorten(text, 50)} {truth(value)}" for text, value in step.conditions], 6)
    if step.outcome is None:
        return f"({operands})" if operands else ""
    compound = any(mark in step.site.text for mark in ("&&", "||", "?"))
    return truth(step.outcome) + (f" ({operands})" if operands and compound else "")


def arguments(invocation: Invocation, width: int = 60) -> str:
    return listing(((name, value) for name, value in invocation.arguments.items() if name != "this"), 8, width)


def result_of(invocation: Invocation, width: int = 200) -> str:
    if invocation.thrown:
        return f"throws {invocation.thrown.show(width)}"
    if invocation.ended is None:
        return "is not seen to end"
    return f"returns {invocation.returned.show(width)}" if invocation.returned else "returns"


def remarks(trace: Trace) -> list[str]:
    dropped = (
        f"{count(trace.dropped, 'event')} in the middle of this long run were dropped; its start and end are kept."
    )
    return [f"[{note}]" for note in (*trace.notes, *([dropped] if trace.dropped else []))]
