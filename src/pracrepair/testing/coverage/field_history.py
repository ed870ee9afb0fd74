"""Who changed a field of each object in one test, through whatever reference, or the array or collection in it."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from pracrepair.testing.coverage.agent import CoverageAgent, Place
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import ORIGINAL, Conditions
from pracrepair.testing.service import TestService

_SECONDS = 60


class Access(NamedTuple):
    order: int
    place: Place
    caller: Place | None
    of_elements: bool = False


class FieldHistory(NamedTuple):
    holder: str
    """The class and the object's number in it, as `pkg.Cart@2`. A static field's has no class."""
    last_read: Access | None
    writes: list[Access]
    """The last few, latest first."""


def field_histories(service: TestService, test: str, field: str) -> list[FieldHistory]:
    """Records a test's accesses to a field, in the unpatched code. The object that was touched last comes first."""
    agent = CoverageAgent(service.project)
    with tempfile.TemporaryDirectory(dir=service.project.scratch, ignore_cleanup_errors=True) as name:
        probe = agent.probe("steps", Path(name), {"watched": field})
        report = service.run([test], ORIGINAL, Conditions(Limits(_SECONDS)), probe).report
        files = sorted(probe.output.glob("*.cells"), key=lambda file: int(file.stem.rpartition("-")[2]))
        chosen = next((number for number, result in enumerate(report.results) if result.broken), 0)
        rows = [json.loads(row) for file in files[chosen : chosen + 1] for row in file.read_text("utf-8").splitlines()]

    def accesses(listed: list[list[int]], *, of_elements: bool = False) -> list[Access]:
        return [
            Access(order, agent.place(line), agent.place(caller) if caller >= 0 else None, of_elements)
            for line, caller, order in listed
            if line >= 0
        ]

    histories = []
    for holder, read, writes, changes in rows:
        latest_first = sorted([*accesses(writes), *accesses(changes, of_elements=True)], reverse=True)
        histories.append(FieldHistory(holder, next(iter(accesses([read] if read else [])), None), latest_first))
    return sorted(histories, key=_last_touch, reverse=True)


def _last_touch(history: FieldHistory) -> int:
    return max((access.order for access in (history.last_read, *history.writes) if access), default=0)
