"""The few smallest inputs that show each kind of change, each borne out by a test."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.runner import Limits
from pracrepair.values.records import Changes, Expectation, TestedWitness, Witness
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.verdict.witnesses.behaviour import PASSING_SIDE
from pracrepair.verdict.witnesses.explorer import LoadedVersion
from pracrepair.verdict.witnesses.outcomes import Difference
from pracrepair.verdict.witnesses.probing import ORIGINAL, Prober
from pracrepair.verdict.witnesses.programs import size
from pracrepair.verdict.witnesses.shrinking import shrunk
from pracrepair.verdict.witnesses.written_tests import can_be_asserted, with_cases

MOST_WITNESSES = 5

_SHRUNK = 10
_OF_ONE_KIND = 3
_REPEATED_OF_ONE_KIND = 40
_LONGEST_CALL = 1200
_TEST_SECONDS = 10


def witnesses_of(prober: Prober, changes: Changes, tests: FurtherTestClass, deadline: float) -> list[TestedWitness]:
    """New crashes come first. The failing test's own call is shown only where no other input changes."""
    behaviour, version = prober.behaviour(changes, deadline), prober.version(changes)
    if not version or not behaviour.changed:
        return []

    def best_of(differences: Iterable[Difference]) -> list[Difference]:
        return _of_each_kind(_repeating(prober, differences, (ORIGINAL, version), deadline))

    sides = (behaviour.new_failures, behaviour.differences("near failing"), behaviour.differences(*PASSING_SIDE))
    chosen = _in_turn(map(best_of, sides)) or best_of(behaviour.differences("failing"))
    return _shown(prober, chosen, tests, (ORIGINAL, version), deadline)[:MOST_WITNESSES]


def simplest_dispute(
    prober: Prober, rival: Changes, changes: Changes, tests: FurtherTestClass, deadline: float
) -> TestedWitness | None:
    """The input that tells two patches apart. Its `before` is the rival's outcome."""
    one, other = prober.version(rival), prober.version(changes)
    if not one or not other:
        return None
    differences = _repeating(prober, prober.disagreements(rival, changes, deadline), (one, other), deadline)
    chosen = _of_each_kind(difference for difference in differences if can_be_asserted(difference.before))
    shown = _shown(prober, chosen[:_OF_ONE_KIND], tests, (one, other), deadline)
    return min(shown, key=lambda contrast: len(str(contrast.witness)), default=None)


def _shown(
    prober: Prober,
    differences: Sequence[Difference],
    tests: FurtherTestClass,
    versions: tuple[LoadedVersion, LoadedVersion],
    deadline: float,
) -> list[TestedWitness]:
    """Turns differences into witnesses, each with a test that the later version passes and the earlier one fails."""
    earlier, later = versions
    key = earlier.name, later.name
    if differences and key not in prober.shown:
        chosen = differences[:_SHRUNK]
        small = shrunk(chosen, partial(prober.compare, one=earlier, other=later, deadline=deadline))
        contrasts = list(_spelled(prober, list(dict.fromkeys(small)), tests, later))
        passing = _passing(prober, [contrast.after for contrast in contrasts], tests, versions)
        prober.shown[key] = [contrast for contrast in contrasts if passing.get(contrast.after.name) == [False, True]]
    return prober.shown.get(key, [])


def _repeating(
    prober: Prober, differences: Iterable[Difference], versions: tuple[LoadedVersion, LoadedVersion], deadline: float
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
            kinds.setdefault(difference.kind, []).append(difference)
    commonest = sorted(kinds.values(), key=len, reverse=True)
    return _in_turn(own[:most] for own in commonest)


def _in_turn(groups: Iterable[Sequence[Difference]]) -> list[Difference]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*groups)))))


def _spelled(
    prober: Prober, differences: Sequence[Difference], tests: FurtherTestClass, version: LoadedVersion
) -> Iterator[TestedWitness]:
    programs = [difference.program for difference in differences]
    sources, imports = prober.explorer.spell(prober.module, programs, version, tests.neighbour.outline.package)
    for number, (difference, source) in enumerate(zip(differences, sources, strict=True), 1):
        before, after = difference.before, difference.after
        if not 0 < len(source) <= _LONGEST_CALL or source in sources[: number - 1] or not can_be_asserted(after):
            continue
        word = next((step.name for step in reversed(difference.program) if step.name.isidentifier()), "new")
        expectation = Expectation(
            name=f"test{word[0].upper()}{word[1:]}{number}",
            lines=tuple(source.split("\n")),
            imports=tuple(name for name in imports if name.rpartition(".")[2] in re.findall(r"[\w$]+", source)),
            outcome=after.line,
            checks_message=after.throws and before.exception == after.exception,
        )
        witness = Witness(call=" ".join(expectation.lines), before=str(before), after=str(after))
        yield TestedWitness(
            witness=witness, before=expectation.model_copy(update={"outcome": before.line}), after=expectation
        )


def _passing(
    prober: Prober, cases: Sequence[Expectation], tests: FurtherTestClass, versions: Sequence[LoadedVersion]
) -> dict[str, list[bool]]:
    """Tells, for each test that compiles, whether it passes in each version."""
    while cases:
        written = with_cases(tests, prober.module, cases)
        compilation = prober.service.compile(written.as_changes)
        if compilation.ok:
            break
        refused = _refused(written, compilation.diagnostics)
        cases = [case for case in cases if refused and case.name not in refused]
    passing: dict[str, list[bool]] = {}
    for version in versions if cases else ():
        together = replace(compilation, bytecode={**version.classes, **compilation.bytecode})
        for result in prober.service.judge([written.owner], together, Limits(total=_TEST_SECONDS)).results:
            if result.status in ("passed", "failed", "error"):
                passing.setdefault(TestId.parse(result.id).method, []).append(not result.broken)
    return passing


def _refused(written: FurtherTestClass, diagnostics: str) -> set[str]:
    """The tests that javac complains of, as for a member that is not visible from here."""
    outline = written.neighbour.with_data(written.as_changes[written.path]).outline
    lines = re.findall(rf"{written.name}\.java:(\d+):", diagnostics)
    return {method.name for line in lines if (method := outline.method_at(int(line)))}
