"""The signs, in one failing test, that a method holds the fault. Each has a strength from 0 to 1."""

from collections.abc import Iterator
from typing import NamedTuple

from pracrepair.diagnosis.localisation.failure import Failure
from pracrepair.diagnosis.localisation.units import Statement, Unit

_HALF_STRENGTH_AT = 4
"""The distance in the slice at which a line counts half."""


class Sign(NamedTuple):
    unit: Unit
    strength: float
    reason: str = ""
    statement: Statement | None = None


def on_stack(failure: Failure) -> Iterator[Sign]:
    """Points to the stack, and most to where the first cause was thrown. A method that only throws adds no depth."""
    frames = failure.frames or [place for step in failure.stretch for place in step.raised][::-1]
    working = {statement.unit for statement in failure.statements if not statement.throws}
    depth = 1
    for place in frames:
        if unit := failure.units.unit_at(place):
            what = "threw the exception" if place == frames[0] else "is on the exception's stack"
            reason = f"line {place.line} {what if failure.frames else 'threw an exception that was caught'}"
            yield Sign(unit, 1 / depth**2, reason, failure.units.statement_at(place))
            depth += unit in working


def just_before_throw(failure: Failure) -> Iterator[Sign]:
    """Points to methods that returned shortly before the exception, since a result may be the bad value."""
    if failure.frames:
        unwound = failure.units_at(failure.frames)
        returned = (unit for unit in failure.units_at(reversed(failure.last_lines)) if unit not in unwound)
        for back, unit in enumerate(returned):
            yield Sign(unit, 1 / (1 + back / 3), "ran just before the exception" if back < 3 else "")


def on_slice(failure: Failure) -> Iterator[Sign]:
    """Points to code that the failure depends on, and most to what reaches it through few calls and fields."""
    for place, distance in failure.run.slice.items():
        if unit := failure.units.unit_at(place):
            reason = f"the failure depends on line {place.line}" if distance <= _HALF_STRENGTH_AT else ""
            yield Sign(unit, 1 / (1 + distance / _HALF_STRENGTH_AT), reason, failure.units.statement_at(place))


def in_failing_stretch(failure: Failure) -> Iterator[Sign]:
    """Points to code that ran since the test's last check that held."""
    for statement in failure.statements_in(failure.stretch):
        yield Sign(statement.unit, 1, "", statement)


def new_in_failure(failure: Failure) -> Iterator[Sign]:
    """Points to code that the checks which held never ran. They are small passing tests."""
    if vouched := failure.statements_in(failure.passed_steps):
        for statement in failure.statements_in(failure.stretch) - vouched:
            yield Sign(statement.unit, 1, "runs code that the test's earlier checks did not", statement)
