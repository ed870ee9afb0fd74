"""Making the inputs for a patch, and running them on it and on the original."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pracrepair.source.layout import Module
from pracrepair.source.sources import qualified_name
from pracrepair.source.syntax import Method
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.jvm.runner import tests_by_module
from pracrepair.testing.service import TestService
from pracrepair.values.records import Changes, TestedWitness
from pracrepair.verdict.revision import Revision, revisions
from pracrepair.verdict.witnesses.areas import Area, area_of, changed_spots
from pracrepair.verdict.witnesses.behaviour import FAILING_SIDE, Behaviour, Input, Role
from pracrepair.verdict.witnesses.explorer import Explorer, LoadedVersion
from pracrepair.verdict.witnesses.outcomes import SLOW, CallOutcome, Difference, ProgramRun
from pracrepair.verdict.witnesses.programs import Program, size
from pracrepair.verdict.witnesses.seeds import Recording, Seed
from pracrepair.verdict.witnesses.varying import Variation
from pracrepair.verdict.witnesses.versions import compiled_version, name_of
from pracrepair.verdict.witnesses.vocabulary import vocabulary_of

Versions = tuple[LoadedVersion, LoadedVersion]
"""The earlier version and the later one."""

ORIGINAL = LoadedVersion("original", {})
_ORIGINAL_AGAIN = LoadedVersion("original again", {})

_TIME_UP = "the time for that was up"
_OUT_OF_REACH = "no call of the changed code could be repeated in both versions without acting outside the JVM"
_INPUTS_A_SIDE = 300
_SEEDS_A_SIDE = 80
_VARIED_SEEDS = {"failing": 6, "passing": 30}
_RECORDED_TARGETS = 8
_FURTHER_ROUNDS = 3
_SECONDS_A_SEED = 1.5
"""The processor time for one recorded call. The first programs load the classes."""
_SECONDS_AN_INPUT = 0.08
_SHARE_A_PHASE = 0.4
"""The share of the remaining time that one phase may use."""


@dataclass(frozen=True)
class _Inputs:
    all: tuple[Input, ...] = ()
    obstacle: str = ""
    variation: Variation | None = None
    invented: Collection[Program] = ()


class Prober:
    """Generates inputs near one group of failing tests, or for one area of a change, and compares versions on them.

    Patches of the same methods meet the same inputs.
    """

    def __init__(
        self,
        service: TestService,
        explorer: Explorer,
        coverage: Coverage,
        targets: Sequence[str],
        area: Area | None = None,
    ) -> None:
        """Takes either `targets`, or an `area` where no test fails."""
        self.project, self.service, self.explorer, self.targets = service.project, service, explorer, targets
        self.area = area
        self.neighbour = area.neighbour if area else targets[0]
        self.shown: dict[tuple[str, str], list[TestedWitness]] = {}
        """The witnesses between two versions, once they are found."""
        self._coverage = coverage
        self._inputs: dict[tuple[str, ...], _Inputs] = {}
        self._behaviours: dict[str, Behaviour] = {}
        self._versions: dict[str, Versions | None] = {}
        self._runs: dict[tuple[str, ...], dict[Program, ProgramRun]] = {}
        self._noisy: set[object] = set()
        """Members that gave two outcomes in the original."""
        self._unprepared: set[CallOutcome] = set()
        """Crashes of the tests' own calls under a patch that passes those tests. Our program lacks their set-up."""

    @cached_property
    def module(self) -> Module:
        homes = tests_by_module(self.project.layout, self.targets or [self.neighbour], {})
        return homes[0][0] if homes else self.project.layout.modules[0]

    def versions(self, changes: Changes) -> Versions | None:
        """Compiles the versions to compare, or returns None if only the build can compile the changes."""
        if (name := name_of(changes)) not in self._versions:
            earlier = self.area and self.area.earlier
            later = ORIGINAL if earlier else compiled_version(self.service, changes)
            edits = self._revisions(changes)
            self._versions[name] = (
                None
                if not later
                else (
                    replace(earlier or ORIGINAL, watched=_watched([edit.reversed for edit in edits])),
                    replace(later, watched=_watched(edits)),
                )
            )
        return self._versions[name]

    def behaviour(self, changes: Changes, deadline: float) -> Behaviour:
        """Measures a change, once. With little time it meets fewer inputs."""
        versions = self.versions(changes)
        if not versions:
            return Behaviour(obstacle="only the project's own build can run the patch")
        if (name := name_of(changes)) in self._behaviours:
            return self._behaviours[name]
        area = self.area or self._area_near_targets(changes)
        if area.members not in self._inputs:
            if not (made := self._make_inputs(area, versions, deadline)):
                return Behaviour(obstacle=_TIME_UP)
            self._inputs[area.members] = made
        inputs = self._inputs[area.members]
        behaviour = self._explore(inputs, versions, deadline) if inputs.all else Behaviour(obstacle=inputs.obstacle)
        if behaviour.tried or inputs.obstacle:
            self._behaviours[name] = behaviour
        return behaviour

    def disagreements(self, one: Changes, other: Changes, deadline: float) -> list[Difference]:
        """Returns the differences between two patches, on the inputs of both."""
        first, second = self.versions(one), self.versions(other)
        programs = [tried.program for patch in (other, one) for tried in self.behaviour(patch, deadline).tried]
        return list(self.compare(programs, first[1], second[1], deadline).values()) if first and second else []

    def compare(
        self, programs: Sequence[Program], one: LoadedVersion, other: LoadedVersion, deadline: float, each: float = 0
    ) -> dict[Program, Difference]:
        """Finds the first difference in each program. What differs between two runs of the original is none."""
        each = each or _SECONDS_AN_INPUT
        first = self._run(programs, one, _share_of(deadline), each)
        second = self._run([program for program, run in first.items() if run.has_ended], other, deadline, each)
        differing = [program for program, run in second.items() if run.has_ended and run.reply != first[program].reply]
        original = next((version for version in (one, other) if version.name == ORIGINAL.name), ORIGINAL)
        usual = self._run(differing, original, deadline, each)
        again = self._run(differing[::-1], _ORIGINAL_AGAIN, deadline, max(each, _SECONDS_AN_INPUT * 4))
        steady = [p for p in differing if p in usual and p in again and usual[p].has_ended and again[p].has_ended]
        for program in steady:
            self._noisy.update(noise.program[-1].member for noise in usual[program].differences(again[program]))
        found = {}
        for program in steady:
            difference = next(first[program].differences(second[program], self._noisy), None)
            if difference and self._unprepared.isdisjoint((difference.before, difference.after)):
                sides = (("-", one, first[program]), ("+", other, second[program]))
                lines = (sign + line for sign, version, run in sides for line in run.visited if version.watched[line])
                found[program] = replace(difference, lines=frozenset(lines))
        return found

    def _run(
        self, programs: Sequence[Program], version: LoadedVersion, deadline: float, each: float
    ) -> dict[Program, ProgramRun]:
        known = self._known(version)
        missing = [program for program in programs if program not in known]
        known |= self.explorer.run(self.module, missing, version, each, deadline)
        return {program: known[program] for program in programs if program in known}

    def _known(self, version: LoadedVersion) -> dict[Program, ProgramRun]:
        return self._runs.setdefault((version.name, *version.watched), {})

    def _revisions(self, changes: Changes) -> Sequence[Revision]:
        if self.area:
            return self.area.revisions
        return [one for one in revisions(self.project.sources, changes, self.project.layout) if one.is_of_production]

    def _area_near_targets(self, changes: Changes) -> Area:
        sources, edits = self.project.sources, self._revisions(changes)
        spots = changed_spots(sources, [edit.reversed for edit in edits])
        return area_of(sources, self._coverage, spots, edits, self.neighbour)

    def _make_inputs(self, area: Area, versions: Versions, deadline: float) -> _Inputs | None:
        """Records the tests' calls and varies them. Returns None if the time is up before the targets are recorded."""
        targets = self._in_module(self.targets[:_RECORDED_TARGETS])
        if not area.members or (self.targets and not targets):
            return _Inputs(obstacle="the patch changes no code that a Java test runs")
        changed = (method for edit in area.revisions for method in edit.changed_methods)
        if {f"{m.owner}#{m.name}" for m in changed if m.node.children[-1].type == ";"}.issuperset(area.members):
            return _Inputs(obstacle="only methods with no body have changed, such as a repository's")

        def recorded(tests: Sequence[str], share: float, invented: Sequence[str] = ()) -> Recording | None:
            seconds = share * (deadline - time.monotonic())
            return self.explorer.record(self.module, tests, versions[1], area.members, seconds, invented)

        # Apart, since a run that is cut short leaves no recording.
        if not (of_targets := recorded(targets, 0.8) if targets else Recording()):
            return None
        of_others = recorded(self._in_module(area.tests), 0.5, area.entries) or Recording()
        failing = of_targets.seeds(self._is_target, _SEEDS_A_SIDE)
        passing = of_others.seeds(lambda test: not self._is_target(test), _SEEDS_A_SIDE)
        unusable = {*self._hidden, *versions[0].absent}
        seeds = [seed for seed in (*failing, *passing) if unusable.isdisjoint(_classes_of(seed))]
        if failing:  # Made-up calls would only thin out the inputs near the failing one.
            seeds = [seed for seed in seeds if not seed.is_invented]
        if not seeds:
            return _Inputs(obstacle=_OUT_OF_REACH if time.monotonic() < deadline else _TIME_UP)
        if area.is_of_libraries:
            return _Inputs(tuple(Input(seed.program, seed.focus, "failing") for seed in seeds))
        programs = [seed.program for seed in seeds]
        mended = self.compare(programs, *versions, _share_of(deadline, 0.6), _SECONDS_A_SEED)
        slow = {program for program, run in self._known(versions[0]).items() if run.reply == SLOW}
        sides: dict[Role, list[Seed]] = {"failing": [], "passing": []}
        for seed in seeds:
            is_failing = self._is_target(seed.test) and (seed.program in mended or seed.program in slow)
            sides["failing" if is_failing else "passing"].append(seed)
        variation = Variation(seeds, vocabulary_of(area.revisions), of_targets.constants | of_others.constants)
        invented = {seed.program for seed in seeds if seed.is_invented}
        return _Inputs(_inputs_around(sides, variation, _share_of(deadline)), variation=variation, invented=invented)

    def _explore(self, inputs: _Inputs, versions: Versions, deadline: float) -> Behaviour:
        """Runs the inputs. Unless a fix has shown itself, it goes on from each that took a way of its own."""
        seeds = [one.program for one in inputs.all if one.role in ("failing", "passing")]
        self.compare(seeds, *versions, _share_of(deadline), _SECONDS_A_SEED)
        before, after = map(self._known, versions)
        replayed = (after[seed] for seed in seeds if inputs.variation and seed in after and seed not in inputs.invented)
        self._unprepared.update(o for run in replayed if run.has_ended for o in run.outcomes if o.is_failure)
        every = {one.program: one for one in inputs.all}
        behaviour = self._measure(inputs.all, versions, deadline)
        for _ in range(_FURTHER_ROUNDS):
            if not inputs.variation or (self.targets and behaviour.changed) or time.monotonic() > deadline:
                break
            ways: dict[object, Input] = {}
            ended = (one for one in behaviour.tried if after[one.program].has_ended)
            for one in sorted(ended, key=lambda one: size(one.program)):
                way = before[one.program].visited, after[one.program].visited, _at_focus(after, one).kind
                ways.setdefault((one.program[one.focus].member, *way), one)
            for one in ways.values():
                near: Role = "near failing" if one.role in FAILING_SIDE else "near passing"
                around = inputs.variation.around(Seed(one.program, one.focus, ""), 1 + 2 * _INPUTS_A_SIDE // len(ways))
                every |= {program: Input(program, one.focus, near) for program in around if program not in every}
            behaviour = self._measure(list(every.values()), versions, deadline)
        has_run_all = all(seed in before and (seed in after or not before[seed].has_ended) for seed in seeds)
        return behaviour if behaviour.tried else Behaviour(obstacle=_OUT_OF_REACH if has_run_all else _TIME_UP)

    def _measure(self, inputs: Sequence[Input], versions: Versions, deadline: float) -> Behaviour:
        changed = self.compare([one.program for one in inputs], *versions, _share_of(deadline, 0.8))
        before, after = map(self._known, versions)
        compared = [one for one in inputs if one.program in after and one.program in before]
        compared = [one for one in compared if before[one.program].has_ended]
        ended = [one for one in compared if after[one.program].has_ended]
        tried = [
            one
            for one in ended
            if one.program in changed or "-" not in (_at_focus(before, one).mark, _at_focus(after, one).mark)
        ]
        visited = frozenset().union(*(after[one.program].visited for one in tried))
        slow = [one for one in compared if after[one.program].reply == SLOW]
        for one in slow[:1]:
            again = self.explorer.run(self.module, [one.program], versions[1], _SECONDS_AN_INPUT * 8, deadline)
            if any(run.reply == SLOW for run in again.values()):
                changed[one.program] = Difference(
                    one.program[: one.focus + 1], _at_focus(before, one), CallOutcome(SLOW)
                )
                tried.append(one)
        faults = {_at_focus(before, one) for one in ended if one.role == "failing"}

        def with_role(one: Input) -> Input:
            outcome = _at_focus(before, one)
            is_alike = one.role == "near passing" and outcome.throws and outcome in faults
            return replace(one, role="near failing") if is_alike else one

        return Behaviour(tuple(map(with_role, tried)), changed, visited=visited)

    def _in_module(self, tests: Sequence[str]) -> list[str]:
        homes = tests_by_module(self.project.layout, tests, {})
        return next((own for module, own in homes if module == self.module), [])

    def _is_target(self, test: str) -> bool:
        return test in self.targets or TestId.parse(test).owner in self.targets

    @cached_property
    def _hidden(self) -> Collection[str]:
        return {qualified_name(file) for file in self.project.sources if file.hidden}


def line_names(method: Method) -> dict[str, int]:
    """Returns a method's lines by the names that `LoadedVersion.watched` gives them."""
    owner = TestId(method.owner).outer_class
    return {f"{owner}:{line}": line for line in range(method.first_line, method.last_line + 1)}


def _watched(edits: Sequence[Revision]) -> dict[str, bool]:
    methods = ((method, edit.changed_lines) for edit in edits for method in edit.changed_methods)
    return {name: line in changed for method, changed in methods for name, line in line_names(method).items()}


def _classes_of(seed: Seed) -> set[str]:
    owners = {step.owner for step in seed.program}
    return owners | {TestId.parse(owner).outer_class for owner in (seed.test, *owners)}


def _inputs_around(sides: dict[Role, list[Seed]], variation: Variation, deadline: float) -> tuple[Input, ...]:
    """Returns the seeds, and then their neighbours in turn, so that too little time costs each of them some."""
    inputs = {seed.program: Input(seed.program, seed.focus, role) for role in sides for seed in sides[role]}
    neighbours: list[tuple[float, Input]] = []
    for role, seeds in sides.items():
        varied = seeds[: _VARIED_SEEDS[role]]
        near: Role = "near failing" if role == "failing" else "near passing"
        for seed in (seed for seed in varied if time.monotonic() < deadline):
            programs = variation.around(seed, _INPUTS_A_SIDE // len(varied))
            neighbours += ((n / len(programs), Input(program, seed.focus, near)) for n, program in enumerate(programs))
    for _, one in sorted(neighbours, key=lambda pair: pair[0]):
        inputs.setdefault(one.program, one)
    return tuple(inputs.values())


def _at_focus(runs: dict[Program, ProgramRun], one: Input) -> CallOutcome:
    return runs[one.program].outcomes[one.focus]


def _share_of(deadline: float, share: float = _SHARE_A_PHASE) -> float:
    """Returns the time by which that share of what is left has passed."""
    now = time.monotonic()
    return now + share * (deadline - now)
