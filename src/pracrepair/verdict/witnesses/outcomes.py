"""What came of a program, and where two runs of it part. Outcomes.java is the other half."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from pracrepair.verdict.witnesses.programs import Program, ProgramStep, only

UNKNOWN = "?"
"""The program reached outside the JVM, or ran out of memory."""
SLOW = "!"


@dataclass(frozen=True)
class CallOutcome:
    """What one step gave."""

    line: str

    @property
    def mark(self) -> str:
        """= a literal, ~ a printed object, [ an array, # a long text, O another object, V nothing,
        X an exception, C a crash, ! no end, - not run.
        """
        return self.line[0]

    @property
    def text(self) -> str:
        """The outcome without its mark. For the first three marks it is a Java literal."""
        return self.line[1:]

    @property
    def throws(self) -> bool:
        return self.mark in "XC"

    @property
    def is_failure(self) -> bool:
        """Whether the outcome is a crash or a hang, which nobody can have meant."""
        return self.mark in ("C", SLOW)

    @property
    def exception(self) -> str:
        return self.text.partition(" ")[0] if self.throws else ""

    @property
    def message(self) -> str:
        """The exception's message as a Java literal, or empty if there is none that stays the same."""
        return self.text.split(" ", 2)[2] if self.throws else ""

    @property
    def kind(self) -> str:
        if self.throws or self.text in ("true", "false", "null"):
            return self.exception or self.text
        return SLOW if self.mark == SLOW else "value"

    def is_like(self, other: "CallOutcome") -> bool:
        if self.throws and self.exception == other.exception:
            return not (self.message and other.message) or self.message == other.message
        return self == other or "-" in (self.mark, other.mark)

    def __str__(self) -> str:
        if self.throws:
            return f"throws {self.exception.rpartition('.')[2]}" + (f"({self.message})" if self.message else "")
        if self.mark in "~[":
            return self.text[1:-1]
        return {"#": "a long text", "O": "an object", "V": "normally", SLOW: "does not end"}.get(self.mark, self.text)


@dataclass(frozen=True)
class Difference:
    """An input that two versions answer differently."""

    program: Program
    """The input whose last step shows the difference. No earlier step throws."""
    before: CallOutcome
    after: CallOutcome
    lines: frozenset[str] = frozenset()
    """The changed lines that the input runs, in either version."""

    @property
    def kind(self) -> tuple[str, str, str]:
        return self.program[-1].name, self.before.kind, self.after.kind

    @property
    def adds_failure(self) -> bool:
        return self.after.is_failure and not self.before.throws


@dataclass(frozen=True)
class ProgramRun:
    """What came of a program in one version."""

    program: Program
    reply: str
    visited: frozenset[str] = frozenset()
    """The watched lines that the program's own steps ran."""

    @property
    def has_ended(self) -> bool:
        return self.reply not in (UNKNOWN, SLOW)

    @cached_property
    def outcomes(self) -> list[CallOutcome]:
        """The outcome of each of the program's own steps."""
        return list(map(CallOutcome, self._lines[: len(self.program)]))

    def differences(self, other: "ProgramRun", noisy: Collection[object] = ()) -> Iterator[Difference]:
        """Yields the differences from another run: in the steps, and then in the objects that are left.

        `noisy` members are passed over.
        """
        if self.reply == other.reply:
            return
        for number, (before, after) in enumerate(zip(self.outcomes, other.outcomes, strict=True)):
            if not before.is_like(after) and self.program[number].member not in noisy:
                yield Difference(self._leading_to(number, self.program[number]), before, after)
        for line, before in self._observed.items():
            after = other._observed.get(line, before)
            if not before.is_like(after) and (step := ProgramStep.read(line)).member not in noisy:
                yield Difference(self._leading_to(len(self.program), step), before, after)

    @cached_property
    def _lines(self) -> list[str]:
        return self.reply.split("\n")

    @cached_property
    def _observed(self) -> dict[str, CallOutcome]:
        parts = (line.partition("\t") for line in self._lines[len(self.program) :])
        return {step: CallOutcome(outcome) for outcome, _, step in parts}

    def _leading_to(self, number: int, last: ProgramStep) -> Program:
        returned = [earlier for earlier in range(number) if self.outcomes[earlier].mark not in "XC-"]
        return only((*self.program[:number], last), [*returned, number])
