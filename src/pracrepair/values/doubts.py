"""Facts that speak against a patch which passes the tests."""

from enum import StrEnum

from pracrepair.values.records import Record


class DoubtKind(StrEnum):
    COPIED_VALUE = "copied value"
    SWALLOWED_EXCEPTION = "swallowed exception"
    REMOVED_CHECK = "removed check"
    OMISSION = "omission"
    ONLY_DELETES = "only deletes"
    CONSTANT_CONDITION = "constant condition"
    NO_EFFECT = "no effect"
    NEW_CRASH = "new crash"
    UNDOES_WORK = "undoes work"
    AGAINST_ANSWER = "against answer"
    FAILS_FURTHER_TEST = "fails further test"
    FAILS_WITHDRAWN_TESTS = "fails withdrawn tests"
    UPDATES_TARGET = "updates target"
    NO_FURTHER_TEST = "no further test"
    STORED = "stored"
    """A sentence from a run of format 1."""


_SENTENCES = {
    DoubtKind.COPIED_VALUE: "{} is copied from the test, and may be a special case.",
    DoubtKind.SWALLOWED_EXCEPTION: "{} is caught and swallowed, which may only hide the failure.",
    DoubtKind.REMOVED_CHECK: "the check {} was removed.",
    DoubtKind.OMISSION: "the comment {} seems to stand for code that was left out.",
    DoubtKind.ONLY_DELETES: "The patch only takes code away. That code may serve a case which no test has.",
    DoubtKind.CONSTANT_CONDITION: "{} has a constant in place of a condition.",
    DoubtKind.NO_EFFECT: "{} has no effect.",
    DoubtKind.NEW_CRASH: "With the patch {} will crash or hang, which did not before.",
    DoubtKind.UNDOES_WORK: "It undoes work from {}. If that was meant, the test is what has to change.",
    DoubtKind.AGAINST_ANSWER: "The patch does not do what you answered.",
    DoubtKind.FAILS_FURTHER_TEST: "The patch fails the model's further test {}.",
    DoubtKind.FAILS_WITHDRAWN_TESTS: "The patch fails further tests that the model then withdrew as wrong: {}.",
    DoubtKind.UPDATES_TARGET: "The patch changes what the failing test {} expects.",
    DoubtKind.NO_FURTHER_TEST: "No further test was run, as the model's could not be used: {}",
    DoubtKind.STORED: "{}",
}


class Doubt(Record):
    kind: DoubtKind
    subject: str = ""
    """The code, test or commit that the doubt is about."""
    place: str = ""
    """The line that the doubt is about, as `File.java:12`."""

    def __str__(self) -> str:
        return (f"{self.place}: " if self.place else "") + _SENTENCES[self.kind].format(self.subject)
