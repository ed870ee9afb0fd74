"""Running patched code under bubblewrap, with no lasting write outside the working copy."""

import functools
import shutil
from collections.abc import Sequence
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.system import process

_READ_ONLY = ("--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
_ISOLATION = (
    *("--unshare-net", "--unshare-pid", "--unshare-ipc"),
    *_READ_ONLY,
    # Sockets in these would reach the services outside.
    *("--tmpfs", "/tmp", "--tmpfs", "/run"),
)


def sandbox(readable: Sequence[Path], writable: Sequence[Path], throwaway: Sequence[Path] = ()) -> list[str]:
    """The words to put before a command, which then has no network.

    `readable` stays visible even in /tmp; writes to `throwaway` are dropped.
    """
    words = [_bubblewrap(), *_ISOLATION]
    for folder in readable:
        words += ["--ro-bind-try", str(folder), str(folder)]
    for folder in throwaway:
        words += ["--overlay-src", str(folder), "--tmp-overlay", str(folder)]
    for folder in writable:
        words += ["--bind-try", str(folder), str(folder)]
    return [*words, "--"]


def write_barrier(writable: Sequence[Path]) -> list[str]:
    """Like `sandbox`, but all stays within reach: the network, /tmp and the services' sockets."""
    words = [_bubblewrap(), "--unshare-pid", *_READ_ONLY]
    for path in writable:
        words += ["--bind-try", str(path), str(path)]
    return [*words, "--"]


def bubblewrap_works() -> bool:
    return shutil.which("bwrap") is not None and _starts(tuple(write_barrier(())))


@functools.cache
def _starts(words: tuple[str, ...]) -> bool:
    return process.run([*words, "true"], timeout=60).status == 0


def check_sandbox(throwaway: Sequence[Path]) -> None:
    finished = process.run([*sandbox((), (), throwaway), "true"], timeout=60)
    if finished.status != 0:
        raise EnvironmentFault(
            f"bubblewrap does not work here: {finished.tail(3)}\n"
            "It needs user namespaces, and version 0.11 or later for a Gradle build. Or turn confinement off."
        )


def _bubblewrap() -> str:
    program = shutil.which("bwrap")
    if not program:
        raise EnvironmentFault("Confinement needs Linux and bubblewrap. Put bwrap on PATH, or turn confinement off.")
    return program
