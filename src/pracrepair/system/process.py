"""Child processes: they get no secrets, their output is bounded, and they never outlive us."""

import contextlib
import functools
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import psutil

from pracrepair.errors import EnvironmentFault
from pracrepair.system import reaper
from pracrepair.system.secret_variables import is_secret
from pracrepair.system.stopping import Stop

KEPT_BYTES = 1 << 20
"""How much of a child's output is kept from its start, and again from its end."""

_reaper_lock = threading.Lock()
_starting = threading.Lock()
_marks: set[str] = set()

Command = Sequence[str | Path]


@functools.cache
def _reaper() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", reaper.__file__, str(reaper.own_session())]
    flags = 0
    if sys.platform == "win32":  # It has no sessions. A console of its own keeps our Ctrl-C from the reaper.
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=_environment({}),
        start_new_session=True,
        creationflags=flags,
    )


def _tell_reaper(line: str) -> None:
    with _reaper_lock, contextlib.suppress(BrokenPipeError):
        pipe = _reaper().stdin
        assert pipe
        os.write(pipe.fileno(), f"{line}\n".encode())


def _environment(extra: Mapping[str, str | None]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not is_secret(name)}
    return {name: value for name, value in {**inherited, **extra}.items() if value is not None}


def _drain(stream: IO[bytes], take: Callable[[bytes], object]) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 1 << 16):
            take(chunk)


def descendants() -> set[int]:
    """The processes of our running children and all that these started, daemons included."""
    return reaper.marked(_marks.copy(), reaper.own_session())


class Child:
    """A running process in a group of its own. Its stdout and stderr are drained together, as `output`."""

    def __init__(
        self,
        command: Command,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str | None] | None = None,
        on_output: Callable[[bytes], object] | None = None,
        on_stdout: Callable[[bytes], object] | None = None,
        takes_input: bool = False,
    ) -> None:
        """Starts the command.

        None in `env` unsets a variable. `on_stdout` takes all of stdout, so that `output` is stderr alone.
        """
        self._on_output = on_output
        self._mark = reaper.new_mark()
        environment = _environment(env or {}) | {reaper.MARK: self._mark}
        _tell_reaper(f"+{self._mark}")
        try:
            with _starting, reaper.marking(self._mark):
                self._process = subprocess.Popen(
                    command,
                    cwd=cwd,
                    env=environment,
                    stdin=subprocess.PIPE if takes_input else subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE if on_stdout else subprocess.STDOUT,
                    start_new_session=True,
                )
        except OSError as error:
            _tell_reaper(f"-{self._mark}")
            message = f"Cannot start {command[0]}: {error.strerror}. Check that it is installed and executable."
            raise EnvironmentFault(message) from error
        self.pid = self._process.pid
        _marks.add(self._mark)
        _tell_reaper(f"+{self._mark} {self.pid}")
        self._killed = False
        self._head, self._tail, self._dropped = bytearray(), bytearray(), 0
        pipes = ((self._process.stdout, on_stdout or self._keep), (self._process.stderr, self._keep))
        self._drainers = [threading.Thread(target=_drain, args=pipe, daemon=True) for pipe in pipes if pipe[0]]
        for drainer in self._drainers:
            drainer.start()

    def send(self, data: bytes) -> None:
        """Writes to the input of a child that `takes_input`. Nothing happens if it has ended; `wait` tells that."""
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(data)
            self._process.stdin.flush()

    def _keep(self, chunk: bytes) -> None:
        if self._on_output:
            self._on_output(chunk)
        (self._head if len(self._head) < KEPT_BYTES else self._tail).extend(chunk)
        if (excess := len(self._tail) - KEPT_BYTES) > 0:
            del self._tail[:excess]
            self._dropped += excess

    @property
    def output(self) -> str:
        gap = f"\n[{self._dropped} bytes left out]\n".encode() if self._dropped else b""
        return (bytes(self._head) + gap + bytes(self._tail)).decode("utf-8", "replace")

    def wait(self, timeout: float | None = None) -> int | None:
        """The exit status, or None if the process still runs after `timeout` seconds."""
        try:
            return self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None

    def wait_unless_stopped(self, timeout: float, stop: Stop) -> int | None:
        """Waits for the process as `wait` does, but raises Stopped as soon as `stop` says so."""
        deadline = time.monotonic() + timeout
        while (status := self.wait(0.05)) is None and time.monotonic() < deadline:
            stop.check()
        return status

    def kill(self) -> None:
        """End the process and all that it started. Harmless to repeat."""
        if self._killed:
            return
        self._killed = True
        descendants = []
        if self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                descendants = psutil.Process(self.pid).children(recursive=True)
        reaper.kill_group(self.pid)
        reaper.kill_each(descendant.pid for descendant in descendants)  # Some leave the group, as Gradle's daemon does.
        reaper.kill_marked([self._mark], reaper.own_session())
        self._process.wait()
        if self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.close()
        for drainer in self._drainers:
            drainer.join(timeout=2)
        _marks.discard(self._mark)
        _tell_reaper(f"-{self._mark}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


@dataclass(frozen=True)
class Finished:
    status: int | None
    """The exit status, or None after a time-out."""
    output: str

    def tail(self, lines: int = 20) -> str:
        return "\n".join(self.output.strip().splitlines()[-lines:])


def run(
    command: Command,
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stop: Stop | None = None,
) -> Finished:
    """Run a command to its end. A time-out kills it and keeps what it had printed; `stop` kills it and raises."""
    with Child(command, cwd=cwd, env=env) as child:
        status = child.wait_unless_stopped(timeout, stop) if stop else child.wait(timeout)
    return Finished(status, child.output)
