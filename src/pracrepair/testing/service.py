"""The service that compiles and runs tests, and the JVMs that it keeps warm."""

import logging
import re
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

from pracrepair.instrumentation import conditions as imposing
from pracrepair.project.builder import BuildResult
from pracrepair.project.copy import trees
from pracrepair.project.project import Project
from pracrepair.source.layout import Module
from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.channel import Fields
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.compiler import Compiler
from pracrepair.testing.jvm.runner import Limits, Runner, RunnerResult, tests_by_module
from pracrepair.testing.observations import ORIGINAL, Conditions, Observation, Probe, RecordReach, Route, Version
from pracrepair.testing.results import Observer, Results
from pracrepair.testing.symptom import Likeness, likeness
from pracrepair.values.conditions import Under
from pracrepair.values.records import Changes, TestReport, TestResult

log = logging.getLogger(__name__)

MAY_BE_OUR_JVM = re.compile(
    r"\.(NoClassDefFound|ClassNotFound|ClassCast|Linkage|UnsatisfiedLink|IllegalAccess|OutOfMemory|ServiceConfiguration)"
)
"""Exceptions that a warm JVM's class loader or heap can cause."""

_KEPT_RUNNERS = 4
"""A build of fifty modules must not keep fifty JVMs."""
_EXIT_SECONDS = 10
"""For shutdown hooks, in which agents write what they gathered."""

_Work = Callable[..., RunnerResult]


class _Part(NamedTuple):
    """The tests of a run that one JVM gets."""

    module: Module
    tests: Sequence[str] | None
    under: Under | None
    left_out: Collection[str] = ()


class TestService:
    """Runs one project's tests. JVMs start when first needed, and any thread may call."""

    __test__ = False

    def __init__(self, project: Project) -> None:
        self.project = project
        self.results = Results(project)
        self.route = Route.WARM_JVM
        """The cheapest one that has not been seen to change an outcome."""
        self.keeps_applications = True
        """Whether warm JVMs keep Spring's contexts, as they do until that has been seen to change an outcome."""
        self.replaced = 0
        """How many warm JVMs were given up."""
        self.building = threading.RLock()
        """Held by whoever still reads a patched copy, since the next build replaces it."""
        self._compiler = Compiler(project)
        self._compiling = threading.Lock()
        self._runners: dict[tuple[str, bool, bool], Runner] = {}
        """By module, and by whether it is protected and can impose conditions. The one used last comes last."""
        self._turns = {protected: threading.Lock() for protected in (True, False)}

    def compile(self, changes: Changes, *, also: Sequence[str] = (), flags: Sequence[str] = ()) -> Compilation:
        """Compile the changes, the unchanged files in `also`, and whatever a changed signature or constant affects."""
        with self._compiling:
            return self._compiler.compile(changes, also, flags)

    def compile_edits(self, changes: Changes, deleted: Collection[str]) -> Compilation:
        with self._compiling:
            return self._compiler.compile_edits(changes, deleted)

    def forget(self, classes: Collection[str]) -> None:
        """After the project's sources have been edited, and these of its classes with them."""
        self._compiler.forget(classes)
        for runner in self._runners.values():
            runner.stale.update(classes)

    def run(
        self,
        tests: Sequence[str] | None,
        version: Version = ORIGINAL,
        conditions: Conditions | None = None,
        probe: Probe | RecordReach | None = None,
        *,
        route: Route | None = None,
    ) -> Observation:
        """Run the tests, or with None all that the build runs.

        Unless a `route` is given they run warm, and again in a new JVM if that may have changed an outcome.
        """
        options = self.project.options
        conditions = conditions or Conditions(Limits(options.timeout, options.test_timeout))
        seen = self._observe(tests, version, conditions, probe, route or self.route)
        if route or seen.route == Route.NEW_JVM or not (doubted := self._doubted(seen.report, version, conditions)):
            return seen
        log.debug("A warm JVM may have changed the outcome of %s", min(doubted))
        if conditions.allowance:
            conditions.allowance.began = None
        again = self._observe(tests, version, conditions, probe, Route.NEW_JVM)
        if doubted - self._doubted(again.report, version, conditions):
            if seen.route == Route.KEPT_APPLICATION:
                self.keeps_applications = False
            else:
                self.route = Route.NEW_JVM
        return again

    def judge(
        self,
        tests: Sequence[str],
        compilation: Compilation | None,
        limits: Limits,
        decisive: Collection[str] = (),
        route: Route = Route.WARM_JVM,
    ) -> TestReport:
        """Run tests as a patch's are run: protected, and only until one hangs, exits or is decisive and fails."""
        conditions = Conditions(limits, keep_going=False, decisive=decisive)
        return self.run(tests, Version(compilation), conditions, route=route).report

    def build(
        self,
        changes: Changes,
        tests: Sequence[str] | None = None,
        timeout: float | None = None,
        *,
        targets: Sequence[str] = (),
    ) -> BuildResult:
        """Run the project's own build on a clean, patched copy: all tests, or the whole classes of `tests`.

        With `targets`, only their modules are tested, and those that can see the changes.
        """
        # An unpatched run downloads what the tests need, and shows where they write.
        if not self.results.seen_by(Observer.BUILD).classes:
            self.results.build_all()
        slowest = max((r.seconds for r in self.results.known().results if r.status == "passed"), default=0)
        return self.project.build_and_test(changes, tests, timeout, targets=targets, slowest_test=slowest)

    def end_test_jvms(self) -> None:
        """The next run gets a new one."""
        while self._runners:
            self._runners.popitem()[1].jvm.close()

    def close(self) -> None:
        self._compiler.close()
        self.end_test_jvms()
        self.route, self.keeps_applications = Route.WARM_JVM, True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _doubted(self, report: TestReport, version: Version, conditions: Conditions) -> set[str]:
        """The tests whose outcome is not the known one, or else is of a kind that our class loader can cause."""
        known = self.results.known().by_test()
        imposed = self.results.imposed if conditions.under is None else {}

        def is_doubted(test: str, seen: list[TestResult]) -> bool:
            if test in known and likeness(known[test], seen) != Likeness.UNLIKE:
                return False
            is_as_built = not version.protected and conditions.under is None
            return (test in known and is_as_built) or any(MAY_BE_OUR_JVM.search(r.exception) for r in seen)

        return {test for test, seen in report.by_test().items() if is_doubted(test, seen)} - imposed.keys()

    def _observe(
        self,
        tests: Sequence[str] | None,
        version: Version,
        conditions: Conditions,
        probe: Probe | RecordReach | None,
        route: Route,
    ) -> Observation:
        if isinstance(probe, Probe):
            trees.remove(probe.output)
            probe.output.mkdir()
        deadline = time.monotonic() + conditions.limits.total
        in_jvm = self._in_new_jvm if route == Route.NEW_JVM else self._in_warm_jvm
        runs: list[RunnerResult] = []

        def run_without(part: _Part, skip: Collection[str]) -> RunnerResult:
            if conditions.allowance and part.tests:  # Starting a JVM for tests that are not needed counts too.
                conditions.allowance.note(part.tests[0])
            left = deadline - time.monotonic()
            if runs and (left <= 0 or (conditions.allowance and conditions.allowance.left <= 0)):
                return RunnerResult()
            work = partial(
                Runner.run,
                tests=part.tests,
                limits=replace(conditions.limits, total=left),
                skip={*skip, *part.left_out},
                decisive=conditions.decisive,
                allowance=conditions.allowance,
                on_result=conditions.on_result,
            )
            request = {} if part.under is None else imposing.request(part.under, conditions.watch)
            runs.append(in_jvm(part, version, probe, request, work))
            return runs[-1]

        results: list[TestResult] = []
        for part in self._parts(tests, version, conditions.under, probe):
            if conditions.keep_going:
                results += _past_aborts(partial(run_without, part))
                continue
            run = run_without(part, ())
            results += run.results
            if run.aborted or any(result.broken and result.id in conditions.decisive for result in run.results):
                break
        if any(run.kept for run in runs):
            route = Route.KEPT_APPLICATION
        return Observation(TestReport(results=tuple(results)), route, tuple(run.reach for run in runs))

    def _parts(
        self, tests: Sequence[str] | None, version: Version, under: Under | None, probe: Probe | RecordReach | None
    ) -> Iterator[_Part]:
        """Splits a run by module, and by the conditions that are imposed on its tests."""
        groups: dict[Under, list[str]] = {}
        for test, own in self.results.imposed.items() if under is None and not isinstance(probe, RecordReach) else ():
            is_within = tests is None or TestId.parse(test).owner in tests or TestId.parse(test).outer_class in tests
            if test in (tests or ()) or (probe and is_within):
                groups.setdefault(own, []).append(test)
        for own, group in groups.items():
            yield from (_Part(module, chosen, own) for module, chosen in self._by_module(group, version))
        apart = {test for group in groups.values() for test in group}
        rest = tests and [test for test in tests if test not in apart]
        yield from (_Part(module, chosen, under, apart) for module, chosen in self._by_module(rest, version))

    def _by_module(self, tests: Sequence[str] | None, version: Version) -> list[tuple[Module, Sequence[str] | None]]:
        layout = self.project.layout
        if tests is None:
            return [(module, None) for module in layout.modules if module.tests.classes or module.tests.suite_files]
        homes = version.compilation.test_homes if version.compilation else {}
        return [(module, _selection(module, own)) for module, own in tests_by_module(layout, tests, homes)]

    def _in_new_jvm(
        self, part: _Part, version: Version, probe: Probe | RecordReach | None, request: Fields, work: _Work
    ) -> RunnerResult:
        overlay = version.compilation.classes if version.compilation else None
        jvm_args = probe.agent.jvm_args(_settings_of(probe), probe.folder) if isinstance(probe, Probe) else []
        jvm_args += self._imposing(part)
        runner = Runner(
            self.project, part.module, warm=False, protected=version.protected, overlay=overlay, jvm_args=jvm_args
        )
        with closing(runner.jvm) as jvm:
            run = work(runner, classes=version.compilation and version.compilation.bytecode, request=request)
            jvm.child.wait_unless_stopped(_EXIT_SECONDS, self.project.stop)
        return run

    def _in_warm_jvm(
        self, part: _Part, version: Version, probe: Probe | RecordReach | None, request: Fields, work: _Work
    ) -> RunnerResult:
        if isinstance(probe, Probe):
            request = {**request, "agent": [str(probe.agent.write_settings(_settings_of(probe), probe.folder))]}
            request = {**request, "fromTheStart": [""] * probe.from_the_start}
        elif probe:
            request = {**request, "reach": [""]}
        request = {**request, "anew": [""] * (not self.keeps_applications)}
        key = part.module.name, version.protected, part.under is not None
        with self._turns[version.protected]:
            while True:
                runner = self._runners.pop(key, None) or self._new_runner(part, version)
                run = None
                try:
                    run = work(runner, classes=version.compilation and version.compilation.bytecode, request=request)
                finally:
                    if not run or not run.reusable:
                        runner.jvm.close()
                # A successor boots while the next patch compiles.
                self._runners[key] = runner if run.reusable else self._new_runner(part, version)
                self.replaced += not run.reusable
                if not run.refused:
                    return run

    def _new_runner(self, part: _Part, version: Version) -> Runner:
        if len(self._runners) >= _KEPT_RUNNERS:
            self._runners.pop(next(iter(self._runners))).jvm.close()
        keeps, jvm_args = self.keeps_applications and part.under is None, self._imposing(part)
        return Runner(self.project, part.module, warm=True, keeps=keeps, protected=version.protected, jvm_args=jvm_args)

    def _imposing(self, part: _Part) -> list[str]:
        return [] if part.under is None else imposing.jvm_args(self.project)


def _settings_of(probe: Probe) -> dict[str, str]:
    return {**probe.settings, "output": str(probe.output)}


def _selection(module: Module, tests: list[str]) -> list[str] | None:
    """With the nested classes that the build names by themselves. None is for all, as a suite file lists them."""
    named = set(tests)
    if module.tests.suite_files and named >= {TestId(name).outer_class for name in module.tests.classes}:
        return None
    return [*tests, *(name for name in module.tests.classes if "$" in name and TestId(name).outer_class in named)]


def _past_aborts(run_without: Callable[[Collection[str]], RunnerResult]) -> list[TestResult]:
    """After a test has hung or ended its JVM, run again without that one and those that are done."""
    results: list[TestResult] = []
    done: set[str] = set()
    while True:
        run = run_without(done)
        results += [result for result in run.results if result.id not in done]
        if not run.aborted:
            return results
        # Some runners cannot leave a test out. Then its whole class has to go.
        culprit = run.outer_class if run.results[-1].id in done else run.results[-1].id
        if culprit in done:
            return results
        done |= {culprit, *(result.id for result in run.results if TestId.parse(result.id).method)}
