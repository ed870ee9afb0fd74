"""Finding the passing invocation that is most like a failing one, and saying where the two part."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.alignment import rounds_of
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step
from pracrepair.instrumentation.tracing.values import differences
from pracrepair.source.syntax import Method
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.tools.trace_rows import step_row

_TESTS = 12
_FOLLOWING_STEPS = 3


def similar_tests(coverage: Coverage, failing: str, method: Method) -> list[str]:
    """The passing tests that execute most nearly the same lines of the method, and then of its file."""
    span = range(method.first_line, method.last_line + 1)
    own = coverage.lines_of(failing).get(method.path, set())

    def unlikeness(test: str) -> tuple[int, int, str]:
        lines = coverage.lines_of(test).get(method.path, set()) ^ own
        return len(lines.intersection(span)), len(lines), test

    return sorted(coverage.tests_covering(method.path, span) & coverage.passing, key=unlikeness)[:_TESTS]


def nearness(failing: Invocation, passing: Invocation) -> tuple[bool, int, int]:
    """Greater is nearer: the same path, else a longer common start, then fewer different arguments and fields."""
    common = _common_steps(failing, passing)
    same_path = common == len(failing.steps) == len(passing.steps)
    return same_path, common, -len(_different_inputs(failing, passing))


def parting_rows(failing: Invocation, passing: Invocation) -> Iterator[str]:
    if inputs := _different_inputs(failing, passing):
        yield f"At entry, failing vs passing: {text.some(inputs, 6)}"
    common = _common_steps(failing, passing)
    if common == len(failing.steps) == len(passing.steps):
        yield f"Both take the same {text.count(common, 'step')}."
        return
    yield f"They part after {text.count(common, 'step')} in common."
    for label, invocation in (("Failing", failing), ("Passing", passing)):
        steps = invocation.steps[common : common + _FOLLOWING_STEPS]
        if not steps:
            yield f"{label}: no further step"
            continue
        read = text.listing(text.inputs(steps[0]), 4)
        yield f"{label}{text.round_tag(rounds_of(invocation.steps)[common])}{f', with {read}' if read else ''}:"
        yield from (f"  {step_row(step)}" for step in steps)


def _common_steps(one: Invocation, other: Invocation) -> int:
    def course(step: Step) -> object:
        return step.site.start, step.outcome, step.thrown is None, step.follows_gap

    pairs = zip(one.steps, other.steps, strict=False)
    return sum(1 for _ in takewhile(lambda pair: course(pair[0]) == course(pair[1]), pairs))


def _different_inputs(one: Invocation, other: Invocation) -> Sequence[str]:
    # Parameters first: they are the likelier cause.
    names = sorted((name for name in one.arguments if name in other.arguments), key=lambda name: name == "this")
    found = (part for name in names for part in differences(name, one.arguments[name], other.arguments[name]))
    return [f"{name.removeprefix('this.')} {mine.show(60)} vs {theirs.show(60)}" for name, mine, theirs in found]
