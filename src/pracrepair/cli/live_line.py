"""On a terminal, one line that shows what is going on, below the lines of the log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pracrepair.system import progress
from pracrepair.system.plain_text import visible

if TYPE_CHECKING:
    from rich.live import Live

_shown: list["Live"] = []


def is_shown() -> bool:
    return bool(_shown) and _shown[0].is_started


def print_above(text: str) -> None:
    _shown[0].console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def working(phase: str) -> Iterator[None]:
    """Surrounds a command's long work. Nothing may go to standard output meanwhile."""
    with progress.reporting(lambda: phase):
        if not sys.stderr.isatty():
            yield
            return
        with _live() as live:
            _shown.append(live)
            try:
                yield
            finally:
                _shown.remove(live)


@contextmanager
def at_the_prompt() -> Iterator[None]:
    """Surrounds a question to the person."""
    for live in _shown:
        live.stop()
    try:
        with progress.reporting(lambda: ""):
            yield
    finally:
        for live in _shown:
            live.start()


def _live() -> "Live":
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    began = time.monotonic()

    def line() -> Text:
        minutes, seconds = divmod(int(time.monotonic() - began), 60)
        doing = visible(progress.current())
        return Text(f"[{minutes:2}:{seconds:02}] {doing}", style="bold", no_wrap=True, overflow="ellipsis")

    console = Console(stderr=True)
    return Live(console=console, get_renderable=line, transient=True, redirect_stdout=False, redirect_stderr=False)
