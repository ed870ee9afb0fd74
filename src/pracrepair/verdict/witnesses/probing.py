"""Making the inputs for a patch, and running them on it and on the original."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pracrepair.source.layout import Module
from pracrepair.source.sources import qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import digest
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.jvm.runner import tests_by_module
from pracrepair.testing.service import TestService
from pracrepair.values.records import Changes, TestedWitness
from pracrepair.verdict.witnesses.behaviour import Behaviour, Input, Role
from pracrepair.verdict.witnesses.explorer import Explorer, LoadedVersion
from pracrepair.verdict.witnesses.near_tests import changed_members, passing_tests_near
from pracrepair.verdict.witnesses.outcomes import SLOW, CallOutcome, Difference, ProgramRun
from pracrepair.verdict.witnesses.programs import Program
from pracrepair.verdict.witnesses.seeds import Recording, Seed
from pracrepair.verdict.witnesses.varying import Variation
from pracrepair.verdict.witnesses.vocabulary import vocabulary_of

ORIGINAL = LoadedVersion("original", {})
_ORIGINAL_AGAIN = LoadedVersion("original again", {})

_TIME_UP = "the time for that was up"
_OUT_OF_REACH = "the tests reach the change only with mocks, files, lambdas or injected objects"
_INPUTS_A_SIDE = 300
_SEEDS_A_SIDE = 80
_VARIED_SEEDS = {"failing": 6, "passing": 30}
_RECORDED_TARGETS = 8
_SECONDS_A_SEED = 1.5
"""The processor time for one recorded call. The first programs load the classes."""
_SECONDS_AN_INPUT = 0.08
_SHARE_A_PHASE = 0.4
"""The share of the remaining time that one phase may use."""


@dataclass(frozen=True)
class _Inputs:
    all: tuple[Input, ...] = ()
    obstacle: str = ""


class Prober:
    """Generates inputs near one group of failing tests, and runs patches on them.

    Patches of the same methods meet the same inputs.
    """

    def __init__(self, service: TestService, explorer: Explorer, coverage: Coverage, targets: Sequence[str]) -> None:
        self.project, self.service, self.explorer, self.targets = service.project, service, explorer, targets
        self.shown: dict[tuple[str, str], list[TestedWitness]] = {}
        """The witnesses between two versions, once they are found."""
        self._coverage = coverage
        self._inputs: dict[tuple[str, ...], _Inputs] = {}
        self._behaviours: dict[str, Behaviour] = {}
        self._versions: dict[str, LoadedVersion | None] = {}
        self._runs: dict[str, dict[Program, ProgramRun]] = {}
        self._noisy: set[object] = set()
        """Members that gave two outcomes in the original."""
        self._unprepared: set[CallOutcome] = set()
        """Crashes of the tests' own calls under a patch that passes those tests. Our program lacks their set-up."""

    @cached_property
    def module(self) -> Module:
        homes = tests_by_module(self.project.layout, self.targets, {})
        return homes[0][0] if homes else self.project.layout.modules[0]

    def version(self, changes: Changes) -> LoadedVersion | None:
        """Compiles a version for the explorer, or returns None if only the build can compile it."""
        if self.project.sources.has_namesakes(changes):
            return None
        name = name_of(changes)
        if name not in self._versions:
            compilation = self.service.compile(changes)
            self._versions[name] = LoadedVersion(name, compilation.bytecode) if compilation.ok else None
        return self._versions[name]

    def behaviour(self, changes: Changes, deadline: float) -> Behaviour:
        """A patch is measured once. With little time it meets fewer inputs."""
        version = self.version(changes)
        if not version:
            return Behaviour(obstacle="only the project's own build can run the patch")
        if version.name in self._behaviours:
            return self._behaviours[version.name]
        members = changed_members(self.project.sources, changes)
        if members not in self._inputs:
            if not (made := self._make_inputs(changes, version, members, deadline)):
                return Behaviour(obstacle=_TIME_UP)
            self._inputs[members] = made
        inputs = self._inputs[members]
        behaviour = self._measure(inputs.all, version, deadline) if inputs.all else Behaviour(obstacle=inputs.obstacle)
        if behaviour.tried or inputs.obstacle:
            self._behaviours[version.name] = behaviour
        return behaviour

    def disagreements(self, one: Changes, other: Changes, deadline: float) -> list[Difference]:
        """Returns the differences between two patches, on the inputs of both."""
        first, second = self.version(one), self.version(other)
        programs = [tried.program for patch in (other, one) for tried in self.behaviour(patch, deadline).tried]
        return list(self.compare(programs, first, second, deadline).values()) if first and second else []

    def compare(
        self, programs: Sequence[Program], one: LoadedVersion, other: LoadedVersion, deadline: float, each: float = 0
    ) -> dict[Program, Difference]:
        """The first difference in each program that has one. What differs between two original runs is none."""
        each = each or _SECONDS_AN_INPUT
        first = self._run(programs, one, _share_of(deadline), each)
        second = self._run([program for program, run in first.items() if run.has_ended], other, deadline, each)
        differing = [program for program, run in second.items() if run.has_ended and run.reply != first[program].reply]
        usual = self._run(differing, ORIGINAL, deadline, each)
        again = self._run(differing[::-1], _ORIGINAL_AGAIN, deadline, max(each, _SECONDS_AN_INPUT * 4))
        steady = [p for p in differing if p in usual and p in again and usual[p].has_ended and again[p].has_ended]
        for program in steady:
            self._noisy.update(noise.program[-1].member for noise in usual[program].differences(again[program]))
        found = {program: next(first[program].differences(second[program], self._noisy), None) for program in steady}
        return {p: d for p, d in found.items() if d and self._unprepared.isdisjoint((d.before, d.after))}

    def _run(
        self, programs: Sequence[Program], version: LoadedVersion, deadline: float, each: float
    ) -> dict[Program, ProgramRun]:
        known = self._runs.setdefault(version.name, {})
        missing = [program for program in programs if program not in known]
        known |= self.explorer.run(self.module, missing, version, each, deadline)
        return {program: known[program] for program in programs if program in known}

    def _make_inputs(
        self, changes: Changes, version: LoadedVersion, members: Sequence[str], deadline: float
    ) -> _Inputs | None:
        """Records the tests' calls and varies them. Returns None if the time is up before the targets are recorded."""
        sources = self.project.sources
        targets = self._in_module(self.targets[:_RECORDED_TARGETS])
        if not targets or not members:
            return _Inputs(obstacle="the patch changes no code that a Java test runs")

        def recorded(tests: Sequence[str], share: float) -> Recording | None:
            seconds = share * (deadline - time.monotonic())
            return self.explorer.record(self.module, tests, version, members, seconds) if tests else None

        # Apart, since a run that is cut short leaves no recording.
        if not (of_targets := recorded(targets, 0.8)):
            return None
        near = self._in_module(passing_tests_near(sources, self._coverage, changes, self.targets))
        of_others = recorded(near, 0.5) or Recording()
        failing = of_targets.seeds(self._is_target, _SEEDS_A_SIDE)
        passing = of_others.seeds(lambda test: not self._is_target(test), _SEEDS_A_SIDE)
        seeds = list(filter(self._is_visible, [*failing, *passing]))
        if not seeds:
            return _Inputs(obstacle=_OUT_OF_REACH)
        programs = [seed.program for seed in seeds]
        mended = self.compare(programs, ORIGINAL, version, _share_of(deadline, 0.6), _SECONDS_A_SEED)
        sides: dict[Role, list[Seed]] = {"failing": [], "passing": []}
        for seed in seeds:
            is_failing = self._is_target(seed.test) and (seed.program in mended or self._is_slow(seed.program))
            sides["failing" if is_failing else "passing"].append(seed)
        variation = Variation(seeds, vocabulary_of(sources, changes), of_targets.constants | of_others.constants)
        return _Inputs(_inputs_around(sides, variation, _share_of(deadline)))

    def _measure(self, inputs: Sequence[Input], version: LoadedVersion, deadline: float) -> Behaviour:
        seeds = [one.program for one in inputs if one.role in ("failing", "passing")]
        self.compare(seeds, ORIGINAL, version, _share_of(deadline), _SECONDS_A_SEED)
        replayed = (run for seed in seeds if (run := self._runs[version.name].get(seed)) and run.has_ended)
        self._unprepared.update(outcome for run in replayed for outcome in run.outcomes if outcome.is_failure)
        changed = self.compare([one.program for one in inputs], ORIGINAL, version, _share_of(deadline, 0.8))
        before, after = self._runs[ORIGINAL.name], self._runs[version.name]
        compared = [one for one in inputs if one.program in after and before[one.program].has_ended]
        ended = [one for one in compared if after[one.program].has_ended]
        tried = [one for one in ended if one.program in changed or _at_focus(before, one).mark != "-"]
        slow = [one for one in compared if after[one.program].reply == SLOW]
        for one in slow[:1]:
            again = self.explorer.run(self.module, [one.program], version, _SECONDS_AN_INPUT * 8, deadline)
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

        has_run_all = all(seed in before and (seed in after or not before[seed].has_ended) for seed in seeds)
        obstacle = _OUT_OF_REACH if has_run_all else _TIME_UP
        return Behaviour(tuple(map(with_role, tried)), changed, obstacle="" if tried else obstacle)

    def _in_module(self, tests: Sequence[str]) -> list[str]:
        homes = tests_by_module(self.project.layout, tests, {})
        return next((own for module, own in homes if module == self.module), [])

    def _is_target(self, test: str) -> bool:
        return test in self.targets or TestId.parse(test).owner in self.targets

    def _is_slow(self, program: Program) -> bool:
        run = self._runs[ORIGINAL.name].get(program)
        return run is not None and run.reply == SLOW

    def _is_visible(self, seed: Seed) -> bool:
        owners = (seed.test, *(step.owner for step in seed.program))
        return not any(TestId.parse(owner).outer_class in self._hidden for owner in owners)

    @cached_property
    def _hidden(self) -> Collection[str]:
        return {qualified_name(file) for file in self.project.sources if file.hidden}


def name_of(changes: Changes) -> str:
    return digest(*(part for item in sorted(changes.items()) for part in item))


def _inputs_around(sides: dict[Role, list[Seed]], variation: Variation, deadline: float) -> tuple[Input, ...]:
    """The seeds, and then their neighbours in turn, so that too little time costs each of them some."""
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
    """A time by which that share of what is left has passed."""
    now = time.monotonic()
    return now + share * (deadline - now)
