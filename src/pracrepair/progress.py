"""Progress lines for work that would otherwise be silent for long."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

REPORT_SECONDS = 15.0


@contextmanager
def reporting(line: Callable[[], str]) -> Iterator[None]:
    """Log `line` at intervals until the block ends, whatever it is waiting for."""
    ended = threading.Event()
    began = time.monotonic()

    def report() -> None:
        while not ended.wait(REPORT_SECONDS):
            log.info("%s (%.0f s)", line(), time.monotonic() - began)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
