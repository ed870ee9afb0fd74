"""A trace of conditions: which edits would make a difference in the failing runs, and which in the passing ones.

The tracer records values and may call none of the project's methods, whereas a condition such as `queue.isEmpty()` has
to be evaluated. So we compile a copy that evaluates every candidate's trigger just before its statement, and run that.
"""

import json
import logging
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pracrepair.patterns.candidates import Candidate, Statement
from pracrepair.source.patching import changes_of
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.service import TestService
from pracrepair.values.records import Changes, Edit, TestReport

log = logging.getLogger(__name__)

_WATCH = Path(__file__).parent / "watch" / "Watch.java"
_CHARACTERS_A_METHOD = 55_000
"""The most watched source in one method. It compiles to well under the 64 KB that a method may have."""
_COMPILATIONS = 5
_MARK = re.compile(r"/\*(\d+):(\d+)\*/")

Chosen = Mapping[Statement, Sequence[int]]
"""Which of each statement's conditions are watched."""


@dataclass
class Visits:
    """The distinct states in which one statement was reached. A set of them is an integer with a bit for each."""

    count: int = 0
    complete: bool = True
    values: defaultdict[tuple[int, str], int] = field(default_factory=lambda: defaultdict(int))
    """The visits at which a condition was "1", was "0", or threw ("!")."""

    def add(self, conditions: Sequence[int], row: str) -> None:
        for key in zip(conditions, row, strict=False):
            self.values[key] |= 1 << self.count
        self.count += 1

    def always(self, condition: int, value: bool) -> bool:
        return self.values.get((condition, "1" if value else "0"), 0).bit_count() == self.count

    def triggering(self, candidate: Candidate) -> tuple[int, int] | None:
        """The visits at which the trigger held, and those at which it threw. None if it was not watched."""
        held, threw = (1 << self.count) - 1, 0
        for condition, value in candidate.trigger:
            true, false, thrown = (self.values.get((condition, seen), 0) for seen in "10!")
            if not true | false | thrown:
                return None
            threw |= held & thrown
            held &= true if value else false
        return (held, threw) if candidate.trigger else None


@dataclass(frozen=True)
class Sightings:
    failing: Visits = field(default_factory=Visits)
    passing: Visits = field(default_factory=Visits)


class Watcher:
    def __init__(self, service: TestService, targets: Sequence[str], before: TestReport) -> None:
        self._project = service.project
        self._service = service
        self._targets = targets
        self._failures = _kinds_of_failure(before)
        self._seconds = 5 + 10 * sum(result.seconds for result in before.results)

    def watch(self, statements: Iterable[Statement], passing: Sequence[str]) -> dict[Statement, Sightings]:
        """A statement that cannot be watched is left out, and its edits are then judged by their code alone."""
        seen: dict[Statement, Sightings] = {}
        with tempfile.TemporaryDirectory(dir=self._project.scratch) as folder:
            for batch in _batches(statements):
                seen |= self._watch(batch, passing, Path(folder, "rows"))
        return seen

    def _watch(self, batch: list[Statement], passing: Sequence[str], rows: Path) -> dict[Statement, Sightings]:
        chosen = {statement: list(range(len(statement.watched))) for statement in batch}
        compilation = self._compile(chosen, rows)
        if not compilation:
            return self._watch_halves(batch, passing, rows)
        report = self._service.judge(self._targets, compilation, Limits(self._seconds))
        failing = _read(rows, chosen)
        if not self._failures <= _kinds_of_failure(report):  # A verdict keeps only its first failures.
            log.debug("Watching %d statements changed the failure", len(batch))
            hung = any(result.status == "timeout" for result in report.results)
            return {} if hung else self._watch_halves(batch, passing, rows)
        if passing:
            self._service.judge(passing, compilation, Limits(15))
        others = _read(rows, chosen)
        return {statement: Sightings(visits, others.get(statement, Visits())) for statement, visits in failing.items()}

    def _watch_halves(self, batch: list[Statement], passing: Sequence[str], rows: Path) -> dict[Statement, Sightings]:
        """A method grew too large, or some query is not as harmless as its name. One half may be free of that."""
        half = len(batch) // 2
        return self._watch(batch[:half], passing, rows) | self._watch(batch[half:], passing, rows) if half > 2 else {}

    def _compile(self, chosen: dict[Statement, list[int]], rows: Path) -> Compilation | None:
        """Conditions that javac refuses are taken out of `chosen`; at a second refusal, all at their statement."""
        statements = list(chosen)
        for attempt in range(_COMPILATIONS):
            compilation = self._service.compile(self._instrumented(chosen, rows), flags=["-Xlint:none"])
            if compilation.ok:
                return compilation
            log.debug("Watched conditions do not compile: %s", compilation.diagnostics)
            refused = {(statements[int(s)], int(c)) for s, c in _MARK.findall(compilation.diagnostics)}
            if not refused:
                break
            for statement, condition in refused:
                chosen[statement] = [] if attempt else [c for c in chosen[statement] if c != condition]
        return None

    def _instrumented(self, chosen: Chosen, rows: Path) -> Changes:
        project = self._project
        edits = [edit for number, item in enumerate(chosen.items()) for edit in _probe(number, *item)]
        changes = dict(changes_of(project.sources, edits))
        homes = [project.layout.module_of(statement.path) for statement in chosen]
        first = next(module for module in project.layout.modules if module in homes)
        path = (first.source_roots[0] / "pracrepairwatch" / _WATCH.name).relative_to(project.root)
        source = _WATCH.read_text(encoding="ascii").replace('"FILE"', json.dumps(str(rows)))
        return changes | {path.as_posix(): source.encode(first.encoding)}


def _kinds_of_failure(report: TestReport) -> set[tuple[str, str]]:
    return {(failure.id, failure.exception) for failure in report.failures}


def _batches(statements: Iterable[Statement]) -> list[list[Statement]]:
    batches: defaultdict[int, list[Statement]] = defaultdict(list)
    sizes: Counter[tuple[int, str, int]] = Counter()
    for statement in statements:
        size = sum(35 + len(condition) for condition in statement.watched)
        if 0 < size <= _CHARACTERS_A_METHOD:
            number = 0
            while sizes[number, statement.path, statement.method] + size > _CHARACTERS_A_METHOD:
                number += 1
            sizes[number, statement.path, statement.method] += size
            batches[number].append(statement)
    return list(batches.values())


def _probe(number: int, statement: Statement, conditions: Sequence[int]) -> Iterator[Edit]:
    if not conditions:
        return
    cases = "".join(
        f"\n/*{number}:{condition}*/ case {index}: w$.saw({statement.watched[condition]}); break;"
        for index, condition in enumerate(conditions)
    )
    probe = (
        f"for (pracrepairwatch.Watch w$ = pracrepairwatch.Watch.begin({number}, {len(conditions)}); "
        f"w$ != null && w$.next(); ) try {{ switch (w$.index) {{{cases}\n}} }} catch (Throwable t$) {{ w$.threw(); }}\n"
    )
    path = statement.path
    yield Edit(path=path, start=statement.start, end=statement.start, text=probe if statement.listed else "{" + probe)
    if not statement.listed:
        yield Edit(path=path, start=statement.end, end=statement.end, text="}")


def _read(rows: Path, chosen: Chosen) -> dict[Statement, Visits]:
    statements = list(chosen)
    visits: defaultdict[Statement, Visits] = defaultdict(Visits)
    lines = rows.read_text(encoding="ascii").split("\n")[:-1] if rows.exists() else []
    rows.unlink(missing_ok=True)
    for line in lines:
        number, row = line.split()
        statement = statements[int(number)]
        if row == "cut":
            visits[statement].complete = False
        else:
            visits[statement].add(chosen[statement], row)
    return visits
