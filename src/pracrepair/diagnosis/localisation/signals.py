"""The signs, in one failing test, that a method holds the fault. Each has a strength from 0 to 1."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pracrepair.diagnosis.localisation.failure import Failure
from pracrepair.diagnosis.localisation.units import Statement, Unit
from pracrepair.source.test_ids import TestId

_EMPTY_WORDS = {"test", "get", "set", "is", "to"}


class Sign(NamedTuple):
    unit: Unit
    strength: float
    reason: str = ""
    statement: Statement | None = None


def on_stack(failure: Failure) -> Iterator[Sign]:
    """Strongest where the first cause was thrown. A method that does nothing but throw is not counted as depth."""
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
    """Returned shortly before the exception, so that its result may be the bad value."""
    if failure.frames:
        unwound = failure.units_at(failure.frames)
        returned = (unit for unit in failure.units_at(reversed(failure.last_lines)) if unit not in unwound)
        for back, unit in enumerate(returned):
            yield Sign(unit, 1 / (1 + back / 3), "ran just before the exception" if back < 3 else "")


def near_failure(failure: Failure) -> Iterator[Sign]:
    """Points to code called by the failing line of the test or shortly before it, through few other calls."""
    active = [step for step in failure.stretch if step.calls]
    for back, step in enumerate(reversed(active)):
        for place, depth in step.calls.items():
            if unit := failure.units.unit_at(place):
                reason = f"line {step.place.line} of the test calls it" if depth == 1 and step.place else ""
                yield Sign(unit, 1 / math.sqrt(depth + back / 2), reason)


def in_failing_stretch(failure: Failure) -> Iterator[Sign]:
    """Ran since the test's last check that held."""
    for statement in failure.statements_in(failure.stretch):
        yield Sign(statement.unit, 1, "", statement)


def new_in_failure(failure: Failure) -> Iterator[Sign]:
    """The checks that held are small passing tests: what they never ran is suspect."""
    if vouched := failure.statements_in(failure.passed_steps):
        for statement in failure.statements_in(failure.stretch) - vouched:
            yield Sign(statement.unit, 1, "runs code that the test's earlier checks did not", statement)


def wrote_state(failure: Failure) -> Iterator[Sign]:
    """Points to code that last wrote a field which was read at the failure.

    The reader is the throwing method, or with no exception the failing line of the test.
    """
    thrower = failure.units_at(failure.frames)[:1]
    reads = failure.last_step.reads if failure.last_step else ()
    writes = [read.writer for read in reads if not thrower or failure.units_at([read.reader]) == thrower]
    writers = failure.units_at(writes)
    for statement in failure.statements_at(writes):
        reason = f"line {statement.line} wrote a field that was read at the failure" if len(writers) < 5 else ""
        yield Sign(statement.unit, 1 / math.sqrt(len(writers)), reason, statement)


def named_by_test(failure: Failure) -> Iterator[Sign]:
    """Shares words with the test's name. A word that many of the methods have says little."""
    wanted = _words(TestId.parse(failure.result.id).method)
    names = {unit: _words(unit.name) for unit in failure.ran}
    counts = Counter(word for words in names.values() for word in words)
    for unit, words in names.items():
        if shared := words & wanted:
            rarity = max(1 / math.sqrt(counts[word]) for word in shared)
            strength = math.sqrt(rarity * len(shared) / len(words))
            yield Sign(unit, strength, "its name is like the test's" if strength > 0.5 else "")


def class_under_test(failure: Failure) -> Iterator[Sign]:
    """Points to code in the class that the test's class is named after, or at least in its package."""
    package, _, name = TestId.parse(failure.result.id).owner.rpartition(".")
    wanted = _words(name.partition("$")[0])
    for unit in failure.ran:
        own_package, _, own_name = unit.owner.rpartition(".")
        words = _words(own_name.partition("$")[0])
        likeness = len(words & wanted) / max(1, len(words | wanted))
        strength = 0.8 * likeness**2 + 0.2 * (own_package == package)
        yield Sign(unit, strength, "is in the class under test" if likeness == 1 else "")


def _words(name: str) -> set[str]:
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return {re.sub(r"(?<=...)(ing|ed|es|s|e)$", "", word) for word in words} - _EMPTY_WORDS
