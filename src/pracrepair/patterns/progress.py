"""Whether an edit that does not mend the targets has moved their failure on."""

import difflib
import re
from collections.abc import Sequence
from enum import IntEnum

from pracrepair.source.frames import read_frame
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult, Verdict

_COMPARISON = re.compile(r"expected: ?<(.*)> but was: ?<(.*)>|expected \[(.*)\] but found \[(.*)\]", re.DOTALL)

Shift = tuple[str, int, int]
"""A shift of lines: in the file of this name, what came after this line is now so many lines further down."""


class Progress(IntEnum):
    NONE = 0
    SLIGHT = 1
    """The same line of the test fails, but later in the project's code or with a nearer value."""
    CLEAR = 2
    """A target passes, or gets past the line where it failed."""


def progress(before: Verdict, after: Verdict, shifts: Sequence[Shift] = ()) -> Progress:
    if after.outcome == "compilation" or not set(before.mended) <= set(after.mended):
        return Progress.NONE
    if len(after.mended) > len(before.mended):
        return Progress.CLEAR
    earlier = {(failure.id, failure.case): failure for failure in before.failures}
    pairs = [(earlier[new.id, new.case], new) for new in after.failures if (new.id, new.case) in earlier]
    return max((_moved(old, new, shifts) for old, new in pairs), default=Progress.NONE)


def symptoms(verdict: Verdict) -> tuple[object, ...]:
    """Returns a key that is the same for two patches that fail in the same way."""
    return verdict.mended, *((f.id, f.exception, f.message, *_frames(f)[:1]) for f in verdict.failures)


def _moved(old: TestResult, new: TestResult, shifts: Sequence[Shift]) -> Progress:
    if new.status in ("timeout", "crashed"):
        return Progress.NONE
    if old.status in ("timeout", "crashed"):
        return Progress.SLIGHT
    test_class = TestId.parse(old.id).owner
    for (method, file, line), (new_method, _, new_line) in zip(_frames(old), _frames(new), strict=False):
        if method != new_method:
            break
        expected = line + sum(lines for name, after, lines in shifts if name == file and after <= line)
        if new_line != expected:
            in_test = method.startswith(test_class) or "Test" in file
            return Progress.NONE if new_line < expected else Progress.CLEAR if in_test else Progress.SLIGHT
    nearer = _nearness(new) > _nearness(old) and new.status == "failed"
    return Progress.SLIGHT if nearer else Progress.NONE


def _frames(failure: TestResult) -> list[tuple[str, str, int]]:
    """Returns a failure's frames, from the test's own outermost frame inwards."""
    read = filter(None, map(read_frame, failure.stack.partition("Caused by:")[0].splitlines()))
    frames = [(f"{frame.owner}.{frame.method}", frame.file, frame.line) for frame in read if frame.line]
    owner, name = TestId.parse(failure.id)
    ours = [i for i, (method, _, _) in enumerate(frames) if method.startswith(owner) or method.endswith(f".{name}")]
    return frames[ours[-1] :: -1] if ours else []


def _nearness(failure: TestResult) -> float:
    """How like the expected value the actual one is; an exception is further off than any value."""
    compared = _COMPARISON.search(failure.message[:2000])
    if not compared:
        return 0 if failure.status == "failed" else -1
    expected, actual = (value for value in compared.groups() if value is not None)
    return difflib.SequenceMatcher(None, expected, actual).ratio()
