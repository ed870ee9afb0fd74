"""The few smallest inputs that show each kind of change, each borne out by a test."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, zip_longest

from pracrepair.instrumentation.jvm.runner import Limits
from pracrepair.records import Changes, Witness
from pracrepair.source.test_ids import TestId
from pracrepair.validation.further_tests import FurtherTestClass
from pracrepair.witnesses.behaviour import Behaviour, Role
from pracrepair.witnesses.explorer import Version
from pracrepair.witnesses.outcomes import Difference
from pracrepair.witnesses.probing import ORIGINAL, Prober
from pracrepair.witnesses.programs import size
from pracrepair.witnesses.shrinking import shrunk
from pracrepair.witnesses.written_tests import Case, can_be_asserted, with_cases

MOST_WITNESSES = 6

_SHRUNK = 12
_OF_ONE_KIND = 3
_LONGEST_CALL = 1200
_TEST_SECONDS = 10


@dataclass(frozen=True)
class Shown:
    """Differences between two versions. Each has a test that the later passes and the earlier fails."""

    differences: Mapping[str, Difference] = field(default_factory=dict)
    """By the name of the test."""
    cases: Mapping[str, Case] = field(default_factory=dict)
    imports: Sequence[str] = ()

    @property
    def witnesses(self) -> tuple[Witness, ...]:
        return tuple(
            Witness(call=self.cases[name].call, before=str(difference.before), after=str(difference.after))
            for name, difference in self.differences.items()
        )

    def only(self, names: Iterable[str]) -> "Shown":
        kept = list(names)
        return Shown({n: self.differences[n] for n in kept}, {n: self.cases[n] for n in kept}, self.imports)


def show_changes(
    prober: Prober, behaviour: Behaviour, tests: FurtherTestClass, changes: Changes, deadline: float
) -> Shown:
    """New crashes come first. The failing test's own call is shown only where no other input changes."""
    version = prober.version(changes)
    if not version or not behaviour.changed:
        return Shown()
    roles: tuple[tuple[Role, ...], ...] = (("near failing",), ("passing", "near passing"))
    sides = [behaviour.new_failures, *(behaviour.differences(*side) for side in roles)]
    chosen = _in_turn(_of_each_kind(side) for side in sides) or _of_each_kind(behaviour.differences("failing"))
    return show(prober, chosen, tests, (ORIGINAL, version), deadline)


def show(
    prober: Prober,
    differences: Sequence[Difference],
    tests: FurtherTestClass,
    versions: tuple[Version, Version],
    deadline: float,
) -> Shown:
    earlier, later = versions
    chosen = differences[:_SHRUNK]
    small = shrunk(chosen, partial(prober.compare, one=earlier, other=later, deadline=deadline))
    # Inputs of one kind often shrink to the same, and are then worth more as they were.
    distinct: dict[object, Difference] = {}
    for smallest, whole in zip(small, chosen, strict=True):
        difference = whole if smallest.program in distinct else smallest
        distinct.setdefault(difference.program, difference)
    shown = _spelled(prober, list(distinct.values()), tests, later)
    passing = _passing(prober, shown, tests, versions)
    return shown.only([name for name in shown.cases if passing.get(name) == [False, True]][:MOST_WITNESSES])


def _of_each_kind(differences: Iterable[Difference]) -> list[Difference]:
    kinds: dict[object, list[Difference]] = {}
    for difference in sorted(differences, key=lambda difference: size(difference.program)):
        if can_be_asserted(difference.after):
            kinds.setdefault(difference.kind, []).append(difference)
    commonest = sorted(kinds.values(), key=len, reverse=True)
    return _in_turn(own[:_OF_ONE_KIND] for own in commonest)


def _in_turn(groups: Iterable[Sequence[Difference]]) -> list[Difference]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*groups)))))


def _spelled(prober: Prober, differences: Sequence[Difference], tests: FurtherTestClass, version: Version) -> Shown:
    programs = [difference.program for difference in differences]
    sources, imports = prober.explorer.spell(prober.module, programs, version, tests.neighbour.outline.package)
    named: dict[str, Difference] = {}
    cases: dict[str, Case] = {}
    for difference, source in zip(differences, sources, strict=True):
        if 0 < len(source) <= _LONGEST_CALL and can_be_asserted(difference.after):
            word = next((step.name for step in reversed(difference.program) if step.name.isidentifier()), "new")
            name = f"test{word[0].upper()}{word[1:]}{len(cases) + 1}"
            named[name] = difference
            only_message = difference.after.throws and difference.before.exception == difference.after.exception
            cases[name] = Case(tuple(source.split("\n")), difference.after, checks_message=only_message)
    return Shown(named, cases, imports)


def _passing(
    prober: Prober, shown: Shown, tests: FurtherTestClass, versions: Sequence[Version]
) -> dict[str, list[bool]]:
    """For each test that compiles, whether it passes in each version."""
    cases = dict(shown.cases)
    while cases:
        written = with_cases(tests, prober.module, cases, shown.imports)
        compilation = prober.worker.compile(written.as_changes)
        if compilation.ok:
            break
        refused = _refused(written, compilation.diagnostics)
        cases = {name: case for name, case in cases.items() if refused and name not in refused}
    passing: dict[str, list[bool]] = {}
    for version in versions if cases else ():
        together = replace(compilation, bytecode={**version.classes, **compilation.bytecode})
        for result in prober.worker.run([written.owner], together, Limits(total=_TEST_SECONDS)).results:
            if result.status in ("passed", "failed", "error"):
                passing.setdefault(TestId.parse(result.id).method, []).append(not result.broken)
    return passing


def _refused(written: FurtherTestClass, diagnostics: str) -> set[str]:
    """The tests that javac complains of, as for a member that is not visible from here."""
    outline = written.neighbour.with_data(written.as_changes[written.path]).outline
    lines = re.findall(rf"{written.name}\.java:(\d+):", diagnostics)
    return {method.name for line in lines if (method := outline.method_at(int(line)))}
