"""The ways in which a change makes a test check less."""

from enum import StrEnum

from pracrepair.values.records import Record


class WeakeningKind(StrEnum):
    DELETED = "deleted"
    NOT_RUN = "not run"
    SKIPPED = "skipped"
    RETRIED = "retried"
    MORE_TIME = "more time"
    FEWER_CASES = "fewer cases"
    CATCHES = "catches"
    EXPECTS_FAILURE = "expects failure"
    EMPTIED = "emptied"
    DROPPED = "dropped"
    CANNOT_FAIL = "cannot fail"
    BYPASSED = "bypassed"
    TOLERANCE = "tolerance"
    WEAKER = "weaker"
    UNORDERED = "unordered"
    """An exact comparison gave way to one that ignores the order."""


_SENTENCES = {
    WeakeningKind.DELETED: "deletes the test",
    WeakeningKind.NOT_RUN: "removes a test from the run, as {0}",
    WeakeningKind.SKIPPED: "lets the test be skipped, by {0}",
    WeakeningKind.RETRIED: "lets the test fail and be tried again",
    WeakeningKind.MORE_TIME: "lengthens or removes the time limit",
    WeakeningKind.FEWER_CASES: "leaves fewer cases",
    WeakeningKind.CATCHES: "catches an exception that would have failed the test",
    WeakeningKind.EXPECTS_FAILURE: "lets the test pass by throwing, with its later assertions skipped",
    WeakeningKind.EMPTIED: "empties the test",
    WeakeningKind.DROPPED: "drops {0}",
    WeakeningKind.CANNOT_FAIL: "makes {0} into {1}, which cannot fail",
    WeakeningKind.BYPASSED: "puts {0} {1}",
    WeakeningKind.TOLERANCE: "widens the tolerance of {0}",
    WeakeningKind.WEAKER: "drops {0} for the weaker {1}",
    WeakeningKind.UNORDERED: "drops {0} for the weaker {1}",
}


class Weakening(Record):
    """One way in which a test checks less. As text it ends the sentence "The change ..."."""

    kind: WeakeningKind
    subject: str = ""
    """The assertion as it was, or the cause."""
    successor: str = ""
    """What became of the assertion."""

    def __str__(self) -> str:
        return _SENTENCES[self.kind].format(self.subject, self.successor)


class WeakenedTest(Record):
    """A test that was deleted, disabled or weakened."""

    test: str
    """The test's id before the change. It may also be a set-up method, or one that tests call."""
    how: str
    """What the change does, in words."""
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.test.rpartition('.')[2]} ({self.file}:{self.line}): the change {self.how}"
