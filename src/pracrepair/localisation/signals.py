"""The signs, in one failing test, that a method holds the fault. Each gives a strength from 0 to 1, and a reason."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pracrepair.localisation.failure import Failure
from pracrepair.localisation.units import Statement, Unit
from pracrepair.project.syntax import text_of

_NO_EXCEPTION = re.compile(r"expect\w* .*(exception|throw|error)|should.* (throw|fail)|nothing was thrown", re.I)


class Sign(NamedTuple):
    unit: Unit
    strength: float
    reason: str = ""
    statement: Statement | None = None


def on_stack(failure: Failure) -> Iterator[Sign]:
    """Strongest where the first cause was thrown. Methods that only build and throw the error are passed over."""
    frames = failure.frames or [place for step in failure.stretch for place in step.raised][::-1]
    depth = 0
    for place in frames:
        if unit := failure.units.unit_at(place):
            where = "threw the exception" if place == frames[0] else "is on the exception's stack"
            yield Sign(unit, 1 / (1 + depth), f"line {place.line} {where}", failure.units.statement_at(place))
            depth += any(s.unit == unit and s.node.type != "throw_statement" for s in failure.statements)


def near_failure(failure: Failure) -> Iterator[Sign]:
    """Called by the failing line of the test or shortly before it, through few other calls."""
    active = [step for step in failure.stretch if step.calls]
    for back, step in enumerate(reversed(active)):
        for place, depth in step.calls.items():
            if unit := failure.units.unit_at(place):
                direct = depth == 1 and step.place and f"called by line {step.place.line} of the test"
                yield Sign(unit, 1 / math.sqrt(depth + back / 2), direct or "")


def in_failing_stretch(failure: Failure) -> Iterator[Sign]:
    """Ran since the test's last check that held."""
    for statement in failure.statements_at(place for step in failure.stretch for place in step.lines):
        yield Sign(statement.unit, 1, "", statement)


def new_in_failure(failure: Failure) -> Iterator[Sign]:
    """The checks that held are small passing tests: what they never ran is suspect."""
    if vouched := failure.statements_at(place for step in failure.passed_steps for place in step.lines):
        for statement in failure.statements_at(place for step in failure.stretch for place in step.lines) - vouched:
            yield Sign(statement.unit, 1, "runs code that the test's earlier checks did not", statement)


def wrote_state(failure: Failure) -> Iterator[Sign]:
    """Last wrote a field that the throwing statement read, or else the failing line of the test."""
    last = next((step for step in reversed(failure.steps) if step.lines), None)
    thrower = failure.units_at(failure.frames)[:1]
    reads = [read for read in (last.reads if last else ()) if not thrower or failure.units_at([read.reader]) == thrower]
    writers = failure.units_at(read.writer for read in reads)
    for read in reads:
        if statement := failure.units.statement_at(read.writer):
            reason = f"line {statement.line} wrote a field that was read at the failure"
            yield Sign(statement.unit, 1 / math.sqrt(len(writers)), reason, statement)


def named_by_test(failure: Failure) -> Iterator[Sign]:
    """Shares words with the test's name. A word that many of the methods have says little."""
    wanted = _words(failure.result.id.partition("#")[2])
    names = {statement.unit: _words(statement.unit.name) for statement in failure.statements}
    counts = Counter(word for words in names.values() for word in words)
    for unit, words in names.items():
        if shared := words & wanted:
            rarity = max(1 / math.sqrt(counts[word]) for word in shared)
            yield Sign(unit, math.sqrt(rarity * len(shared) / len(words)), "its name is like the test's")


def class_under_test(failure: Failure) -> Iterator[Sign]:
    wanted = _words(failure.result.id.partition("#")[0].rpartition(".")[2])
    for unit in {statement.unit for statement in failure.statements}:
        words = _words(unit.owner.rpartition(".")[2].partition("$")[0])
        if likeness := len(words & wanted) / max(1, len(words | wanted)):
            yield Sign(unit, likeness**2, "is in the class under test" if likeness == 1 else "")


def did_not_throw(failure: Failure) -> Iterator[Sign]:
    """The test waited for an exception, and this method could have thrown one."""
    if failure.frames or not (_NO_EXCEPTION.search(failure.result.message) or _fails_inside_try(failure)):
        return
    for unit in failure.units_at(place for step in failure.stretch for place in step.lines):
        statements = failure.units.statements(unit.path).values()
        if any(s.unit == unit and s.node.type == "throw_statement" for s in statements):
            yield Sign(unit, 1, "can throw, and the test expected an exception")


def _fails_inside_try(failure: Failure) -> bool:
    for place in failure.chain[0].places[:1]:
        file = failure.units.sources[place.path]
        text = "".join(file.lines[place.line - 1 : place.line])
        point = (place.line - 1, len(text) - len(text.lstrip()))
        node = file.outline.root.descendant_for_point_range(point, point)
        while node and node.type != "block":
            node = node.parent
        return bool(re.search(r"\bfail\s*\(", text) and node and node.parent and node.parent.type == "try_statement")
    return False


def logic_in(statement: Statement) -> int:
    """How much there is to get wrong: operators, calls, literals and decisions."""
    kinds = ("_expression", "_literal", "_invocation", "array_access", "true", "false")
    parts = [part for part in statement.parts() if part.type != "parenthesized_expression"]
    if statement.node.type == "throw_statement":
        return 1
    return sum(part.type.endswith(kinds) for part in parts) + (text_of(statement.node)[:2] in ("if", "wh", "fo"))


def _words(name: str) -> set[str]:
    words = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))
    return {re.sub(r"(?<=...)(ing|ed|es|s|e)$", "", word) for word in words} - {"test", "get", "set", "is", "to"}
