"""A stack trace or a bug report, as people paste or save it."""

import re
from dataclasses import dataclass

from pracrepair.errors import UsageError
from pracrepair.source.frames import Frame, FrameFiles, read_frame
from pracrepair.source.sources import Sources

MOST_CHARACTERS = 64_000

_BEFORE_A_FRAME = re.compile(r"(?:\b|\\t)at\s+(?=[\w$./@<>-]+\()")
_EXCEPTION = re.compile(r"\b(?:[a-z]\w*\.)+[A-Z][\w$]*(?:Exception|Error|Throwable)\b")


def require_usable(report: str) -> None:
    if not report.strip():
        raise UsageError("The report is empty. Give a stack trace, or say what was done and what went wrong.")
    if len(report) > MOST_CHARACTERS:
        raise UsageError(f"The report has more than {MOST_CHARACTERS:,} characters. Keep the part about one failure.")


@dataclass(frozen=True)
class Crash:
    """The innermost exception of a report that passed through the project's production code."""

    exception: str
    frames: tuple[tuple[str, Frame], ...]
    """The stack frames in the project, each with its file, innermost first."""

    def differs_from(self, stack: str) -> bool:
        """Whether a stack trace shows another crash. Lines do not count, since the report may be of another version."""
        top = self.frames[0][1]
        return self.exception not in stack or f"{top.owner}.{top.method}(" not in stack

    def __str__(self) -> str:
        top = self.frames[0][1]
        return f"{self.exception or 'an exception'} in {top.owner}.{top.method}"


def crash_in(report: str, sources: Sources) -> Crash | None:
    """Frames may stand behind a log's prefix or a mail's quote marks, or on one line."""
    files = FrameFiles(sources)
    crashes: list[Crash] = []
    exception = ""
    frames: tuple[tuple[str, Frame], ...] = ()
    for line in _BEFORE_A_FRAME.sub("\n\tat ", report).splitlines():
        frame = read_frame(line)
        if frame and (path := files.path_of(frame)) and sources[path].role != "test":
            frames = (*frames, (path, frame))
        if named := _EXCEPTION.search(line.partition(")")[2] if frame else line):
            crashes += [Crash(exception, frames)] if frames else []
            exception, frames = named[0], ()
    crashes += [Crash(exception, frames)] if frames else []
    return crashes[-1] if crashes else None
