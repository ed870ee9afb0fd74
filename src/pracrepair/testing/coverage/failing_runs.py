"""What a failing test did, line by line of the test: the calls, the lines and the flow of state through fields."""

import json
import logging
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pracrepair.source.test_ids import TestId
from pracrepair.system.home import digest, write_whole
from pracrepair.system.progress import reporting
from pracrepair.testing.coverage.agent import CoverageAgent, Place
from pracrepair.testing.coverage.budget import patience
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import ORIGINAL, Conditions
from pracrepair.testing.service import TestService
from pracrepair.values.records import TestResult

log = logging.getLogger(__name__)

_MOST_PATIENCE = 45


class Read(NamedTuple):
    """An object's field or elements were read at one place, and had last been written at another."""

    reader: Place
    writer: Place
    step: int
    """The number of the step that wrote it."""


@dataclass(frozen=True)
class LineActivity:
    """What production code did for one line of the test. Class initializers are left out."""

    number: int
    place: Place | None
    """The test's line, or None for the first step, which sums up all that came before the steps that were kept."""
    checked: bool
    """Whether the line ended with an assertion that held, or with an exception that the test expected."""
    calls: dict[Place, int]
    """Each method's first line and its least depth, in the order of first calls. The test calls depth 1."""
    lines: tuple[Place, ...]
    """The production lines that ran, in the order of their last executions."""
    reads: tuple[Read, ...]
    raised: tuple[Place, ...]
    """Lines that raised an exception which was then caught."""
    callers: tuple[tuple[Place, Place], ...] = ()
    """Pairs of a line and the first line of a method that it called."""


def failing_runs(service: TestService, failures: Sequence[TestResult]) -> dict[str, list[LineActivity]]:
    """The steps of each test's first failing invocation; none for a test that does not fail again. Stored."""
    agent = CoverageAgent(service.project)
    folder = service.project.scratch / "failing-runs"
    files = {failure.id: folder / digest(agent.version(), failure.id) for failure in failures}
    if missing := [failure for failure in failures if not files[failure.id].is_file()]:
        log.debug("Following the calls of the failing tests")
        with reporting(lambda: "Following the calls of the failing tests"):
            recorded = _record_all(service, agent, missing)
        for failure in missing:
            write_whole(files[failure.id], recorded.get(failure.id, ""))
    return {test: [_step(agent, row) for row in file.read_text("utf-8").splitlines()] for test, file in files.items()}


def _record_all(service: TestService, agent: CoverageAgent, failures: Sequence[TestResult]) -> dict[str, str]:
    """Records the steps of the failing tests.

    A test that is about speed would take minutes here, so all share one allowance. Ranking can do without steps.
    """
    deadline = time.monotonic() + min(patience(failures), _MOST_PATIENCE) + sum(f.seconds for f in failures)
    recorded = _record(service, agent, {failure.id for failure in failures}, deadline)
    # Some tests fail only after others of their class.
    classes = {TestId.parse(failure.id).owner for failure in failures if failure.id not in recorded}
    return _record(service, agent, classes, deadline) | recorded


def _record(service: TestService, agent: CoverageAgent, tests: Iterable[str], deadline: float) -> dict[str, str]:
    recorded: dict[str, str] = {}
    if chosen := sorted(tests):
        with tempfile.TemporaryDirectory(dir=service.project.scratch, ignore_cleanup_errors=True) as name:
            probe = agent.probe("steps", Path(name))
            service.run(chosen, ORIGINAL, Conditions(Limits(deadline - time.monotonic())), probe)
            for file in sorted(probe.output.glob("*.steps"), key=lambda file: int(file.stem.rpartition("-")[2])):
                test, _, steps = file.read_text("utf-8", "replace").partition("\n")
                recorded.setdefault(test, steps)
    return recorded


def _step(agent: CoverageAgent, row: str) -> LineActivity:
    number, line, checked, calls, lines, reads, raised, callers = json.loads(row)
    place = agent.place
    return LineActivity(
        number=number,
        place=place(line) if line >= 0 else None,
        checked=checked,
        calls={place(method): depth for method, depth in calls},
        lines=tuple(map(place, lines)),
        reads=tuple(Read(place(reader), place(writer), step) for reader, writer, step in reads),
        raised=tuple(map(place, raised)),
        callers=tuple((place(line), place(method)) for line, method in callers),
    )
