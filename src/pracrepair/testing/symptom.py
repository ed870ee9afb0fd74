"""Whether two failures are the same."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from pracrepair.source.frames import read_frame
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult

_VARIES_BY_RUN = re.compile(r"\S*[/\\]\S*|@[0-9a-f]+|[\W\d]")
"""Paths, hash codes and numbers, such as ports, differ from one copy and one run to the next."""
_COMPARED_LETTERS = 200


class Symptom(NamedTuple):
    """What stays the same when a failure happens again."""

    exception: str
    words: str

    @classmethod
    def of(cls, failure: TestResult) -> "Symptom":
        if failure.ends_the_run:
            return cls("no end", "")
        return cls(failure.exception, _VARIES_BY_RUN.sub("", failure.message)[:_COMPARED_LETTERS])


class Likeness(IntEnum):
    UNLIKE = 0
    SAME_EXCEPTION = 1
    SAME_MESSAGE = 2


def likeness(known: Iterable[TestResult], seen: Iterable[TestResult]) -> Likeness:
    """Compares the failures among two lists of results. Two lists without a failure are the same."""
    first, second = ({Symptom.of(result) for result in results if result.broken} for results in (known, seen))
    if not all(symptom.exception for symptom in first):  # Some reports, such as Spock's, name no exception.
        first, second = ({symptom._replace(exception="") for symptom in side} for side in (first, second))
    if first == second:
        return Likeness.SAME_MESSAGE
    is_same_exception = {symptom.exception for symptom in first} == {symptom.exception for symptom in second}
    return Likeness.SAME_EXCEPTION if is_same_exception else Likeness.UNLIKE


def is_same_failure(reported: TestResult, seen: TestResult) -> bool:
    """Whether a failure is the one that a report or a log tells of, which may lack the exception or the message.

    The same line of the test counts as much as the same words, since those may hold an order or a date.
    """
    if not seen.broken or reported.ends_the_run or seen.ends_the_run:
        return seen.ends_the_run and (reported.ends_the_run or "Time" in reported.exception)
    if reported.exception not in ("", seen.exception):
        return False
    line = _line_of_the_test(reported)
    if line and line == _line_of_the_test(seen):
        return True
    first, second = (Symptom.of(failure).words.encode("ascii", "ignore") for failure in (reported, seen))
    return first == second if reported.message else not line


def _line_of_the_test(failure: TestResult) -> int | None:
    file = TestId.parse(failure.id).outer_class.rpartition(".")[2]
    frames = filter(None, map(read_frame, failure.stack.splitlines()))
    return next((frame.line for frame in frames if frame.file.partition(".")[0] == file), None)
