"""Ending work before it is done: on a cancel, or when the run's time is up."""

import contextvars
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import TypeVar

_Result = TypeVar("_Result")

_budget_end = contextvars.ContextVar("budget_end", default=math.inf)


class Stopped(Exception):
    """The work was ended from outside. It says nothing about a patch, and no part of its result may be kept."""


class Cancelled(Stopped):
    """Whoever asked for the work no longer wants it."""


class TimeUp(Stopped):
    """The deadline has passed."""


class TimeBoxEnded(Stopped):
    """The time given to `Stop.within` has passed."""


class Stop:
    """The signal to end the work on one project. All that works on it, in any thread, checks the same one."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()
        self.deadline: float | None = None
        """The moment at which the work must end, on the clock of `time.monotonic`."""

    def cancel(self) -> None:
        self.cancelled.set()

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("The work was cancelled.")
        if time.monotonic() >= _budget_end.get():
            raise TimeBoxEnded("The time for this step is up.")

    def check(self) -> None:
        """Raise if the work is cancelled or its time is up."""
        self.check_cancelled()
        deadline = self.deadline
        if deadline is not None and time.monotonic() >= deadline:
            raise TimeUp("The time is up.")

    def wait_for(self, work: Callable[[], _Result]) -> _Result:
        """Do work that cannot check for a stop itself. On a stop this raises, and leaves the work to its thread."""
        self.check()
        outcome: futures.Future[_Result] = futures.Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:  # noqa: BLE001 - raised again in whoever waits
                outcome.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
        while not futures.wait([outcome], 0.1).done:
            self.check()
        return outcome.result()

    @contextmanager
    def until(self, deadline: float | None) -> Iterator[None]:
        """Work under another deadline, or under none."""
        before, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = before

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Gives this thread's work a budget. Unlike a deadline it also ends a build, and leaves other threads alone."""
        token = _budget_end.set(time.monotonic() + seconds)
        try:
            yield
        finally:
            _budget_end.reset(token)

    @contextmanager
    def cancelling_on_interrupt(self) -> Iterator[None]:
        """Pass Ctrl-C, which reaches only the main thread, on to the threads that it would then wait for."""
        try:
            yield
        except KeyboardInterrupt:
            self.cancel()
            raise
