"""Whether two failures are the same."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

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
