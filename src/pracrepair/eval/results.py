"""A results folder: its plan, one folder a bug, and results.json, which is rebuilt from them."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Bug, Scenario
from pracrepair.eval.plans import Plan
from pracrepair.llm.messages import Usage
from pracrepair.system.home import digest, write_whole
from pracrepair.values.records import Record


def write_shared(path: Path, content: str | bytes) -> None:
    """Results are for colleagues and for a cluster's workers too, so the umask alone decides who reads them."""
    write_whole(path, content, mode=0o666)


def _says_untried(reason: str) -> bool:
    """Whether a reason says that no edit was tried, for a result that was stored with no more than its reason."""
    return "before any edit was tried" in reason or reason.startswith("none of 0 edits")


class Result(Bug):
    """The keys of `fix --json`, and the scores."""

    model_config = ConfigDict(extra="allow")

    status: str
    """The status as `fix` gives it, or `crashed` or `timeout`."""
    reason: str = ""
    run: str | None = None
    diff: str = ""
    hypothesis: dict[str, Any] | None = None
    usage: Usage = Usage()
    seconds: float = 0.0
    suspects: list[dict[str, Any]] = Field(default_factory=list)
    scenario: Scenario | None = None
    identical: bool | None = None
    passes_further_tests: bool | None = None
    overruled: bool = False
    """Whether the benchmark's own judge rejected a patch that the repair found plausible. The bug is `unrepaired`."""
    comparison: Literal["agrees", "differs", "unreached"] | None = None
    """How the patch compares with the developers' fix, on generated programs."""
    doubts: list[str] = Field(default_factory=list)
    confidence: str | None = None
    untried: bool = Field(default_factory=lambda stored: _says_untried(stored.get("reason", "")))
    """Whether a limit ended the repair before it had tried an edit."""
    rank: int | None = None
    """The rank of the first faulty method, when no location was given and it is among the suspects."""

    @property
    def finished(self) -> bool:
        """Whether the bug is done.

        Any other bug is tried again, from its last checkpoint, when the batch is started again.
        """
        return self.status == "plausible" or (self.status == "unrepaired" and not self.untried)

    @property
    def plausible(self) -> bool:
        return self.status == "plausible"

    @property
    def is_right(self) -> bool | None:
        """Whether the patch is right.

        None if there is no patch, or if nothing tells it from the developers' fix and nothing compares them.
        """
        if self.identical:
            return True
        if self.comparison == "differs" or self.passes_further_tests is False:
            return False
        return True if self.comparison == "agrees" else None


class Heading(Record):
    benchmark: str
    plan: Plan


@dataclass(frozen=True)
class ResultsFolder:
    path: Path

    def claim(self, heading: Heading) -> None:
        """Begin a batch here, or check that the one begun here is the same."""
        if not (self.path / "plan.json").is_file():
            write_shared(self.path / "plan.json", heading.model_dump_json(indent=2))
        stored, wanted = ({"benchmark": h.benchmark, **dict(h.plan)} for h in (self.heading(), heading))
        if others := [f"{name} {value}" for name, value in stored.items() if value != wanted[name]]:
            raise UsageError(f"{self.path} holds results with {' and '.join(others)}. Repeat that, or change --out.")

    def heading(self) -> Heading:
        try:
            return Heading.model_validate_json((self.path / "plan.json").read_bytes())
        except (FileNotFoundError, ValueError):
            raise UsageError(f"{self.path} has no readable plan.json. Give the --out of a single run.") from None

    def require_benchmark(self, name: str) -> None:
        if (stored := self.heading().benchmark) != name:
            raise UsageError(f"{self.path} holds results on {stored}, not on {name}. Compare runs on one benchmark.")

    def require_same_split(self, bug: Bug) -> None:
        """Two splits may share an id, and the result of one would then pass for the other's."""
        if (stored := self.result(bug)) and stored.split != bug.split:
            raise UsageError(f"{self.path} holds {bug.id} of split {stored.split}. Give each split its own --out.")

    def of(self, bug: Bug) -> Path:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", bug.id)[:100]
        return self.path / "bugs" / (name if name == bug.id else f"{name}-{digest(bug.id)}")

    def result(self, bug: Bug) -> Result | None:
        file = self.of(bug) / "result.json"
        return Result.model_validate_json(file.read_bytes()) if file.is_file() else None

    def store(self, result: Result) -> None:
        write_shared(self.of(result) / "result.json", result.model_dump_json(indent=2))

    def results(self) -> list[Result]:
        results = (Result.model_validate_json(file.read_bytes()) for file in self.path.glob("bugs/*/result.json"))
        return sorted(results, key=lambda result: re.sub(r"\d+", lambda digits: digits[0].zfill(9), result.id))

    def write_summary(self) -> None:
        bugs = [result.model_dump(mode="json") for result in self.results()]
        write_shared(self.path / "results.json", json.dumps(self.heading().model_dump() | {"bugs": bugs}, indent=2))
