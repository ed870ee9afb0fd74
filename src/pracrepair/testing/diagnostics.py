"""Test failures as a person or a model reads them: the message, and the project's own frames."""

import itertools
import re
from collections.abc import Sequence

from pracrepair.source.frames import FrameFiles, read_frame
from pracrepair.source.sources import Sources
from pracrepair.values.records import TestResult

SHOWN_FAILURES = 3
_FRAMES = 6
_MESSAGE = 600
_FRAMEWORKS = ("org.junit.", "junit.", "org.testng.", "org.opentest4j.", "org.hamcrest.", "org.assertj.", "pracrepair.")
_VERBS = {"failed": "failed", "error": "threw", "timeout": "timed out", "crashed": "ended the JVM", "skipped": ""}


class Diagnostics:
    def __init__(self, sources: Sources) -> None:
        self._files = FrameFiles(sources)

    def describe(self, failures: Sequence[TestResult]) -> str:
        shown = [self._failure(failure) for failure in failures[:SHOWN_FAILURES]]
        if others := [failure.id for failure in failures[SHOWN_FAILURES:]]:
            names = list(dict.fromkeys(others))
            shown.append(f"and {len(others)} more: {', '.join(names[:5])}{', ...' if len(names) > 5 else ''}")
        return "\n".join(shown)

    def _failure(self, failure: TestResult) -> str:
        said = ": ".join(filter(None, (failure.exception, _cut(failure.message))))
        lines = [" ".join(filter(None, (failure.id, failure.case[:100], _VERBS[failure.status])))]
        lines[0] += f" {said}" if failure.status in ("skipped", "error") else f": {said}"
        first, *causes = re.split(r"^Caused by: ", failure.stack, flags=re.MULTILINE)
        lines += self._frames(first)
        for cause in causes[-2:]:
            lines += [f"  caused by {_cut(cause.splitlines()[0])}", *self._frames(cause)]
        return "\n".join(lines)

    def _frames(self, stack: str) -> list[str]:
        """The library call that threw, if any, and the project's frames, with recursion folded."""
        places = []
        for frame in filter(None, map(read_frame, stack.splitlines())):
            name = f"{frame.owner.rpartition('.')[2]}.{frame.method}"
            if path := self._files.path_of(frame):
                places += [f"{name} ({path}:{frame.line})"] if frame.line else []
            elif not places and not frame.owner.startswith(_FRAMEWORKS):
                places.append(f"{frame.owner}.{frame.method}")
        folded = [(place, len(list(run))) for place, run in itertools.groupby(places)]
        lines = [f"    at {place}{' repeatedly' if count > 2 else ''}" for place, count in folded]
        if len(lines) > _FRAMES:
            lines[_FRAMES - 1 : -1] = [f"    ... {len(lines) - _FRAMES} more"]
        return lines


def _cut(text: str) -> str:
    return text.strip() if len(text) <= _MESSAGE else f"{text[:_MESSAGE]}..."
