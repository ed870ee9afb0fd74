"""The plain values that pass between layers and into checkpoints."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

Changes = Mapping[str, bytes]
"""The whole new content of each changed file, by its path from the project's root, with forward slashes."""


class _Deleted(bytes):
    """The mark of a deleted file. Its one instance is told from an empty file by `is`."""


DELETED: bytes = _Deleted()
"""What `Changes` holds for a file that is to go."""

Outcome = Literal["plausible", "compilation", "runtime", "remaining", "regression", "weakened"]

Confidence = Literal["high", "low"]

LiesIn = Literal["production", "tests", "build", "other"]

UNCOMMITTED = "uncommitted"

NOT_SEARCHED = "The history was not searched. That takes a failing test, a Git repository and the setting `history`."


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

    @property
    def ends_the_run(self) -> bool:
        return self.status in ("timeout", "crashed")


class TestReport(Record):
    __test__ = False

    results: tuple[TestResult, ...] = ()

    @property
    def failures(self) -> list[TestResult]:
        return [result for result in self.results if result.broken]

    def by_test(self) -> dict[str, list[TestResult]]:
        grouped: dict[str, list[TestResult]] = {}
        for result in self.results:
            grouped.setdefault(result.id, []).append(result)
        return grouped

    @property
    def passing(self) -> frozenset[str]:
        """The tests that passed and never broke. A parameterized test can do both."""
        passed = frozenset(result.id for result in self.results if result.status == "passed")
        return passed - {result.id for result in self.failures}


class FailedRun(Record):
    """What the reports or the log of a red build tell of it. What they do not record is empty."""

    failures: tuple[TestResult, ...] = ()
    order: tuple[str, ...] = ()
    """The test classes as they ran, up to the last that failed. A class that failed is given by its methods."""
    jdk: str = ""
    zone: str = ""
    """The time zone, as `Asia/Tokyo` or `GMT+09:00`."""
    locale: str = ""
    """The language tag, as `de-DE`."""
    moment: str = ""
    """When the first failure happened, in ISO 8601. It has an offset only if the record has one."""

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(failure.id for failure in self.failures))


class Reproduction(Record):
    """Conditions under which a test fails on demand, and what they show to be at fault."""

    kind: str
    under: str
    """The conditions, as `pracrepair test --under` takes them. Empty if the test needs none to fail."""
    culprit: str
    """The test, field or line at fault, in words."""
    failed: int
    runs: int
    explanation: str = ""
    at_fault: Literal["test", "code"] | None = None
    """Whether the fix belongs in the tests or in the production code, where the evidence tells."""
    places: tuple[tuple[str, int], ...] = ()
    """The paths and lines that the explanation names."""


class Verdict(Record):
    outcome: Outcome
    diagnostics: str = ""
    """The compiler's errors or the deciding failures, bounded, as a person or a model reads them."""
    failures: tuple[TestResult, ...] = ()
    mended: tuple[str, ...] = ()
    """The targets seen to pass."""
    mended_too: tuple[str, ...] = ()
    """The other failing tests that the project's own build saw pass."""
    confirmed: bool = False
    """Whether the project's own build gave this verdict."""
    proof: tuple[str, ...] = ()
    """What shows that the patch removes a failure which comes and goes, in sentences."""
    seconds: float = 0.0


class Edit(Record):
    """Replaces the characters `start:end` of a file's original text."""

    path: str
    start: int
    end: int
    text: str
    kind: Literal["replace", "add", "delete"] = "replace"
    """The last two are of a whole file, and have no span."""

    def overlaps(self, other: "Edit") -> bool:
        if self.path != other.path:
            return False
        is_whole = self.kind != "replace" or other.kind != "replace"
        return is_whole or self == other or (self.start < other.end and other.start < self.end)


def on_top(earlier: Sequence[Edit], later: Sequence[Edit]) -> list[Edit]:
    """The edits of two patches of the same original. Where they overlap, the later one's hold."""
    return [*(edit for edit in earlier if not any(map(edit.overlaps, later))), *later]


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
    """The method's suspicious statements, best first."""
    reasons: tuple[str, ...] = ()
    changed_recently: bool = False
    ran: tuple[int, ...] = ()
    """The lines on which the statements that the failing tests ran begin. Empty if that is not known."""


class Witness(Record):
    """An input whose outcome a patch changes. An outcome is a value, or words such as `throws IOException`."""

    call: str
    """The input as Java: any statements that it needs, and then an expression."""
    before: str
    after: str
    method: str = ""
    """The method whose result changed, as `Shipping.cost`."""

    def __str__(self) -> str:
        return f"`{self.call}` {told(self.before, past=True)}, and now {told(self.after)}"


class Expectation(Record):
    """What a call is to give, as a test can assert it."""

    name: str
    """The name of the test that asserts it."""
    lines: tuple[str, ...]
    """Java statements, and last an expression."""
    imports: tuple[str, ...] = ()
    outcome: str
    """The expected outcome, as `witnesses.outcomes.CallOutcome` reads it."""
    checks_message: bool = False


class TestedWitness(Record):
    """A witness with a test for each of its outcomes."""

    witness: Witness
    before: Expectation
    after: Expectation


def told(outcome: str, *, past: bool = False) -> str:
    """What a call with that outcome does, or did."""
    for present, earlier in (("throws ", "threw "), ("does not end", "did not end")):
        if outcome.startswith(present):
            return outcome.replace(present, earlier, 1) if past else outcome
    return f"{'returned' if past else 'returns'} {outcome}"


class BreakingChange(Record):
    """A change before which some tests pass, and with which they fail.

    Its diffs run from the good code to today's, as a model may see them.
    """

    commit: str
    """The whole hash, or `uncommitted`."""
    message: str = ""
    paths: tuple[str, ...]
    lies_in: LiesIn
    diff: str
    """The smallest part of the change that was found to matter."""
    whole_diff: str = ""
    """The diff of the whole change, or empty if `diff` has all of it."""
    undoing: tuple[Edit, ...] = Field((), exclude=True)
    """The edits that undo the change, or none if no patch may do that.

    They are not stored, as they may hold a secret.
    """
    undone_build: Changes = Field({}, exclude=True)
    """The build files without the change, if it lies in them."""
    lines: Mapping[str, Sequence[int]] = Field({}, exclude=True)
    """The lines of today's files that the whole change covers."""

    @property
    def title(self) -> str:
        return title_of(self.commit, self.message)


def title_of(commit: str, message: str) -> str:
    """Names a change for a person."""
    subject = message.partition("\n")[0]
    return "the uncommitted edits" if commit == UNCOMMITTED else f'commit {commit[:10]} ("{subject}")'


class Blame(NamedTuple):
    """The result of a search of the history: a change, or else the reason why none is named."""

    change: BreakingChange | None = None
    reason: str | None = None


class Cause(Record):
    """Failing tests that one patch should mend, and what is known of them."""

    tests: tuple[str, ...]
    """The failing tests, or none for code that does not compile."""
    status: Literal["mended", "lead", "unmended", "environment", "not attempted", "not reproduced"]
    explanation: str = ""
    failure: str = ""
    reproduction: Reproduction | None = None
    tried: tuple[str, ...] = ()
    """What a search for conditions varied, if it found none under which the tests fail."""
    change: BreakingChange | None = None
    broken_by_reason: str | None = None
    """Why no change is named, if one was looked for."""
    library_calls: tuple[Witness, ...] = ()
    """The calls of a library that answer differently since the breaking change."""
    suspects: tuple[Suspect, ...] = ()
    path: str = ""
    """The first suspect's statements in the failing run."""
    origin: str = ""
    """Where the values at the failing line came from."""


def blame_of(causes: Sequence[Cause], reason: str | None = None) -> dict[str, str | None]:
    """Returns the fields `broken_by` and `broken_by_reason` of a whole result. One of them is None."""
    commit = next((cause.change.commit for cause in causes if cause.change), None)
    reason = next((cause.broken_by_reason for cause in causes if cause.broken_by_reason), reason)
    return {"broken_by": commit, "broken_by_reason": None if commit else reason or NOT_SEARCHED}
