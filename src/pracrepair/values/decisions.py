"""What the model is asked to decide. The field descriptions go into the prompts."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pracrepair.system.plain_text import MASK
from pracrepair.values.records import Record


def _without_masks(source: str) -> str:
    if MASK in source:
        raise ValueError(f"{MASK} stands for a value that is not shown. Make one up, or use the name that holds it")
    return source


_JavaFile = Annotated[str, AfterValidator(_without_masks)]


class Question(Record):
    action: Literal["ask", "stop"] = Field(description="to stop, set the other fields to null")
    kind: Literal["what", "why", "how"] | None = Field(None, description="the type of question")
    question: str | None = Field(None, description="one question")
    target: str | None = Field(None, description="the method, variable or runtime behaviour it is about")
    evidence_needed: str | None = Field(None, description="what would answer it")

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.action == "ask" and not (self.kind and self.question):
            raise ValueError('to ask, give "kind" and "question"')
        return self


class Answer(Record):
    evidence: str = Field(description="the lines and values that decide it, quoted briefly, each with its method")
    answer: str = Field(description="the answer, in a sentence or two; say so if the evidence leaves it open")
    implication: str = Field(description="what follows for the repair")


class Hypothesis(Record):
    faulty_behaviour: str = Field(description="what the program does wrong")
    evidence: str = Field(description="the observations that support this")
    root_cause: str = Field(description="the code at fault, and why it is wrong")
    suggestion: str = Field(description="the change to make, at every place that needs it")
    places: tuple[str, ...] = Field(
        (),
        description="each place to change: Class#method, Class#Class for a constructor, File.java:LINE in a long "
        "method, or Class alone to add a member or change a field",
    )


class SkepticalHypothesis(Hypothesis):
    test_is_wrong: bool = Field(
        False, description="true only if the code does what its documentation says and the test contradicts that"
    )


class Replacement(Record):
    path: str = Field(description="the file; its name is enough if no other has it")
    line: int | None = Field(None, description='the line on which "old" begins')
    old: str = Field(description="the few lines to replace, copied from the original without line numbers")
    new: str = Field(description='what takes their place, in full; to insert, repeat "old" with the addition')
    imports: tuple[str, ...] = Field((), description="classes that the file must now import, such as java.util.List")


class Patch(Record):
    explanation: str = Field(description="why this mends the fault, in a sentence or two")
    edits: tuple[Replacement, ...] = Field(description="all against the original code, and not overlapping")


class FileEdit(Replacement):
    old: str = Field(description="the few lines to replace, copied without line numbers; empty to add the file")


class WidePatch(Patch):
    """It may add and delete files."""

    edits: tuple[FileEdit, ...] = Field((), description="all against the original code, and not overlapping")
    deleted: tuple[str, ...] = Field((), description="files to delete, if any")


class _Grounds(Record):
    evidence: str = Field(description="the lines and values that decide it, briefly")
    root_cause: str = Field(description="the code at fault, and why it is wrong")
    test_is_wrong: bool = Field(
        False, description="true only if the code does what it is meant to, and the fault is in a test or build file"
    )


class Conclusion(WidePatch, _Grounds):
    """An answer, a hypothesis and a patch in one reply."""

    @property
    def has_patch(self) -> bool:
        return bool(self.edits or self.deleted)


class Reproduction(Record):
    source: _JavaFile = Field(description="the whole Java file; empty if the report gives too little to go on")
    explanation: str = Field(description="what the test expects and why, or else what the report lacks")


class FurtherTests(Record):
    source: _JavaFile = Field(description="the whole Java file")


class Objection(Record):
    number: int = Field(description="of the call")
    expected: str = Field(description="the right outcome, written as those shown: a value, or throws SomeException")
    reason: str = Field(description="the documentation or plain intent that says so")


class WitnessReview(Record):
    objections: tuple[Objection, ...] = Field((), description="only for outcomes that are wrong with the patch")
    source: _JavaFile = Field(
        "", description="a whole Java test file, only for a documented case that you suspect and no call shows"
    )


class SoundTests(Record):
    reason: str = Field(description="which documented behaviour each sound test checks")
    sound: tuple[str, ...] = Field(description="the failing test methods whose expectation is right; may be empty")
