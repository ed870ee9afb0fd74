"""What a failing test did, from one probed run: its steps, the failure's slice, its calls and the files it opened."""

import json
import logging
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pracrepair.instrumentation.tracing.values import Value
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
_DEPTH_OF_VALUES = 2


@dataclass(frozen=True)
class LineActivity:
    """What production code did for one line of the test. Class initializers are left out."""

    place: Place | None
    """The test's line, or None for the first step, which sums up all that came before the steps that were kept."""
    checked: bool
    """Whether the line ended with an assertion that held, or with an exception that the test expected."""
    lines: tuple[Place, ...]
    """The production lines that ran, in the order of their last executions."""
    raised: tuple[Place, ...]
    """Lines that raised an exception which was then caught."""


@dataclass(eq=False)
class Call:
    """One invocation. Of each method a few are kept that took different paths, and with them their callers."""

    place: Place
    """The method's first line of code."""
    is_lambda: bool
    number: int
    """Its number among the `total` invocations of the method in the test. It is below 1 if it came before the test."""
    total: int
    time: int
    called_at: Place | None
    initializing: bool
    """Whether it ran for a class initializer."""
    returned: bool
    distance: int | None
    """Its least distance in the slice, or None if the failure does not depend on it."""
    lines: frozenset[int]
    caller: "Call | None" = field(default=None, repr=False)
    arguments: dict[str, Value] = field(default_factory=dict)
    variables: dict[str, Value] = field(default_factory=dict)
    """The last value of each local, and the result as `return`. Like the arguments, they are as the call left them."""


@dataclass(frozen=True)
class FailingRun:
    """A test's first failing invocation. It is empty for a test that does not fail again."""

    steps: Sequence[LineActivity] = ()
    slice: Mapping[Place, int] = field(default_factory=dict)
    """The lines that the failure depends on, through values or through the branches that decided what ran.

    Each has its distance: the fewest calls, results and fields through which it reaches the failure.
    """
    calls: Sequence[Call] = ()
    files: Sequence[str] = ()
    """The files and resources that the test named, as it wrote them, the latest last."""


def failing_runs(
    service: TestService, failures: Sequence[TestResult], masking: Mapping[str, str] | None = None
) -> dict[str, FailingRun]:
    """Runs the failing tests with probes, or loads what such a run stored.

    With `masking`, the settings that say what no value may show, the first test's calls get their values.
    """
    agent = CoverageAgent(service.project)
    key = agent.version(), repr(service.results.imposed)

    def file_of(test: str, *more: str) -> Path:
        return service.project.scratch / "failing-runs" / digest(*key, test, *more)

    files = {failure.id: file_of(failure.id) for failure in failures}
    settings: dict[str, str] = {}
    if masking and failures:
        files[failures[0].id] = file_of(failures[0].id, *masking.values())
        if not files[failures[0].id].is_file():
            settings = {**masking, "described": failures[0].id, "depth": str(_DEPTH_OF_VALUES)}
    if missing := [failure for failure in failures if not files[failure.id].is_file()]:
        log.debug("Following the calls of the failing tests")
        with reporting(lambda: "Following the calls of the failing tests"):
            recorded = _record_all(service, agent, missing, settings)
        for failure in missing:
            for file in {files[failure.id], file_of(failure.id)}:
                write_whole(file, recorded.get(failure.id, ""))
    return {test: read_run(agent, file.read_text("utf-8")) for test, file in files.items()}


def _record_all(
    service: TestService, agent: CoverageAgent, failures: Sequence[TestResult], settings: Mapping[str, str]
) -> dict[str, str]:
    """Records the runs of the failing tests.

    A test that is about speed would take minutes here, so all share one allowance. Ranking can do without its run.
    """
    deadline = time.monotonic() + min(patience(failures), _MOST_PATIENCE) + sum(f.seconds for f in failures)

    def record(tests: Iterable[str]) -> dict[str, str]:
        recorded: dict[str, str] = {}
        if chosen := sorted(tests):
            with tempfile.TemporaryDirectory(dir=service.project.scratch, ignore_cleanup_errors=True) as name:
                probe = agent.probe("steps", Path(name), settings)
                service.run(chosen, ORIGINAL, Conditions(Limits(deadline - time.monotonic())), probe)
                for file in sorted(probe.output.glob("*.steps"), key=lambda file: int(file.stem.rpartition("-")[2])):
                    parts = (part for part in (file, file.with_suffix(".values")) if part.is_file())
                    test, _, run = "\n".join(part.read_text("utf-8", "replace") for part in parts).partition("\n")
                    recorded.setdefault(test, run)
        return recorded

    recorded = record({failure.id for failure in failures})
    # Some tests fail only after others of their class.
    return record({TestId.parse(failure.id).owner for failure in failures if failure.id not in recorded}) | recorded


def read_run(agent: CoverageAgent, text: str) -> FailingRun:
    """Reads the lines of JSON that Steps.java wrote."""
    parts: list[list[Any]] = []
    for line in text.split("\n"):
        try:
            parts.append(json.loads(line))
        except ValueError:  # The JVM was ended while it wrote.
            break
    steps, sliced, rows, files, values = parts + [[]] * (5 - len(parts))
    calls = [_call(agent, row) for row in rows]
    for call, row in zip(calls, rows, strict=True):
        call.caller = None if row[-1] is None else calls[row[-1]]
    for call, variables in zip(calls, values, strict=False):
        for name, is_parameter, value in variables:
            (call.arguments if is_parameter else call.variables)[name] = Value.of(value)
    distances = {agent.place(line): distance for line, distance in sliced}
    return FailingRun([_step(agent, step) for step in steps], distances, calls, files)


def _step(agent: CoverageAgent, row: list[Any]) -> LineActivity:
    line, checked, lines, raised = row
    place = agent.place
    return LineActivity(
        place=place(line) if line >= 0 else None,
        checked=checked,
        lines=tuple(map(place, lines)),
        raised=tuple(map(place, raised)),
    )


def _call(agent: CoverageAgent, row: list[Any]) -> Call:
    first, is_lambda, number, total, began, called_at, initializing, returned, distance, slots, _ = row
    place, caller = agent.place(first), agent.place(called_at) if called_at >= 0 else None
    lines = frozenset(slot - first + place.line for slot in slots)
    return Call(place, is_lambda, number, total, began, caller, initializing, returned, distance, lines)
