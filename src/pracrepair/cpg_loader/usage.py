"""Which graphs are in use. Each user holds a lock of its own, which the system releases if the process dies."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from pracrepair.system.home import home


def parts_folder() -> Path:
    return _folder() / "parts"


def _folder() -> Path:
    return home() / "graphs"


def writing(graph: str) -> FileLock:
    """Returns the lock for writing a graph.

    Only this installation writes to its graphs, so a local lock keeps writers apart on any server.
    """
    return FileLock(_folder() / f"{graph}.writing")


@contextlib.contextmanager
def using(graph: str) -> Iterator[None]:
    lock = FileLock(_folder() / f"{graph}.{secrets.token_hex(8)}.user", thread_local=False)
    with writing(graph):
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def in_use(graph: str) -> bool:
    """The answer holds for as long as the caller holds `writing`."""
    for mark in _folder().glob(f"{graph}.*.user"):
        try:
            FileLock(mark).acquire(blocking=False).lock.release()
        except Timeout:
            return True
        mark.unlink(missing_ok=True)
    return False
