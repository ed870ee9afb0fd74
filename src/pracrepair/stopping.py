"""Ending work before it is done: on a cancel, or when the run's time is up."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopped(Exception):
    """The work was ended from outside. It says nothing about a patch, and no part of its result may be kept."""


class Cancelled(Stopped):
    """Whoever asked for the work no longer wants it."""


class TimeUp(Stopped):
    """The deadline has passed."""


class Stop:
    """The signal to end the work on one project. All that works on it, in any thread, checks the same one."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()
        self.deadline: float | None = None
        """On the clock of `time.monotonic`."""

    def cancel(self) -> None:
        self.cancelled.set()

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("The work was cancelled.")

    def check(self) -> None:
        """Raise if the work is cancelled or its time is up."""
        self.check_cancelled()
        deadline = self.deadline
        if deadline is not None and time.monotonic() >= deadline:
            raise TimeUp("The time is up.")

    @contextmanager
    def until(self, deadline: float | None) -> Iterator[None]:
        """Work under another deadline, or under none."""
        before, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = before
