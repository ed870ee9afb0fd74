"""Ending a conversation with a model when its run is cancelled."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from pracrepair.errors import EnvironmentFault

Result = TypeVar("Result")

_POLL_SECONDS = 0.1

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


def call(send: Callable[[], Result], timeout: float) -> Result:
    """Wait for a request until it is cancelled or late. No client can be interrupted, so it is left to its thread."""
    check()
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(send())
        except BaseException as error:  # noqa: BLE001 - `result` raises it in the waiting thread.
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), name="model request", daemon=True).start()
    deadline = time.monotonic() + timeout
    while not wait([outcome], _POLL_SECONDS).done:
        check()
        if time.monotonic() > deadline:
            raise TimeoutError
    return outcome.result()


def sleep(seconds: float) -> None:
    (_cancelled.get() or threading.Event()).wait(seconds)
    check()
