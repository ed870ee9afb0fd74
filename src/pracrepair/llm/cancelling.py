"""Ending a conversation with a model when its run is cancelled."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pracrepair.errors import EnvironmentFault

# Not an argument of `Responder.respond`, which callers implement themselves.
_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


@contextmanager
def cancelled_by(event: threading.Event | None) -> Iterator[None]:
    """A block in which no request starts, and no wait goes on, once the event is set."""
    token = _cancelled.set(event)
    try:
        check()
        yield
    finally:
        _cancelled.reset(token)


def check() -> None:
    event = _cancelled.get()
    if event and event.is_set():
        raise EnvironmentFault("The run was cancelled. It can be resumed.")


def sleep(seconds: float) -> None:
    (_cancelled.get() or threading.Event()).wait(seconds)
    check()
