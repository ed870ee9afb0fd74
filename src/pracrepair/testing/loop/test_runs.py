"""`pracrepair test`: choosing the tests that edits can affect, or that are named, and telling what came of them."""

import contextlib
import re
import time
from collections.abc import Sequence

from pracrepair.errors import UsageError
from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.project.builds.unrun_tests import unrun_tests
from pracrepair.project.focus import files_named
from pracrepair.source.test_ids import TestId
from pracrepair.source.test_names import select_ids, words_of
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.testing.expectations import outer_class_of
from pracrepair.testing.failing import tests_named
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.loop.ledger import Ledger
from pracrepair.testing.loop.reruns import Reruns
from pracrepair.testing.observations import Conditions, Route
from pracrepair.testing.service import TestService
from pracrepair.values.conditions import Under
from pracrepair.values.records import Record, TestReport

_NAMED = 20
_NOT_RUN = "not run"


class TestRun(Record):
    """If tests were named, it speaks of those. Otherwise it speaks of the whole suite, run now or earlier."""

    __test__ = False

    failing: tuple[str, ...]
    passed: int
    seconds: float
    newly_failing: tuple[str, ...] = ()
    newly_passing: tuple[str, ...] = ()
    ran: int = 0
    unaffected: int = 0
    """How many tests were not run again, as no edit can affect them."""
    not_run: tuple[str, ...] = ()
    """A sentence for each kind of test that has no result."""
    diagnostics: str = ""
    under: str | None = None
    """The conditions that were imposed on the tests, if any."""

    def __str__(self) -> str:
        rows = [f"{len(self.failing)} failing, {self.passed} passed. Ran {self.ran} in {self.seconds:.2f} s."]
        if self.unaffected:
            rows.append(f"Not run again, as no edit can affect them: {count(self.unaffected, 'test')}.")
        rows += self.not_run
        rows += _listed("Newly passing", self.newly_passing)
        rows += _listed("Newly failing", self.newly_failing)
        rows += _listed(
            f"Failing under {self.under}" if self.under else "Still failing",
            [test for test in self.failing if test not in self.newly_failing],
        )
        return "\n".join([*rows, *filter(None, [self.diagnostics])])


def conditions_of(under: str | None, tests: Sequence[str]) -> Under | None:
    """Reads the conditions that a user gave for these tests. Raises UsageError."""
    if under is not None and not tests:
        raise UsageError("Conditions are for one reproduction, so name its test too, as in --test CartTest#adds.")
    return None if under is None else Under.parse(under)


class TestRuns:
    """The tests of a workspace that is up to date."""

    __test__ = False

    def __init__(self, service: TestService, ledger: Ledger) -> None:
        project = service.project
        self._project, self._service, self._ledger = project, service, ledger
        self._reruns = Reruns(service, ledger)
        self._classes = {outer_class_of(name) for module in project.layout.modules for name in module.tests.classes}

    def run(self, names: Sequence[str], *, again: bool, began: float) -> TestRun:
        """`again` runs the tests even if no edit can affect them."""
        failed_before = set(self._ledger.failing())
        if names:
            report = self.update_named(names, again=again)
            failures, passed = report.failures, sum(result.status == "passed" for result in report.results)
            unaffected, not_run = 0, []
        else:
            self._ledger.mark_unsettled()
            should_fail = self._ledger.failing_unaffected()
            self.update_all(again=again)
            if self._count_unaffected() and self._ledger.report(should_fail).passing:
                self.update_all(again=True)  # It may fail only after a test that was left out.
            failures, passed = self._ledger.report(self._ledger.failing()).failures, self._ledger.passed()
            unaffected = self._count_unaffected()
            not_run = self._ledger.fact(_NOT_RUN)
        failing = tuple(dict.fromkeys(failure.id for failure in failures))
        passing = TestReport(results=tuple(self._reruns.results)).passing
        return TestRun(
            failing=failing,
            passed=passed,
            newly_failing=tuple(test for test in failing if test not in failed_before),
            newly_passing=tuple(sorted(failed_before & passing)),
            ran=len(self._reruns.results),
            unaffected=unaffected,
            not_run=tuple(not_run),
            diagnostics=Diagnostics(self._project.sources).describe(failures) if failures else "",
            seconds=round(time.monotonic() - began, 3),
        )

    def run_under(self, names: Sequence[str], under: Under, *, began: float) -> TestRun:
        """Runs the named tests under imposed conditions. The build imposes none, so the ledger keeps nothing of it."""
        options = self._project.options
        under = under.but(after=tuple(test for name in under.after for test in self._ids(name)))
        conditions = Conditions(Limits(options.timeout, options.test_timeout), under=under)
        tests = [test for name in names for test in self._ids(name)]
        # No build can give a second opinion here, so the JVM must be as new as the build's.
        report = self._service.run(tests, conditions=conditions, route=Route.NEW_JVM).report
        if not report.results:
            raise UsageError(f"No test ran for {', '.join(names)}. Name a test method, or a class that has some.")
        return TestRun(
            failing=tuple(dict.fromkeys(failure.id for failure in report.failures)),
            passed=sum(result.status == "passed" for result in report.results),
            ran=len(report.results),
            under=str(under),
            diagnostics=Diagnostics(self._project.sources).describe(report.failures),
            seconds=round(time.monotonic() - began, 3),
        )

    def update_all(self, *, again: bool = False) -> None:
        unlisted = self._classes if again else self._classes - self._ledger.listed()
        if unlisted or self._ledger.stale():
            self._forget_what_is_gone()
            self._reruns.run_as_in_the_suite({*unlisted, *self._ledger.stale()})
        if unlisted or not self._classes:
            self._ledger.set_fact(_NOT_RUN, unrun_tests(self._project.layout, self._ledger.report()))

    def update_named(self, names: Sequence[str], *, again: bool = False) -> TestReport:
        """Their results. Raises UsageError if a name stands for no test."""
        asked = {test for name in names for test in self._to_run(name)}
        if not again:
            asked &= {*self._ledger.stale(), *(self._classes - self._ledger.listed())}
        ran = self._reruns.run(asked) if asked else set()
        try:
            return self._ledger.report(select_ids(names, self._ledger.ids()))
        except UsageError as error:
            notes = unrun_tests(self._project.layout, self._ledger.report()) if not asked else []
            raise UsageError("\n".join([str(error), *notes[:1]])) from None
        finally:
            if self._ledger.with_suppliers(ran) != ran:  # In the whole suite they may end otherwise.
                self._ledger.void(ran)

    def _count_unaffected(self) -> int:
        return len(set(self._ledger.ids()) - {result.id for result in self._reruns.results})

    def _ids(self, name: str) -> list[str]:
        """Returns the tests that a name stands for, or their classes if it names no method."""
        tests = tests_named(self._service, name)
        classes = dict.fromkeys(TestId.parse(test).owner for test in tests)
        names_a_class = any(re.split(r"[.$]", owner)[-1] in words_of(name)[-1:] for owner in classes)
        return list(classes) if names_a_class else tests

    def _to_run(self, name: str) -> set[str]:
        """Methods if the name picks some of a class that we know, and otherwise all classes that it may mean."""
        paths = {f"{test_class.replace('.', '/')}.java": test_class for test_class in self._classes}
        classes = {paths[path] for path in files_named(name, paths)}
        with contextlib.suppress(UsageError):
            chosen = select_ids([name], self._ledger.ids())
            is_one_method = len(chosen) == 1 and TestId.parse(chosen[0]).method in words_of(name)
            if is_one_method or classes <= self._ledger.listed():
                return set(chosen)
        return classes or self._classes - self._ledger.listed()

    def _forget_what_is_gone(self) -> None:
        """A class that only a suite runs is not among the build's own, but its file is there."""
        folders = [folder for module in self._project.layout.modules for folder in module.test_classes]
        others = set(self._ledger.classes()) - self._classes
        stale = set(map(outer_class_of, self._ledger.stale()))
        there = {name for name in others if any((f / f"{name.replace('.', '/')}.class").is_file() for f in folders)}
        self._ledger.keep_only(self._classes | (there if self._ledger.listed() else there - stale))


def _listed(heading: str, tests: Sequence[str]) -> list[str]:
    more = [f"  and {len(tests) - _NAMED} more"] if len(tests) > _NAMED else []
    return [f"{heading}:", *(f"  {test}" for test in tests[:_NAMED]), *more] if tests else []
