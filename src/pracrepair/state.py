"""The graph's input, state and output. Checkpoints hold them as plain JSON, so any checkpointer will do."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ModelWrapValidatorHandler, model_validator

from pracrepair.llm.messages import Conversation, Usage
from pracrepair.migrations import from_format_1
from pracrepair.settings import Limit, Settings
from pracrepair.values.conditions import Searched
from pracrepair.values.decisions import Answer, Conclusion, Question, SkepticalHypothesis
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.values.records import (
    BreakingChange,
    Cause,
    Confidence,
    Edit,
    Expectation,
    FailedRun,
    Record,
    Reproduction,
    Suspect,
    TestedWitness,
    TestResult,
    Verdict,
    Witness,
    on_top,
)
from pracrepair.values.variants import VARIANTS, Variant

FORMAT_VERSION = 2
"""The format of checkpoints and stored runs. A new field needs only a default; any other change needs a migration."""

Update = dict[str, Any]
"""What a node returns: new values for some fields of the state."""


class ToolUse(Record):
    call: str
    output: str
    """The name under which the run's folder keeps the text."""


class Finding(Record):
    attempt: int
    round: int
    question: Question
    answer: Answer
    tools: tuple[ToolUse, ...] = ()


class Trial(Record):
    """One patch and what became of it."""

    attempt: int = 1
    round: int = 0
    origin: Literal["model", "patterns", "history"]
    explanation: str = ""
    hypothesis: SkepticalHypothesis | None = None
    edits: tuple[Edit, ...] = ()
    """This patch's own edits. It is judged on top of the edits for the causes before it."""
    diff: str = ""
    shown_diff: str = ""
    """What a model sees of the diff, if that is less."""
    verdict: Verdict | None = None
    trace_diff: str = ""
    exhibits: str = ""
    """The name under which the run's folder keeps both traces, for the report."""
    checked: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    objection: str = ""
    """How a patch that passes the project's tests fails a sound further test."""
    grounds: tuple[str, ...] = ()
    """What a judge that knows the intent, the model or a person, has found in its favour."""
    contrasts: tuple[TestedWitness, ...] = ()
    """The patch's witnesses: inputs whose outcome it changes."""
    dispute: TestedWitness | None = None
    """The simplest input on which another passing patch, whose outcome is `before`, behaves otherwise."""
    rival: str = ""
    """The diff of the other patch in `dispute`."""

    @property
    def confidence(self) -> Confidence:
        return "high" if self.plausible and self.grounds and not self.doubts and not self.objection else "low"

    @property
    def plausible(self) -> bool:
        return self.verdict is not None and self.verdict.outcome == "plausible"

    @property
    def confirmed(self) -> bool:
        """Whether the project's own build has found it plausible."""
        return self.verdict is not None and self.plausible and self.verdict.confirmed

    @property
    def updates_tests(self) -> bool:
        return bool(self.hypothesis and self.hypothesis.test_is_wrong)

    @property
    def further_failures(self) -> int:
        """The number of sound further tests that the patch fails."""
        named = sum(doubt.kind == DoubtKind.FAILS_FURTHER_TEST for doubt in self.doubts)
        return max(named, 1) if self.objection else named


class Episode(Record):
    """The finished work on one cause."""

    cause: Cause
    patch: Trial | None = None
    failures: list[TestResult] = Field(default_factory=list)
    suspects: list[Suspect] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)
    trials: list[Trial] = Field(default_factory=list)
    further_tests: str = ""
    tests_diff: str = ""
    tests_file: str = ""
    """The name under which the run's folder keeps that diff's exact bytes."""
    reason: str = ""
    limit: Limit | None = None
    resume_point: str = ""


BaseRole = Literal["production", "updated test", "new test"]


class BaseFile(Record):
    """A file that the run wrote before any test failed, and that its working copy has in place of the user's."""

    path: str
    before: str | None
    after: str | None
    """The names under which the run's folder keeps the user's content and its own. None is for no file."""
    encoding: str
    role: BaseRole


class RepairInput(BaseModel):
    project: str = Field(description="The folder of a Java project with a failing test")
    tests: list[str] = Field([], description="The tests to mend, as pkg.Class or pkg.Class#method; found if empty")
    at: list[str] = Field([], description="The fault's location, as File.java:LINE or pkg.Class#method; found if empty")
    report: str = Field("", description="A stack trace or a bug report, where no test fails yet; it needs a model")
    from_reports: list[str] = Field(
        [], description="What CI saved of a red build: JUnit XML, a folder or a zip of it, or a Maven or Gradle log"
    )
    model: str | None = Field(None, description="A model's name, or `none` to search fix patterns")
    options: dict[str, Any] = Field({}, description="Any other setting by its name, such as max_cost or pause")


class RepairOutput(BaseModel):
    status: Literal["unfinished", "plausible", "lead", "unrepaired"] = "unfinished"
    run: str = ""
    reason: str = Field("", description="Why the run ended without a patch, or early")
    diff: str = ""
    lead: str = Field("", description="With no model and without `guess`: an edit that makes the tests pass")
    explanation: str = ""
    hypothesis: SkepticalHypothesis | None = None
    checked: list[str] = []
    doubts: list[str] = []
    confidence: Confidence = Field("low", description="`high` only with the evidence that `checked` states")
    witnesses: list[Witness] = Field([], description="The smallest inputs that show what the patch changes")
    tests_diff: str = Field("", description="New or updated tests, the witnesses among them, as a diff of their own")
    targets: list[str] = []
    other_failures: list[list[str]] = Field([], description="Failing tests that were left alone, grouped by cause")
    causes: list[Cause] = Field([], description="Each group of failing tests, and what became of it")
    still_failing: list[str] = Field([], description="The tests that are known to fail with the diff too")
    broken_by: str | None = Field(None, description="The commit that broke the tests, or `uncommitted`")
    broken_by_reason: str | None = Field(None, description="Why `broken_by` names no change")
    suspects: list[Suspect] = []
    usage: Usage = Usage()
    seconds: float = 0.0


class State(RepairInput, RepairOutput):
    format: int = FORMAT_VERSION
    request: RepairInput | None = None
    """The input, moved here so that a later run on the same thread does not inherit it."""
    settings: Settings = Settings()
    fingerprint: str = ""
    files: str = ""
    """The name under which the run's folder keeps a digest of each of the project's files."""
    failures: list[TestResult] = []
    step: int = 0
    last_node: str = ""
    limit: Limit | None = None
    """The setting that ended the run, if one did."""
    edits_tried: int = 0
    """The number of edits tried by a search of fix patterns that found none to pass."""
    resume_point: str = ""
    """The name under which the run's folder keeps the state to go on from, if a limit ended the run."""
    attempt: int = 1
    round: int = 0
    """0 for an attempt's first patch, then the number of the refinement."""
    failing_path: str = ""
    question: Question | None = None
    conversation: Conversation | None = None
    """The request and the reply that brought the question with its tool calls. The answer goes on from them."""
    conclusion: Conclusion | None = None
    """A reply that `hypothesize` and `patch` take in place of requests of their own."""
    findings: list[Finding] = []
    trials: list[Trial] = []
    waiting: list[Trial] = []
    """Patches proposed and not yet validated, best first."""
    search_goes_on: bool = False
    """Whether the waiting patch comes from a short search, which a whole one follows if the patch fails."""
    further_tests: str = ""
    decided: list[Expectation] = []
    """What a person or the model has said that some inputs must give. The further tests assert it."""
    has_history: bool = False
    """Whether to look in Git for the change that broke the targets."""
    awaits_change: bool = False
    """Whether that search goes on beside the model's requests."""
    change: BreakingChange | None = None
    takes_every_cause: bool = False
    """Whether the run repairs every cause.

    If so, the fields above describe the current cause until the run is finished.
    """
    symptoms: dict[str, str] = {}
    """How the first of the other failures fail."""
    in_environment: list[Cause] = []
    episodes: list[Episode] = []
    reopened: list[Episode] = []
    """Causes whose patches the build rejected together, and is yet to judge one by one."""
    confirms_each: bool = False
    base: list[BaseFile] = []
    compile_errors: str = ""
    """The compiler's errors, if the user's code with the `base` files does not compile."""
    groundwork: list[Trial] = []
    """The patches that were tried to make the code compile, each on top of the last. `base` holds their outcome."""
    first_errors: str = ""
    failed_run: FailedRun | None = None
    """What the reports or logs in `from_reports` record."""
    unsteady: list[str] = []
    """The tests for which conditions are yet to be sought, since they pass here at times or always."""
    searched: dict[str, Searched] = {}
    """The outcome of each such search, by the test."""
    unreproduced: list[Cause] = []
    """The reported failures that no conditions brought about."""
    _was_migrated: bool = False

    @model_validator(mode="wrap")
    @classmethod
    def _migrated(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Migrates a state of an earlier format as it is loaded, from our own files or from anyone's checkpointer."""
        if not isinstance(values, dict) or values.get("format") != 1:
            return validate(values)
        state = validate(from_format_1(values))
        state._was_migrated = True
        return state

    @property
    def was_migrated(self) -> bool:
        """Whether the checkpoint that this state came from is still in an earlier format."""
        return self._was_migrated

    @property
    def has_tried_an_edit(self) -> bool:
        return bool(self.trials or self.waiting or self.edits_tried or any(e.trials for e in self.episodes))

    @property
    def variant(self) -> Variant:
        return VARIANTS[self.settings.variant]

    @property
    def starting_tests(self) -> list[str]:
        """The tests that the user named, or else those that failed in the reports that the user gave."""
        return (self.request.tests if self.request else []) or (self.failed_run.tests if self.failed_run else [])

    @property
    def located(self) -> bool:
        return bool(self.request and self.request.at)

    @property
    def reported(self) -> str:
        return self.request.report if self.request else ""

    @property
    def reproduction(self) -> Reproduction | None:
        """What makes the targets fail, if that was found to be an order, a time, a place or a race."""
        found = (self.searched[test].reproduction for test in self.targets if test in self.searched)
        return next(filter(None, found), None)

    @property
    def updates_tests(self) -> bool:
        """Whether the next patch is to change tests, and no production code."""
        return self.settings.update_tests and bool(self.hypothesis and self.hypothesis.test_is_wrong)

    @property
    def has_updated_tests(self) -> bool:
        """Whether the result changes tests that the user has."""
        is_in_base = any(file.role == "updated test" for file in self.base)
        patches = self.patches or filter(None, [self.best])
        return self.status == "plausible" and (is_in_base or any(patch.updates_tests for patch in patches))

    @property
    def asked(self) -> list[Finding]:
        """The findings of this round."""
        return [finding for finding in self.findings if (finding.attempt, finding.round) == (self.attempt, self.round)]

    @property
    def timeline(self) -> list[Finding | Trial]:
        """The findings and patches of all causes, in order.

        A finished run has its episodes' events among its own too.
        """
        episodes = [*self.episodes, *self.reopened]
        own = [] if episodes and self.status != "unfinished" else _in_order(self.findings, self.trials)
        earlier = (event for episode in episodes for event in _in_order(episode.findings, episode.trials))
        return [*self.groundwork, *earlier, *own]

    @property
    def pending(self) -> list[str]:
        """The failing tests that are yet to be taken up."""
        if not self.takes_every_cause and (self.settings.first_cause or not self.searched):
            return []
        causes = [*self.in_environment, *(episode.cause for episode in (*self.episodes, *self.reopened))]
        done = {*self.targets, *(test for cause in causes for test in cause.tests)}
        waiting = (test for group in self.other_failures for test in group if test not in done)
        # Named tests that fail under different conditions are causes of their own.
        return [test for test in waiting if self.takes_every_cause or test in self.searched]

    @property
    def has_several_causes(self) -> bool:
        return bool(self.episodes or self.reopened or self.pending)

    @property
    def patches(self) -> list[Trial]:
        """The patches for the causes before the current one."""
        return [episode.patch for episode in self.episodes if episode.patch]

    @property
    def accepted(self) -> list[Edit]:
        edits: list[Edit] = []
        for patch in self.patches:
            edits = on_top(edits, patch.edits)
        return edits

    @property
    def mended(self) -> list[str]:
        """The tests that pass with the accepted edits."""
        return [test for episode in self.episodes if episode.cause.status == "mended" for test in episode.cause.tests]

    @property
    def confirmed_episodes(self) -> list[Episode]:
        """The episodes up to the last whose patch the build has confirmed, on top of those before it."""
        ends = (number for number, episode in enumerate(self.episodes, 1) if episode.patch and episode.patch.confirmed)
        return self.episodes[: max(ends, default=0)]

    @property
    def confirms_later(self) -> bool:
        """Whether the build is to judge the patch at hand only together with those of other causes."""
        return not self.confirms_each and bool(self.pending or (self.patches and not self.patches[-1].confirmed))

    @property
    def awaits_build(self) -> bool:
        """Whether the build is judging the latest patch, beside its review."""
        return (
            bool(self.trials) and self.trials[-1].plausible and not (self.trials[-1].confirmed or self.confirms_later)
        )

    @property
    def best(self) -> Trial | None:
        """The plausible patch that fails the fewest further tests; of equals, the latest."""
        plausible = [trial for trial in reversed(self.trials) if trial.plausible]
        return min(plausible, key=lambda trial: trial.further_failures, default=None)

    @property
    def gives_leads(self) -> bool:
        """Whether what passes the tests is only shown. With no model, nothing knows what the code is meant to do."""
        return not self.settings.uses_model and not self.settings.guess

    @property
    def withholds_guesses(self) -> bool:
        return self.settings.min_confidence == "high" and not self.gives_leads

    @property
    def offered(self) -> Trial | None:
        """The best patch, unless it is a guess and those are not wanted."""
        return None if self.withholds_guesses and self.best and self.best.confidence == "low" else self.best

    @property
    def is_guess(self) -> bool:
        return self.status == "plausible" and self.confidence == "low" and not self.settings.uses_model

    @property
    def is_mended(self) -> bool:
        """Whether the diff mends every failure that the run took on."""
        taken_on = ("unmended", "not reproduced", *(("not attempted",) if self.takes_every_cause else ()))
        if self.status != "plausible" or any(cause.status in taken_on for cause in self.causes):
            return False
        return not (self.settings.require_green and self.still_failing)

    @property
    def tells_of_causes(self) -> bool:
        """Whether there is more to say of the causes than the patch's explanation does."""
        return bool(self.causes[1:] or (self.causes and (self.status != "plausible" or self.is_guess)))

    @property
    def can_refine(self) -> bool:
        return self.variant.refines and self.round < self.settings.refinements

    def comes_and_goes(self, test: str) -> bool:
        """Whether a search has seen the unpatched test both pass and fail."""
        found = self.searched.get(test)
        if not found:
            return False
        return found.has_passed_alone or bool(found.reproduction and found.reproduction.under)

    def with_last_trial(self, **changed: object) -> list[Trial]:
        return [*self.trials[:-1], self.trials[-1].model_copy(update=changed)]


def _in_order(findings: list[Finding], trials: list[Trial]) -> list[Finding | Trial]:
    events: list[Finding | Trial] = [*findings, *trials]
    return sorted(events, key=lambda event: (event.attempt, event.round))
