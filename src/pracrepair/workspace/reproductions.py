"""Which tests fail only under some conditions, and what the searches for those have found."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from pracrepair.diagnosis.failed_runs.reading import last_failed_run
from pracrepair.diagnosis.reproduction.search import explain, search
from pracrepair.errors import UsageError
from pracrepair.source.test_ids import TestId
from pracrepair.source.test_names import select_tests
from pracrepair.system.progress import reporting
from pracrepair.testing.expectations import outer_class_of, results_of
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import ORIGINAL, Conditions
from pracrepair.testing.service import TestService
from pracrepair.testing.symptom import is_same_failure
from pracrepair.values.conditions import Kind, Searched, Under
from pracrepair.values.records import FailedRun, Reproduction, TestReport, TestResult
from pracrepair.verdict.validation.calibration import passing_alone
from pracrepair.verdict.validation.proof import Proof

log = logging.getLogger(__name__)

_MOST_SEARCHES = 10
_MOST_IN_VAIN = 4
"""A search that finds nothing can take a minute."""

_USES_THREADS = re.compile(r"\b(?:new Thread|Executors|CompletableFuture|CountDownLatch|parallel(?:Stream)?\(\))")


class Reproductions:
    """The searches of one investigation. What they find is imposed on every later run of that test."""

    def __init__(self, service: TestService, named: Sequence[str], failed_run: FailedRun | None) -> None:
        """Without a `failed_run`, the reports of the user's last build stand in."""
        self._service, self._named, self._failed_run = service, named, failed_run
        self.is_given = failed_run is not None
        self.searched: dict[str, Searched] = {}
        self._steady: set[str] = set()
        """Failing tests that were not seen to pass, and so need only an explanation."""
        service.results.lift_conditions()

    @property
    def can_search(self) -> bool:
        found = [one.reproduction for one in self.searched.values()]
        return len(set(found)) < _MOST_SEARCHES and found.count(None) < _MOST_IN_VAIN

    def of(self, tests: Sequence[str]) -> Reproduction | None:
        return next(filter(None, (self.searched[test].reproduction for test in tests if test in self.searched)), None)

    def proof_for(self, targets: Sequence[str]) -> Proof | None:
        """An endless loop is an ordinary fault, whose patch needs no proof."""
        found = {test: one for test in targets if (one := self.of([test])) and one.kind != Kind.HANG}
        return Proof(self._service, found, search) if found else None

    def take_up(self, searched: Mapping[str, Searched]) -> None:
        """Adds outcomes, and imposes all conditions anew, since a build of further modules forgets them."""
        self.searched |= searched
        for found in self.searched.values():
            if found.reproduction and found.reproduction.under and found.failure:
                self._service.results.impose(Under.parse(found.reproduction.under), found.failure)

    def reported(self) -> list[TestResult]:
        """The reported failures, among the named tests if there are any."""
        failures = self.reported_run().failures
        chosen = {test for name in self._named for test in _selected(name, TestReport(results=failures))}
        return [failure for failure in failures if failure.id in chosen or not self._named]

    def passing_here(self) -> list[str]:
        """The reported and the named tests that pass here, and have not been searched. A named class counts as one."""
        known = self._service.results.known()
        reported = [failure.id for failure in self.reported()]
        suspects = list(reported)
        for chosen in (_selected(name, known) for name in self._named):
            if not set(chosen).intersection((*reported, *(failure.id for failure in known.failures))):
                owners = {TestId.parse(test).owner for test in chosen}
                is_whole_classes = chosen[1:] and all(r.id in chosen for o in owners for r in results_of(o, known))
                suspects += sorted(owners) if is_whole_classes else chosen
        return [test for test in dict.fromkeys(suspects) if test not in self.searched and _passes(test, known)]

    def doubtful_among(self, failing: Sequence[str], seconds: float) -> list[str]:
        """The failing tests that pass when run alone, or else the first that hangs or starts threads."""
        failures = [f for f in self._service.results.known().failures if f.id in failing and f.id not in self.searched]
        if passing := passing_alone(self._service, [f for f in failures if f.id not in self._steady], seconds):
            return passing
        self._steady.update(failure.id for failure in failures)
        is_first = not self.searched.keys() & failing
        return [failure.id for failure in failures if is_first and self._may_be_of_threads(failure)][:1]

    def unreproduced(self) -> list[TestResult]:
        """The reported failures that do not happen here. Of the last build's, only those that were searched count."""
        known = self._service.results.known()
        wanted = (failure for failure in self.reported() if self.is_given or failure.id in self.searched)
        return [failure for failure in wanted if not any(result.broken for result in results_of(failure.id, known))]

    def told_of(self, tests: Iterable[str]) -> str:
        """Says what the searches for these tests tried, if they found nothing."""
        in_vain = [self.searched[test] for test in tests if test in self.searched and not self.of([test])]
        tried = ", ".join(dict.fromkeys(phrase for found in in_vain for phrase in found.tried))
        return f"{nothing_found(in_vain[0])}{tried and f' It tried {tried}.'}" if in_vain else ""

    def seek(self, test: str, others: Sequence[str] = ()) -> None:
        """Searches for conditions under which a test or a class fails, and tries them on `others` too."""
        run, known = self.reported_run(), self._service.results.known()
        here = tuple(result for result in results_of(test, known) if result.broken)
        if here and test in self._steady:
            self.take_up({test: explain(self._service, here[0])})
            return
        if here:
            order = run.order if test in run.tests else _order_of(known, test)
            run = run.model_copy(update={"failures": here, "order": order})
        else:
            log.info("%s passes here. Searching for conditions under which it fails", test)
        with reporting(lambda: f"Searching for conditions under which {test.rpartition('.')[2]} fails"):
            earlier = self.of(list(self.searched)[::-1])
            is_known = here or test in run.tests
            found = search(
                self._service, test, run if is_known else None, first=Kind(earlier.kind) if earlier else None
            )
            name = found.failure.id if found.reproduction and found.failure else test
            self.take_up({name: found, **dict(self._polluted_too(found, others, known))})

    def explain(self, failure: TestResult) -> None:
        """Looks for a deadlock, a race or an unspecified order behind a failure that needs no conditions."""
        if failure.id not in self.searched:
            found = explain(self._service, failure)
            if found.reproduction or found.has_passed_alone:
                self.take_up({failure.id: found})

    def doubt_about(self, tests: Sequence[str]) -> str:
        """Says so if one of these failing tests has also passed, and nothing is known to decide that."""
        for test in tests if not self.of(tests) else ():
            if (found := self.searched.get(test)) and found.has_passed_alone:
                return f"It also passes at times, when it runs alone. {self.told_of([test])}"
        return ""

    def reported_run(self) -> FailedRun:
        if self._failed_run is None:
            project = self._service.project
            self._failed_run = last_failed_run(project, project.options.ignore)
        return self._failed_run

    def _polluted_too(self, found: Searched, tests: Sequence[str], known: TestReport) -> Iterator[tuple[str, Searched]]:
        """Yields the tests that fail after the same earlier test as they were seen to, and so need no search."""
        wanted = {failure.id: failure for failure in (*self.reported(), *known.failures) if failure.id in tests}
        if wanted and found.reproduction and (under := Under.parse(found.reproduction.under or "alone")).after:
            limits = Limits(self._service.project.options.timeout, self._service.project.options.test_timeout)
            for seen in self._service.run(list(wanted), ORIGINAL, Conditions(limits, under=under)).report.failures:
                if seen.id in wanted and is_same_failure(wanted[seen.id], seen):
                    yield seen.id, found.model_copy(update={"failure": seen})

    def _may_be_of_threads(self, failure: TestResult) -> bool:
        if failure.status == "timeout" or re.search("Time(d?O|o)ut", failure.exception):
            return True
        sources, (owner, name) = self._service.project.sources, TestId.parse(failure.id)
        methods = (method for declared in sources.types(owner) for method in sources[declared.path].outline.methods)
        return any(m.name == name and _USES_THREADS.search(sources[m.path].text, m.start, m.end) for m in methods)


def nothing_found(found: Searched) -> str:
    ending = "" if found.complete else ", but its time was up before it had tried everything"
    flips = f" It failed in {found.failed_alone} of {found.runs_alone} plain runs." if found.failed_alone else ""
    return f"A search found no conditions under which it fails on demand{ending}.{flips}"


def _selected(name: str, report: TestReport) -> list[str]:
    with suppress(UsageError):
        return select_tests([name], report)
    return []


def _passes(test: str, report: TestReport) -> bool:
    results = results_of(test, report)
    return any(result.status == "passed" for result in results) and not any(result.broken for result in results)


def _order_of(report: TestReport, test: str) -> tuple[str, ...]:
    """The classes of a report, with the methods of the test's own."""
    own = outer_class_of(test)
    return tuple(dict.fromkeys(r.id if outer_class_of(r.id) == own else outer_class_of(r.id) for r in report.results))
