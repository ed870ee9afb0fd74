"""The few smallest inputs that show each kind of change, each borne out by a test."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

from pracrepair.source.test_ids import TestId
from pracrepair.values.records import Changes, Expectation, TestedWitness, Witness
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.verdict.witnesses.behaviour import PASSING_SIDE
from pracrepair.verdict.witnesses.outcomes import CallOutcome, Difference
from pracrepair.verdict.witnesses.probing import Prober, Versions
from pracrepair.verdict.witnesses.programs import size
from pracrepair.verdict.witnesses.shrinking import shrunk
from pracrepair.verdict.witnesses.written_tests import can_be_asserted, with_cases

MOST_WITNESSES = 5

_MOST_OF_A_BRANCH = 12
_OF_ONE_METHOD = 4
_SHRUNK = 24
_OF_ONE_KIND = 3
_REPEATED_OF_ONE_KIND = 40
_AT_A_GLANCE = 240
_LONGEST_CALL = 1200
_LONGEST_OUTCOME = 80
_TEST_SECONDS = 10


def witnesses_of(prober: Prober, changes: Changes, tests: FurtherTestClass, deadline: float) -> list[TestedWitness]:
    """Returns a change's witnesses, new crashes first. A failing test's own call is shown only for want of another."""
    behaviour, versions = prober.behaviour(changes, deadline), prober.versions(changes)
    if not versions or not behaviour.changed:
        return []

    def best_of(differences: Iterable[Difference]) -> list[Difference]:
        return _of_each_kind(_repeating(prober, differences, versions, deadline))

    sides = (behaviour.new_failures, behaviour.differences("near failing"), behaviour.differences(*PASSING_SIDE))
    chosen = _in_turn(map(best_of, sides)) or best_of(behaviour.differences("failing"))
    called = {one.program[one.focus].member for one in behaviour.tried}
    shown = _shown(prober, chosen, tests, versions, deadline, called)
    return shown[: MOST_WITNESSES if prober.targets else _MOST_OF_A_BRANCH]


def simplest_dispute(
    prober: Prober, rival: Changes, changes: Changes, tests: FurtherTestClass, deadline: float
) -> TestedWitness | None:
    """Finds the input that tells two patches apart. Its `before` is the rival's outcome."""
    one, other = prober.versions(rival), prober.versions(changes)
    if not one or not other:
        return None
    versions = one[1], other[1]
    differences = _repeating(prober, prober.disagreements(rival, changes, deadline), versions, deadline)
    chosen = _of_each_kind(difference for difference in differences if can_be_asserted(difference.before))
    shown = _shown(prober, chosen[:_OF_ONE_KIND], tests, versions, deadline)
    return min(shown, key=lambda contrast: len(str(contrast.witness)), default=None)


def _shown(
    prober: Prober,
    differences: Sequence[Difference],
    tests: FurtherTestClass,
    versions: Versions,
    deadline: float,
    called: Collection[object] = (),
) -> list[TestedWitness]:
    """Turns differences into witnesses whose outcomes tests have seen. `called` are the members under review."""
    earlier, later = versions
    key = earlier.name, later.name
    if differences and key not in prober.shown:
        compare = partial(prober.compare, one=earlier, other=later, deadline=deadline)
        same_values = bool(prober.area and prober.area.is_of_libraries)
        small = list(dict.fromkeys(shrunk(differences[:_SHRUNK], compare, same_values=same_values)))
        spelled = dict(_spelled(prober, small, tests, versions, called))
        true = _borne_out(prober, list(spelled.values()), tests, versions)
        prober.shown[key] = _distinct({difference: one for difference, one in spelled.items() if one in true})
    return prober.shown.get(key, [])


def _distinct(witnesses: dict[Difference, TestedWitness]) -> list[TestedWitness]:
    """Keeps the plainest witness of each thing that changes. A long one stays only for code that no other runs.

    Two show the same if their outcomes are of the same kinds and they run the same changed lines, or if one method
    has the same outcomes in both. Beside the same exception, any two values count as the same.
    """
    seen: set[object] = set()
    lines_shown: set[str] = set()
    counts: Counter[str] = Counter()
    kept = []
    for difference, one in sorted(witnesses.items(), key=lambda pair: _obscurity(pair[0], pair[1].witness)):
        witness = one.witness
        outcomes = difference.before, difference.after
        is_about_throwing = any(outcome.throws for outcome in outcomes)
        told = tuple(str(outcome) if outcome.throws or not is_about_throwing else "" for outcome in outcomes)
        marks = {(difference.lines or witness.method, *difference.kind[1:]), (witness.method, told)}
        is_wanted = len(witness.call) <= _AT_A_GLANCE or not (counts[witness.method] or difference.lines & lines_shown)
        if is_wanted and seen.isdisjoint(marks) and counts[witness.method] < _OF_ONE_METHOD:
            counts[witness.method] += 1
            lines_shown |= difference.lines
            kept.append(one)
        seen |= marks
    return [one for one in witnesses.values() if one in kept]


def _obscurity(difference: Difference, witness: Witness) -> tuple[object, ...]:
    """Sorts first a witness that is short, shows its values, and calls the changed class itself."""
    changed = {line[1:].partition(":")[0] for line in difference.lines}
    is_indirect = TestId(difference.program[-1].owner).outer_class not in changed
    hides_a_value = "O" in (difference.before.mark, difference.after.mark)
    return len(witness.call) > _AT_A_GLANCE, hides_a_value, is_indirect, len(witness.call), size(difference.program)


def _repeating(
    prober: Prober, differences: Iterable[Difference], versions: Versions, deadline: float
) -> list[Difference]:
    """Returns the differences that show again when their programs run alone.

    A difference's program lacks the steps that threw, and may depend on what they left behind.

    If none is seen to repeat, as when the time is up, the tests decide.
    """
    likeliest = _of_each_kind(differences, _REPEATED_OF_ONE_KIND)
    repeated = prober.compare([difference.program for difference in likeliest], *versions, deadline)
    return list(repeated.values()) or likeliest


def _of_each_kind(differences: Iterable[Difference], most: int = _OF_ONE_KIND) -> list[Difference]:
    kinds: dict[object, list[Difference]] = {}
    for difference in sorted(differences, key=lambda difference: size(difference.program)):
        if can_be_asserted(difference.after):
            kinds.setdefault((difference.kind, difference.lines), []).append(difference)
    by_outcomes: dict[object, list[list[Difference]]] = {}
    for own in sorted(kinds.values(), key=len, reverse=True):
        by_outcomes.setdefault(own[0].kind, []).append(own[:most])
    return _in_turn(map(_in_turn, by_outcomes.values()))


def _in_turn(groups: Iterable[Sequence[Difference]]) -> list[Difference]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*groups)))))


def _spelled(
    prober: Prober,
    differences: Sequence[Difference],
    tests: FurtherTestClass,
    versions: Versions,
    called: Collection[object],
) -> Iterator[tuple[Difference, TestedWitness]]:
    programs = [difference.program for difference in differences]
    sources, imports = prober.explorer.spell(prober.module, programs, versions[1], tests.neighbour.outline.package)
    for number, (difference, source) in enumerate(zip(differences, sources, strict=True), 1):
        before, after = difference.before, difference.after
        if not 0 < len(source) <= _LONGEST_CALL or source in sources[: number - 1] or not can_be_asserted(after):
            continue
        calls = [step for step in difference.program if step.kind in ("new", "static", "call")]
        last = ([step for step in calls if step.member in called] or calls or difference.program)[-1]
        owner, word = re.split(r"[.$]", last.owner)[-1], last.name if last.name.isidentifier() else "new"
        expectation = Expectation(
            name=f"test{word[0].upper()}{word[1:]}{number}",
            lines=tuple(source.split("\n")),
            imports=tuple(name for name in imports if name.rpartition(".")[2] in re.findall(r"[\w$]+", source)),
            outcome=after.line,
            checks_message=after.throws and before.exception == after.exception,
        )
        witness = Witness(
            call=" ".join(expectation.lines),
            before=_abridged(before, after),
            after=_abridged(after, before),
            method=f"new {owner}" if last.kind == "new" else f"{owner}.{last.name}",
        )
        earlier = expectation.model_copy(update={"outcome": before.line})
        yield difference, TestedWitness(witness=witness, before=earlier, after=expectation)


def _abridged(outcome: CallOutcome, other: CallOutcome) -> str:
    """Returns an outcome in words. Of a long one, that is the part where it leaves the other."""
    text, half = str(outcome), _LONGEST_OUTCOME // 2
    if len(text) <= _LONGEST_OUTCOME + half // 2:
        return text
    opening = text[: text.index("(") + 2] if outcome.throws else text[0]
    shared = next((n for n, (a, b) in enumerate(zip(text, str(other), strict=False)) if a != b), len(text))
    start = max(min(shared, len(str(other))) - half // 2, len(opening))
    closing = '")' if outcome.throws else text[-1]
    part = text[start : -len(closing)]
    lead, tail = "..." * (start > len(opening)), "..." * (len(part) > _LONGEST_OUTCOME)
    return f"{opening}{lead}{part[:_LONGEST_OUTCOME]}{tail}{closing}"


def _borne_out(
    prober: Prober, witnesses: Sequence[TestedWitness], tests: FurtherTestClass, versions: Versions
) -> list[TestedWitness]:
    """Returns the witnesses for which, as ordinary tests, each outcome holds in its own version and in that alone."""
    while witnesses:
        earlier = {
            one.after.name: one.before.model_copy(update={"name": f"{one.before.name}Before"})
            for one in witnesses
            if can_be_asserted(CallOutcome(one.before.outcome))
        }
        written = with_cases(tests, prober.module, [*(one.after for one in witnesses), *earlier.values()])
        compilation = prober.service.compile(written.as_changes)
        if compilation.ok:
            break
        refused = {name.removesuffix("Before") for name in _refused(written, compilation.diagnostics)}
        witnesses = [one for one in witnesses if refused and one.after.name not in refused]
    passing: dict[str, list[bool]] = {}
    for version in versions if witnesses else ():
        for result in prober.explorer.test(prober.module, written.owner, compilation.bytecode, version, _TEST_SECONDS):
            if result.status in ("passed", "failed", "error"):
                passing.setdefault(TestId.parse(result.id).method, []).append(not result.broken)
    return [
        one
        for one in witnesses
        if passing.get(name := one.after.name) == [False, True]
        and (name not in earlier or passing.get(earlier[name].name, [False])[0])
    ]


def _refused(written: FurtherTestClass, diagnostics: str) -> set[str]:
    """Returns the tests that javac complains of, as for a member that is not visible from here."""
    outline = written.neighbour.with_data(written.as_changes[written.path]).outline
    lines = re.findall(rf"{written.name}\.java:(\d+):", diagnostics)
    return {method.name for line in lines if (method := outline.method_at(int(line)))}
