"""The plain values that pass between layers and into checkpoints."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict

Changes = Mapping[str, bytes]
"""The whole new content of each changed file, by its path from the project's root, with forward slashes."""

Outcome = Literal["plausible", "compilation", "runtime", "remaining", "regression"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class TestResult(Record):
    """One execution of one test."""

    __test__ = False

    id: str
    """`pkg.Class#method`, with `$` for nested classes; `pkg.Class` alone for a failure outside any test method."""
    case: str = ""
    """Which invocation of a parameterized test. Only labels from the same runner can be compared."""
    status: Literal["passed", "failed", "error", "skipped", "timeout", "crashed"]
    """`failed` is a failed assertion, `error` any other exception, `crashed` a JVM that exited."""
    exception: str = ""
    message: str = ""
    stack: str = ""
    seconds: float = 0.0

    @property
    def broken(self) -> bool:
        return self.status not in ("passed", "skipped")


class TestReport(Record):
    __test__ = False

    results: tuple[TestResult, ...] = ()

    @property
    def failures(self) -> list[TestResult]:
        return [result for result in self.results if result.broken]

    @property
    def passing(self) -> frozenset[str]:
        """The tests that passed and never broke. A parameterized test can do both."""
        passed = frozenset(result.id for result in self.results if result.status == "passed")
        return passed - {result.id for result in self.failures}


class Verdict(Record):
    outcome: Outcome
    diagnostics: str = ""
    """The compiler's errors or the deciding failures, bounded, as a person or a model reads them."""
    failures: tuple[TestResult, ...] = ()
    mended: tuple[str, ...] = ()
    """The targets seen to pass."""
    confirmed: bool = False
    """Whether the project's own build gave this verdict."""
    seconds: float = 0.0


class Edit(Record):
    """Replaces the characters `start:end` of a file's original text."""

    path: str
    start: int
    end: int
    text: str


class SuspectLine(Record):
    line: int
    score: float


class Suspect(Record):
    """A method that may hold the fault."""

    owner: str
    """The binary name of its class."""
    name: str
    path: str
    line: int
    score: float
    lines: tuple[SuspectLine, ...] = ()
    """Its suspicious statements, best first."""
    reasons: tuple[str, ...] = ()
