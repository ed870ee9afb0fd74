"""Running tests in a new JVM, on the project's real class path."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from pracrepair.instrumentation.jvm.runner import Allowance, Limits, Runner, RunnerResult, tests_by_module
from pracrepair.project.project import Project
from pracrepair.records import TestReport, TestResult
from pracrepair.source.layout import Module
from pracrepair.source.test_ids import TestId

_EXIT_SECONDS = 10
"""For shutdown hooks, in which agents write what they gathered."""


def run_fresh(
    project: Project,
    tests: Sequence[str] | None,
    *,
    overlay: Path | None = None,
    only_recompiled: bool = False,
    jvm_args: Sequence[str] = (),
    timeout: float = 600,
    test_timeout: float | None = None,
    keep_going: bool = True,
    test_homes: Mapping[str, Module] | None = None,
    allowance: Allowance | None = None,
) -> TestReport:
    """Run the tests, or with None all that the build runs, one after another. Classes in `overlay` hide the build's.

    A test that ends the JVM or outlasts `test_timeout` is reported so, and another JVM runs the rest.
    `test_homes` gives the module of test classes that only the overlay has. An overlay that is `only_recompiled`
    from the user's own sources is no changed code.
    """
    chosen: Sequence[tuple[Module, list[str] | None]]
    if tests is None:
        chosen = [(m, None) for m in project.layout.modules if m.tests.classes or m.tests.suite_files]
    else:
        chosen = tests_by_module(project.layout, tests, test_homes or {})
    deadline = time.monotonic() + timeout

    def run_once(module: Module, own: list[str] | None, skip: Collection[str]) -> RunnerResult:
        left = deadline - time.monotonic()
        if left <= 0 or (allowance and allowance.left <= 0):
            return RunnerResult()
        runner = Runner(
            project, module, warm=False, overlay=overlay, only_recompiled=only_recompiled, jvm_args=jvm_args
        )
        with closing(runner.jvm) as jvm:
            run = runner.run(own, Limits(left, test_timeout or left), skip=skip, allowance=allowance)
            jvm.child.wait_unless_stopped(_EXIT_SECONDS, project.stop)
        return run

    results: list[TestResult] = []
    for module, own in chosen:
        if keep_going:
            results += run_past_aborts(partial(run_once, module, own))
            continue
        run = run_once(module, own, ())
        results += run.results
        if run.aborted:
            break
    return TestReport(results=tuple(results))


def run_past_aborts(run_without: Callable[[Collection[str]], RunnerResult]) -> list[TestResult]:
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
