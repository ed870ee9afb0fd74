"""Kills what a child started, and, as a script, the children of a PracRepair process that died, as after kill -9.

A daemon leaves its parent, its group and its session, so each child gets a mark that all its descendants inherit.
The mark is a variable. On Linux it is also a resource limit, which even a cleared environment leaves in place.

Each line of the script's input names a child by its mark: "+MARK" before the child starts, "+MARK PID" once it has,
and "-MARK" when it is gone. The end of the input means that the parent is gone.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Iterable, Iterator

MARK = "PRACREPAIR_CHILD"
"""The variable that holds a child's mark."""

_RLIMIT_LOCKS = 10
"""The number of file locks, which Linux has not enforced since 2.4."""

if sys.platform == "linux":
    import resource

    _MARKS_BY_LIMIT = resource.getrlimit(_RLIMIT_LOCKS)[1] == resource.RLIM_INFINITY
else:
    _MARKS_BY_LIMIT = False


def new_mark() -> str:
    return str(int.from_bytes(os.urandom(7)))


@contextlib.contextmanager
def marking(mark: str) -> Iterator[None]:
    """Give the mark, as a limit, to the processes that start meanwhile. Only one thread may do so at a time."""
    if sys.platform == "linux" and _MARKS_BY_LIMIT:
        before = resource.prlimit(0, _RLIMIT_LOCKS, (int(mark), resource.RLIM_INFINITY))
        try:
            yield
        finally:
            resource.setrlimit(_RLIMIT_LOCKS, before)
    else:
        yield


def own_session() -> int:
    if sys.platform == "win32":
        return 0
    return os.getsid(0)


def kill_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def kill_each(pids: Iterable[int]) -> None:
    """Kill these processes, except the reaper of a PracRepair among them, which has yet to do its own work."""
    import psutil  # Seldom needed, and it would slow the start of every command.

    for pid in pids:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            if __file__ not in process.cmdline():
                process.kill()


def kill_marked(marks: Collection[str], parents_session: int) -> None:
    """Kill every process with one of the marks, and those that they start meanwhile."""
    killed: set[int] = set()
    while found := marked(marks, parents_session) - killed:
        kill_each(found)
        killed |= found


def marked(marks: Collection[str], parents_session: int) -> set[int]:
    import psutil

    found = set()
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            if sys.platform == "linux" and _MARKS_BY_LIMIT:
                # What another thread of the parent started during `marking` has the limit too, but is not ours.
                if str(resource.prlimit(pid, _RLIMIT_LOCKS)[0]) in marks and os.getsid(pid) != parents_session:
                    found.add(pid)
            elif psutil.Process(pid).environ().get(MARK) in marks:
                found.add(pid)
    return found


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which we must outlive.
    leaders: dict[str, str] = {}
    for line in sys.stdin:
        mark, _, pid = line[1:].strip().partition(" ")
        if line.startswith("+"):
            leaders[mark] = pid
        else:
            leaders.pop(mark, None)
    for pid in filter(None, leaders.values()):
        kill_group(int(pid))
    if not all(leaders.values()):
        time.sleep(1)  # A child shows its own environment and session only once it has replaced its copy of the parent.
    if leaders:
        kill_marked(leaders.keys(), int(sys.argv[1]))


if __name__ == "__main__":
    main()
