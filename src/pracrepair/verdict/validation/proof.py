"""The proof that a patch removes a failure which comes and goes, and does not merely make it rarer."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.source.test_ids import TestId
from pracrepair.system.progress import reporting
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.testing.expectations import Expectations, results_of
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Conditions, Version
from pracrepair.testing.service import TestService
from pracrepair.values.conditions import Kind, Searched, Under
from pracrepair.values.records import Changes, Reproduction, TestReport, TestResult, Verdict
from pracrepair.verdict.masked_failures import OF_THREADS, masking_in
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.weakening import ChangedTests

_REPEATS = 20
_REPEATING_SECONDS = 5
_LEAST_REPEATS = 5
_SEARCH_SECONDS = 30
_IDLE_SECONDS = 2
_ORDINARY_SECONDS = 1
"""How long the targets of a repair are repeated if they have no reproduction."""


class Search(Protocol):
    def __call__(
        self, service: TestService, test: str, *, version: Version, seed: int, seconds: float, first: Kind | None
    ) -> Searched: ...


class Proof:
    """The demands on a patch for tests that have a reproduction. Of those that share one, the first is searched."""

    def __init__(self, service: TestService, reproductions: Mapping[str, Reproduction], search: Search) -> None:
        self._service, self._search = service, search
        self.tests = frozenset(reproductions)
        self._sharing: dict[Reproduction, list[str]] = {}
        for test, reproduction in reproductions.items():
            self._sharing.setdefault(reproduction, []).append(test)

    def masking(self, changes: Changes) -> Verdict | None:
        """The verdict on a patch whose text shows that it hides the failure."""
        project = self._service.project
        changed = revisions(project.sources, changes, project.layout)
        ways = dict.fromkeys(way for reproduction in self._sharing for way in masking_in(changed, reproduction))
        if not ways:
            return None
        of_tests = any(revision.after.role == "test" for revision in changed)
        diagnostics = "\n".join(["The patch masks the failure, and leaves its cause.", *ways])
        return Verdict(outcome="weakened" if of_tests else "remaining", diagnostics=diagnostics)

    def by_runs(
        self, compilation: Compilation, changed: ChangedTests, expected: Expectations, limits: Limits
    ) -> Verdict:
        """Repeats the patched tests under their conditions, and then searches for any others under which they fail."""
        sentences = []
        for reproduction, targets in self._sharing.items():
            test, *others = (changed.renamed.get(target, target) for target in targets)
            conditions = Conditions(limits, under=Under.parse(reproduction.under) if reproduction.under else None)
            runs, began = 0, time.monotonic()
            while runs < _LEAST_REPEATS or (runs < _REPEATS and time.monotonic() - began < _REPEATING_SECONDS):
                runs += 1
                report = changed.under_old_ids(
                    self._service.run([test, *others], Version(compilation), conditions).report
                )
                if failures := [failure for target in targets for failure in expected.unmet(target, report)]:
                    return self._refuted(f"With the patch it still fails{_under(reproduction)}.", failures)
            if reproduction.kind in OF_THREADS and (
                longer := self._added_seconds(targets[0], test, compilation, limits)
            ):
                idle = f"With the patch it takes {longer:.0f} s longer under no conditions, so it lets time pass."
                return self._refuted(f"{idle} A wait for the condition ends as soon as that holds.", ())
            with reporting(lambda: "Searching for conditions under which the patch fails"):
                first = Kind(reproduction.kind)
                found = self._search(
                    self._service, test, version=Version(compilation), seed=1, seconds=_SEARCH_SECONDS, first=first
                )
            if other := found.reproduction:
                how = f"{other.failed} of {other.runs} times{_under(other)}"
                return self._refuted(f"A fresh search makes it fail again, {how}: {other.culprit}", [found.failure])
            if found.failed_alone:
                how = f"{found.failed_alone} of {found.runs_alone} runs"
                return self._refuted(f"With the patch it fails in {how} under no conditions.", [found.failure])
            sentences += _sentences(test, reproduction, runs, found)
        return Verdict(outcome="plausible", proof=tuple(sentences))

    def _added_seconds(self, old_test: str, test: str, compilation: Compilation, limits: Limits) -> float:
        """Returns how much longer the patched test takes, if that is more than a search can outwait, and else 0."""

        def seconds(name: str, version: Version) -> float:
            report = self._service.run([name], version, Conditions(limits, under=Under())).report
            return sum(result.seconds for result in report.results)

        if (patched := seconds(test, Version(compilation))) < _IDLE_SECONDS:
            return 0
        unpatched = seconds(old_test, Version())
        added = min(patched, seconds(test, Version(compilation))) - unpatched
        return added if added > max(_IDLE_SECONDS, unpatched) else 0

    def _refuted(self, how: str, failures: Sequence[TestResult | None]) -> Verdict:
        seen = tuple(filter(None, failures))
        described = Diagnostics(self._service.project.sources).describe(seen)
        return Verdict(outcome="remaining", diagnostics=f"{how}\n{described}".strip(), failures=seen)


def failures_between_passes(run: Callable[[], TestReport], targets: Sequence[str]) -> list[TestResult]:
    """Repeats a run, and returns how the targets fail if they pass both before and after that.

    Any other failure may come from what a reused JVM remembers, and is left to the build.
    """
    deadline, has_passed = time.monotonic() + _ORDINARY_SECONDS, False
    failures: list[TestResult] = []
    for runs in range(1, _REPEATS + 1):
        report = run()
        broken = [result for target in targets for result in results_of(target, report) if result.broken]
        if failures and not broken:
            return failures
        failures = failures or (broken if has_passed else [])
        has_passed = has_passed or not broken
        if runs >= _LEAST_REPEATS and time.monotonic() > deadline + (_ORDINARY_SECONDS if failures else 0):
            break
    return []


def _under(reproduction: Reproduction) -> str:
    return f" under {reproduction.under}" if reproduction.under else ""


def _sentences(test: str, old: Reproduction, runs: int, fresh: Searched) -> list[str]:
    name = TestId.parse(test).method or test
    tried = f" It tried {', '.join(fresh.tried)}." if fresh.tried else ""
    ending = "" if fresh.complete else " Its time was up before it had tried everything."
    return [
        f"The old code fails {name} in {old.failed} of {count(old.runs, 'run')}{_under(old)}; "
        f"the new code passes all {runs}.",
        f"A fresh search finds no conditions under which {name} fails.{tried}{ending}",
    ]
