"""What is going on now, and a line about it in the log whenever that has been silent for long."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

log = logging.getLogger(__name__)

REPORT_SECONDS = 14.0
HEARTBEAT = "heartbeat"
"""The attribute that marks these lines' log records."""

_GLANCE_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class _Activity:
    line: Callable[[], str]
    began: float = field(default_factory=time.monotonic)


class _Board:
    def __init__(self) -> None:
        self.activities: list[_Activity] = []
        """The activities that are under way, the innermost last."""
        self.last_line = 0.0


_board = _Board()


def current() -> str:
    """The innermost activity's line, or nothing."""
    innermost = _board.activities[-1:]
    return innermost[0].line() if innermost else ""


def note_output() -> None:
    """Puts off the next progress line. Whoever shows the log calls this for each line."""
    _board.last_line = time.monotonic()


@contextmanager
def reporting(line: Callable[[], str]) -> Iterator[None]:
    """Make `line` the current activity until the block ends. An empty line keeps the log silent."""
    activity = _Activity(line)
    ended = threading.Event()

    def report() -> None:
        while not ended.wait(_GLANCE_SECONDS):
            now = time.monotonic()
            if _board.activities[-1:] == [activity] and now - _board.last_line >= REPORT_SECONDS:
                note_output()
                if text := line():
                    log.info("%s (%.0f s)", text, now - activity.began, extra={HEARTBEAT: True})

    if not _board.activities:
        note_output()
    _board.activities.append(activity)
    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        _board.activities.remove(activity)
