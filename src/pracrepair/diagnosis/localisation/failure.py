"""All that is known about one failing test, in terms of statements and methods."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from pracrepair.diagnosis.localisation.stacks import thrown_chain
from pracrepair.diagnosis.localisation.units import Statement, Unit, Units
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.agent import Place
from pracrepair.testing.coverage.failing_runs import FailingRun, LineActivity, failing_runs
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.service import TestService
from pracrepair.values.records import TestResult


class Failure:
    def __init__(self, units: Units, result: TestResult, covered: dict[str, set[int]], run: FailingRun) -> None:
        self.units = units
        self.result = result
        self.run = run
        self.chain = thrown_chain(units.sources, result)
        self.steps = self._until_failure(run.steps)
        """The test's steps until the failure. What ran later, such as a tear-down, cannot have caused it."""
        lines = [Place(path, line) for path, numbers in covered.items() for line in numbers]
        self.places = {*lines, *(place for step in self.steps for place in step.lines), *self.frames}
        self.statements = self.statements_at(self.places)
        self.ran = set(self.units_at(self.places))
        self.last_step = next((step for step in reversed(self.steps) if step.lines), None)
        """The last in which production code ran."""

    def statements_at(self, places: Iterable[Place]) -> set[Statement]:
        return {statement for place in places if (statement := self.units.statement_at(place))}

    def statements_in(self, steps: Iterable[LineActivity]) -> set[Statement]:
        return self.statements_at({place for step in steps for place in step.lines})

    def units_at(self, places: Iterable[Place]) -> list[Unit]:
        """Returns the units at these places, each once and in order."""
        return list(dict.fromkeys(unit for place in places if (unit := self.units.unit_at(place))))

    @cached_property
    def frames(self) -> list[Place]:
        """The production frames, from where the first cause was thrown outwards."""
        places = [place for thrown in reversed(self.chain) for place in thrown.places] or self._unfinished_calls()
        return list(dict.fromkeys(place for place in places if self.units.sources[place.path].role != "test"))

    @cached_property
    def stretch(self) -> Sequence[LineActivity]:
        """The steps since the last check that held, or since the one before if no production code ran in between."""
        start = len(self.steps)
        while start and not (self.steps[start - 1].checked and any(step.lines for step in self.steps[start:])):
            start -= 1
        return self.steps[start:]

    @cached_property
    def last_lines(self) -> Sequence[Place]:
        """The lines of the last step, in order, less what a `throw` ran to build its message."""
        lines = self.last_step.lines if self.last_step else ()
        thrower = self.units.statement_at(self.frames[0]) if self.frames else None
        if not thrower or not thrower.throws:
            return lines
        end = next((n for n, place in enumerate(lines) if self.units.statement_at(place) == thrower), len(lines))
        return lines[: end + 1]

    @property
    def passed_steps(self) -> Sequence[LineActivity]:
        return self.steps[: len(self.steps) - len(self.stretch)]

    def _unfinished_calls(self) -> list[Place]:
        """Returns the lines that were running, for a stack so deep that a library's frames fill all that is kept."""
        call = max((call for call in self.run.calls if not call.returned), key=lambda call: call.time, default=None)
        if not call or not self.result.exception.endswith("StackOverflowError"):
            return []
        own = (place for step in self.steps for place in step.lines if place.path == call.place.path)
        places = [place for place in own if place.line in call.lines][-1:]
        while call and call.called_at:
            places.append(call.called_at)
            call = call.caller
        return places

    def _until_failure(self, steps: Sequence[LineActivity]) -> Sequence[LineActivity]:
        last = {step.place: index for index, step in enumerate(steps)}
        ends = (last[place] for thrown in self.chain for place in thrown.places if place in last)
        return steps[: next(ends, len(steps)) + 1]


def failures_of(service: TestService, tests: Sequence[str], coverage: Coverage) -> list[Failure]:
    """Returns a Failure for each failing test that `tests` names, by itself or by its class."""
    wanted = set(tests)
    results: dict[str, TestResult] = {}
    # The build's own result stands in for a test that did not fail under the probes.
    for result in (*coverage.report.failures, *service.results.known().failures):
        if result.id in wanted or TestId.parse(result.id).owner in wanted:
            results.setdefault(result.id, result)
    runs = failing_runs(service, list(results.values()))
    units = Units(service.project.sources)
    return [Failure(units, result, coverage.lines_of(test), runs[test]) for test, result in results.items()]
