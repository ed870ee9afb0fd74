"""The JVMs that stay warm from one patch to the next: a compiler, and a test runner for each module."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from pracrepair.instrumentation.jvm.compiler import Compilation, Compiler
from pracrepair.instrumentation.jvm.fresh_jvm import run_past_aborts
from pracrepair.instrumentation.jvm.reach import Reach
from pracrepair.instrumentation.jvm.runner import Limits, Runner, RunnerResult, tests_by_module
from pracrepair.project.project import Project
from pracrepair.records import Changes, TestReport, TestResult
from pracrepair.source.layout import Module

__all__ = ["Compilation", "Worker"]

_KEPT_RUNNERS = 3
"""A build of fifty modules must not keep fifty JVMs."""


class Worker:
    """JVMs start when first needed. Any thread may call; one patch can compile while another's tests run."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._compiler = Compiler(project)
        self._runners: dict[tuple[str, bool], Runner] = {}
        """By module, and by whether it is for unpatched code. The one used last comes last."""
        self._compiling = threading.Lock()
        self._testing = threading.Lock()
        self.replaced = 0
        """How many test JVMs were given up."""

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
        self, tests: Sequence[str], compilation: Compilation | None, limits: Limits, decisive: Collection[str] = ()
    ) -> TestReport:
        """Run tests in a fresh class loader. A hang, an exit or a decisive test's failure ends the run early."""
        results: list[TestResult] = []
        deadline = time.monotonic() + limits.total
        classes = compilation.bytecode if compilation else {}
        with self._testing:
            for module, own in tests_by_module(
                self._project.layout, tests, compilation.test_homes if compilation else {}
            ):
                left = replace(limits, total=deadline - time.monotonic())
                work = partial(Runner.run, tests=own, limits=left, classes=classes, decisive=decisive)
                run = self._in_runner(module, work, unpatched=False)
                results += run.results
                if run.aborted or any(result.broken and result.id in decisive for result in run.results):
                    break
        return TestReport(results=tuple(results))

    def run_unpatched(
        self, module: Module, tests: Sequence[str] | None, limits: Limits, on_result: Callable[[TestResult], object]
    ) -> tuple[list[TestResult], list[Reach]]:
        """Run some of a module's tests, or all, to the last. Like the user's own build, it is not protected."""
        reaches = []

        def run_without(skip: Collection[str]) -> RunnerResult:
            work = partial(Runner.run, tests=tests, limits=limits, skip=skip, on_result=on_result)
            run = self._in_runner(module, work, unpatched=True)
            reaches.append(run.reach)
            return run

        with self._testing:
            return run_past_aborts(run_without), reaches

    def _in_runner(self, module: Module, work: Callable[[Runner], RunnerResult], *, unpatched: bool) -> RunnerResult:
        key = module.name, unpatched
        runner = self._runners.pop(key, None) or self._new_runner(module, unpatched)
        run = None
        try:
            run = work(runner)
        finally:
            if not run or not run.reusable:
                runner.jvm.close()
        # A successor boots while the next patch compiles.
        self._runners[key] = runner if run.reusable else self._new_runner(module, unpatched)
        self.replaced += not run.reusable
        return run

    def _new_runner(self, module: Module, unpatched: bool) -> Runner:
        if len(self._runners) >= _KEPT_RUNNERS:
            self._runners.pop(next(iter(self._runners))).jvm.close()
        return Runner(self._project, module, warm=True, unpatched=unpatched)

    def end_test_jvms(self) -> None:
        """The next run gets a new one."""
        while self._runners:
            self._runners.popitem()[1].jvm.close()

    def close(self) -> None:
        self._compiler.close()
        self.end_test_jvms()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
