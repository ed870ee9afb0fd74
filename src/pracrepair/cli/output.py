"""Results go to stdout and progress to stderr."""

import io
import json
import logging
import os
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import TextIO

from pracrepair.cli import live_line
from pracrepair.report import screen
from pracrepair.system import progress
from pracrepair.system.plain_text import CONTROLS, visible

log = logging.getLogger(__name__)

INTERRUPTED = 130

_CONTROL = re.compile(f"[{CONTROLS}]")


def harmless(text: str) -> str:
    """Removes control characters, since what a test or a model wrote must not drive the terminal."""
    return visible(_CONTROL.sub("", text))


class _Progress(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        self._began = time.time()

    def format(self, record: logging.LogRecord) -> str:
        text = harmless(record.getMessage())
        if record.levelno >= logging.ERROR:
            return f"pracrepair: {text}"
        minutes, seconds = divmod(int(record.created - self._began), 60)
        stamp = f"[{minutes:2}:{seconds:02}] "
        words, *code = text.split("\n")
        room = os.get_terminal_size(sys.stderr.fileno()).columns if sys.stderr.isatty() else 0
        return stamp + f"\n{' ' * len(stamp)}".join([*screen.wrapped([words], room and room - len(stamp)), *code])


class _ToStandardError(logging.StreamHandler[TextIO]):
    def emit(self, record: logging.LogRecord) -> None:
        progress.note_output()
        if not live_line.is_shown():
            super().emit(record)
        elif not hasattr(record, progress.HEARTBEAT):
            live_line.print_above(self.format(record))


def report_progress(*, verbose: bool = False) -> None:
    handler = _ToStandardError(sys.stderr)
    handler.setFormatter(_Progress())
    logger = logging.getLogger("pracrepair")
    logger.handlers = [handler]
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def show(entries: Iterable[screen.Entry], file: TextIO) -> None:
    """Prints a closing text. A terminal gets colour, and words wrapped to its width."""
    safe = [replace(entry, text=harmless(entry.text)) for entry in entries]
    if file.isatty():
        _print_in_colour(safe, file)
    elif text := screen.as_text(safe):
        print(text, file=file, flush=True)


def _print_in_colour(entries: Iterable[screen.Entry], file: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=file, soft_wrap=True)
    for row in screen.rows(entries, console.width):
        console.print(Text.assemble(*row))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_bytes(data: bytes) -> None:
    """Print exactly these bytes to a file or a pipe. A terminal is shown escapes in place of control characters."""
    if sys.stdout.isatty():
        text = data.decode(sys.stdout.encoding, "backslashreplace")
        _print_in_colour([screen.diff(visible(text))], sys.stdout)
        if visible(text) != text:
            log.warning("Control characters are shown above as \\u escapes. A file or a pipe gets the exact bytes.")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
