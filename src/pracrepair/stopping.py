"""Ending work before it is done."""

import threading


class Stop:
    """Shared by all that works on one project, in any thread."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()

    def cancel(self) -> None:
        self.cancelled.set()
