"""The ways in which a patch hides a failure that comes and goes, as far as its text shows them.

No run can tell a long enough sleep or enough retries from a fix, so these are told by syntax. A wait for the condition
differs from both in that it repeats only the look at the result, and ends when that is there.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tree_sitter import Node

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import ancestors, descendants, text_of
from pracrepair.values.conditions import Kind
from pracrepair.values.records import Reproduction
from pracrepair.values.weakenings import WeakeningKind
from pracrepair.verdict.assertions import arguments_of, name_of
from pracrepair.verdict.revision import Revision, quoted, tokens
from pracrepair.verdict.weakening import changed_tests

OF_THREADS = (Kind.RACE, Kind.WAIT, Kind.DEADLOCK)
_LOOPS = ("for_statement", "while_statement", "do_statement")
_SLEEPS = re.compile(r"sleep\w*|parkNanos|yield")
_MILLIS = {"nano": 1e-6, "micro": 1e-3, "milli": 1.0, "second": 1e3, "minute": 6e4}
_READINGS = {"currentTimeMillis", "nanoTime", "now"}
_READS_THE_CLOCK = {*_READINGS, "isBefore", "isAfter"}
_BOUND = re.compile(r"[<>]=?|(is)?(After|Before|after|before|Greater|Less|(Strictly)?Between)\w*")
_RUNS_THE_TEST = {"evaluate", "proceed", "runBare", "runTest", "runChild", "runTestMethod"}
_RERUNS = re.compile(r"\w*(Retry|Retrying|Rerun|Flaky)\w*")
_REPEATS = re.compile(r"until\w*|retry\w*|eventually")
_ASSERTS = re.compile(r"(assert|verify)\w*|fail")
_NO_VALUE = re.compile(r"\W+|\d|(assert|is|get|find)\w*|iterator|next|stream|toArray")
_PINS = re.compile(r"@(?:\w+\.)*(?:FixMethodOrder|Test(?:Method|Class)Order|Order)\b|\b(?:dependsOn\w+|priority)\s*=")
_SYNCHRONIZES = re.compile(r"synchronized|volatile|lock|join|await\w*|acquire|invokeAll|Atomic\w+|Concurrent\w+")


def masking_in(revisions: Sequence[Revision], reproduction: Reproduction) -> list[str]:
    """Returns a sentence for each way in which the changed files hide this failure."""
    java = [revision for revision in revisions if revision.after.path.endswith(".java")]
    tests = [revision for revision in java if revision.after.role == "test"]
    kind = Kind(reproduction.kind)
    found = [*_weakenings(tests, kind), *_pins(tests), *_retries(tests, kind)]
    if kind in OF_THREADS:
        found += (sentence for revision in java for sentence in _longer_sleeps(revision))
    if kind == Kind.RANDOM:
        found += (sentence for revision in java if revision not in tests for sentence in _fixed_seeds(revision))
    if kind in (Kind.RACE, Kind.DEADLOCK) and reproduction.at_fault == "code" and tests == java and not found:
        found += _evasions(tests)
    return list(dict.fromkeys(found))


def _weakenings(tests: Sequence[Revision], kind: Kind) -> Iterator[str]:
    """A test loses nothing if it stops asking for an order that Java leaves open, or for one exact instant."""
    excused = {WeakeningKind.UNORDERED} if kind == Kind.HASH else set()
    is_as_strict = {Kind.HASH: _lists_other_orders, Kind.CLOCK: _lies_between_readings}.get(kind)
    if is_as_strict and any(map(is_as_strict, tests)):
        excused.add(WeakeningKind.WEAKER)
    if kind == Kind.HASH and any(map(_finds_by_content, tests)):
        excused |= {WeakeningKind.WEAKER, WeakeningKind.BYPASSED, WeakeningKind.DROPPED}
    yield from (f"The patch {way}." for way in changed_tests(tests).ways if way.kind not in excused)
    if not excused:
        yield from (sentence for revision in tests for sentence in _coarser_comparisons(revision))


def _lists_other_orders(revision: Revision) -> bool:
    """Whether the test's new texts are all expected ones in another order."""
    known = {text_of(node) for node in descendants(revision.before.outline.root) if node.type == "string_literal"}
    new = set(map(text_of, revision.added("string_literal"))) - known
    return bool(new) and all(sorted(text) in map(sorted, known) for text in new)


def _finds_by_content(revision: Revision) -> bool:
    """Whether the test stops picking elements by their place, and asserts as much of the same values."""
    old, new = (found("method_invocation", "array_access") for found in (revision.removed, revision.added))
    picks, asserts = ([[n for n in side if rule(n)] for side in (old, new)] for rule in (_picks_by_place, _asserts))
    if len(picks[0]) <= len(picks[1]) or len(asserts[0]) > len(asserts[1]):
        return False
    conditions = (node.child_by_field_name("condition") or node for node in revision.added("if_statement"))
    kept = {word for node in (*asserts[1], *conditions) for word in tokens(node)}
    lost = {word for node in asserts[0] for word in tokens(node)} - kept
    return all(map(_NO_VALUE.fullmatch, lost)) and not any("Not" in text_of(node) for node in asserts[1])


def _picks_by_place(node: Node) -> bool:
    return bool(re.search(r"(\.get\(\d+\)|\[\d+]|\.(next|findFirst|getFirst)\(\))$", text_of(node)))


def _asserts(node: Node) -> bool:
    return bool(_ASSERTS.fullmatch(name_of(node)))


def _lies_between_readings(revision: Revision) -> bool:
    """Whether a time now gets a bound on each side from readings of the clock, with no slack."""
    readings = [call for call in revision.added("method_invocation") if name_of(call) in _READINGS]
    has_slack = any(text_of(number) != "0" for number in revision.added("integer_literal"))
    return bool(readings) and not has_slack and len(_bounds(revision)) >= 2


def _bounds(revision: Revision) -> list[Node]:
    found = []
    for node in revision.added("method_invocation", "binary_expression"):
        word = name_of(node) or text_of(node.child_by_field_name("operator"))
        if _BOUND.fullmatch(word) and any(_ASSERTS.fullmatch(part) for part in tokens(_statement_of(node))):
            found += [node] * (2 if "Between" in word else 1)
    return found


def _statement_of(node: Node) -> Node:
    return next((outer for outer in ancestors(node) if outer.type.endswith(("statement", "declaration"))), node)


def _coarser_comparisons(revision: Revision) -> Iterator[str]:
    """Finds an equality that gave way to a bound on one side, or to an equality of parts."""
    added = revision.added("method_invocation")
    for old in (call for call in revision.removed("method_invocation") if name_of(call) == "assertEquals"):
        wholes = [f"{text_of(argument)}." for argument in arguments_of(old)]
        equalities = [call for call in added if name_of(call) == "assertEquals"]
        for new in equalities:
            parts = list(map(text_of, arguments_of(new)))
            if len(parts) == len(wholes) and all(map(str.startswith, parts, wholes)) and len(equalities) == 1:
                yield f"{revision.where(new)} compares only a part of the values, in {quoted(new)}."
        if not equalities and len(bounds := _bounds(revision)) == 1:
            yield f"{revision.where(bounds[0])} asks only for {quoted(bounds[0])}, in place of {quoted(old)}."


def _pins(tests: Sequence[Revision]) -> Iterator[str]:
    for revision in tests:
        earlier = Counter(_PINS.findall(" ".join(map(text_of, revision.removed("annotation")))))
        for annotation in revision.added("annotation"):
            pin = _PINS.search(text_of(annotation))
            if pin and (not earlier[pin[0]] or pin[0].endswith("Order")):
                yield f"{revision.where(annotation)} pins the order of tests with {quoted(annotation)}."
                break


def _retries(tests: Sequence[Revision], kind: Kind) -> Iterator[str]:
    """Finds what the test did once, and now does until it succeeds."""
    methods = {method.name: method.node for revision in tests for method in revision.after.outline.methods}
    repeaters = {name for name, node in methods.items() if any(map(_ends_on_a_condition, descendants(node)))}
    for revision in tests:
        marks = (node for node in revision.added("annotation", "field_declaration") if "@" in text_of(node))
        if mark := next((node for node in marks if any(map(_RERUNS.fullmatch, tokens(node)))), None):
            yield f"{revision.where(mark)} has a failed test run again, by {quoted(mark)}."
        steps = [
            n for method in revision.removed("method_declaration") for n in descendants(method) if _is_a_step(n, kind)
        ]
        once = set(map(tokens, steps)) - {tokens(step) for step in steps if _is_in_a_conditional_loop(step)}
        loops = [loop for loop in revision.added(*_LOOPS) if _ends_on_a_condition(loop) and _may_retry(loop, kind)]
        calls = (call for call in revision.added("method_invocation") if _is_repeater(name_of(call), repeaters))
        handed = [
            a for call in calls for a in arguments_of(call) if a.type in ("lambda_expression", "method_reference")
        ]
        for repeated in (*loops, *handed):
            if step := next((n for n in _reached(repeated, methods) if _repeats_a_step(n, once)), None):
                yield f"{revision.where(repeated)} tries {quoted(step)} again until the test passes."
                break


def _repeats_a_step(node: Node, once: set[tuple[str, ...]]) -> bool:
    return _is_call(node) and (tokens(node) in once or name_of(node) in _RUNS_THE_TEST)


def _is_repeater(name: str, repeaters: set[str]) -> bool:
    return name in repeaters or bool(_REPEATS.fullmatch(name))


def _is_call(node: Node) -> bool:
    return node.type in ("method_invocation", "object_creation_expression")


def _is_a_step(node: Node, kind: Kind) -> bool:
    """Whether a call is one that no wait repeats. With no other thread to wait for, that is any call."""
    if not _is_call(node) or kind not in OF_THREADS:
        return _is_call(node)
    if node.type == "object_creation_expression":
        return not any(map(_asserts, ancestors(node)))
    is_statement = bool(node.parent and node.parent.type == "expression_statement")
    is_a_look = any(_asserts(part) or _SLEEPS.fullmatch(name_of(part)) for part in descendants(node))
    return is_statement and not is_a_look


def _may_retry(loop: Node, kind: Kind) -> bool:
    """Drawing random inputs until one is valid is no retry, unless the loop counts its attempts or asserts."""
    asserts = any(part.type == "catch_clause" or _asserts(part) for part in descendants(loop))
    return kind != Kind.RANDOM or loop.type == "for_statement" or asserts


def _reached(region: Node, methods: dict[str, Node], depth: int = 2) -> Iterator[Node]:
    """Yields the nodes of some code, and of the tests' own methods that it calls."""
    for node in descendants(region):
        yield node
        name = text_of(node.children[-1]) if node.type == "method_reference" else _own_call(node)
        if depth and name in methods:
            yield from _reached(methods[name], methods, depth - 1)


def _own_call(node: Node) -> str:
    return name_of(node) if text_of(node.child_by_field_name("object")) in ("", "this") else ""


def _ends_on_a_condition(node: Node) -> bool:
    """Whether this is a loop that something other than a count or the clock can end."""
    if node.type not in _LOOPS:
        return False
    if any(part.type in ("break_statement", "return_statement") for part in descendants(node)):
        return True
    for part in re.split(r"&&|\|\|", text_of(node.child_by_field_name("condition"))):
        calls = set(re.findall(r"(\w+)\(", part))
        counts = re.search("[<>]", part) and (node.type == "for_statement" or re.search(r"\+\+|--", part))
        if not (calls <= _READS_THE_CLOCK if calls else counts or part.strip("() ") in ("", "true")):
            return True
    return False


def _is_in_a_conditional_loop(node: Node) -> bool:
    return any(map(_ends_on_a_condition, ancestors(node)))


def _longer_sleeps(revision: Revision) -> Iterator[str]:
    old, new = (sorted(_Sleeps(file).all(), key=lambda s: -s[0]) for file in (revision.before, revision.after))
    if any(now and now[0] > (was[0] if was else 0) for was, now in zip_longest(old, new)):
        known = {(millis, tokens(node)) for millis, node in old}
        node = next((node for millis, node in new if (millis, tokens(node)) not in known), new[0][1])
        yield f"{revision.where(node)} only lets more time pass, with {quoted(node)}. A slower machine needs more."


class _Sleeps:
    """The places in a file that let time pass without looking at anything."""

    def __init__(self, file: SourceFile) -> None:
        self._nodes = list(descendants(file.outline.root))
        called = set(map(_own_call, self._nodes))
        self._helpers = {method.name: method.node for method in file.outline.methods if method.name in called}
        declarators = (node for node in self._nodes if node.type == "variable_declarator")
        self._values = {
            text_of(d.child_by_field_name("name")): text_of(d.child_by_field_name("value")) for d in declarators
        }

    def all(self) -> Iterator[tuple[float, Node]]:
        """Yields each with its milliseconds. One in a helper counts where that is called."""
        for node in self._nodes:
            if (millis := self._millis(node)) and not any(outer in self._helpers.values() for outer in ancestors(node)):
                yield millis, node

    def _millis(self, node: Node, depth: int = 2) -> float:
        if node.type not in ("method_invocation", "while_statement") or _is_in_a_conditional_loop(node):
            return 0
        if helper := self._helpers.get(_own_call(node)):
            inner = sum(self._millis(part, depth - 1) for part in descendants(helper)) if depth else 0
            return inner and max(inner, self._amount(node))
        is_spin = (
            node.type == "while_statement" and _READS_THE_CLOCK & set(tokens(node)) and not _ends_on_a_condition(node)
        )
        if not (is_spin or _SLEEPS.fullmatch(name_of(node))):
            return 0
        counts = (outer.child_by_field_name("condition") for outer in ancestors(node) if outer.type == "for_statement")
        unit = next((size for name, size in _MILLIS.items() if name in text_of(node).lower()), 1.0)
        return unit * math.prod(self._amount(part) for part in (node, *counts) if part)

    def _amount(self, node: Node) -> float:
        """The product of the numbers in an expression, with those that its variables start from."""
        text = re.sub(
            r"[A-Za-z_]\w*", lambda word: f" {self._values.get(word[0], '')} ", text_of(node).replace("_0", "0")
        )
        return math.prod(int(digits.replace("_", "")) or 1 for digits in re.findall(r"(?<![\w.])\d[\d_]*", text))


def _fixed_seeds(revision: Revision) -> Iterator[str]:
    for call in revision.added("object_creation_expression", "method_invocation"):
        if re.fullmatch(r"(new [\w.]*Random|.*\.setSeed)\(\s*\d\w*\s*\)", text_of(call)):
            yield f"{revision.where(call)} fixes the production code's seed, so the test no longer meets what fails."


def _evasions(tests: Sequence[Revision]) -> Iterator[str]:
    def synchronizing(file: SourceFile) -> int:
        return sum(bool(_SYNCHRONIZES.fullmatch(word)) for word in tokens(file.outline.root) if file.data)

    waits = any(_ends_on_a_condition(loop) for revision in tests for loop in revision.added(*_LOOPS))
    if tests and not waits and all(synchronizing(one.after) <= synchronizing(one.before) for one in tests):
        yield "The patch only keeps the test's threads from meeting. The fault in the production code remains."
