"""Kills the children of a PracRepair process that died without cleaning up, as after kill -9.

Run as a script. Each line of its input names a child by its mark: "+MARK" before the child starts, "+MARK PID"
once it has, and "-MARK" when it is gone. The end of the input means that the parent is gone.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Collection

MARK = "PRACREPAIR_CHILD"
"""The variable that holds a child's mark, to find it by if the parent dies before it can tell us the PID."""


def kill_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _kill_marked(marks: Collection[str]) -> None:
    import psutil  # Seldom needed, and it would slow the start of every command.

    time.sleep(1)  # A child shows its own environment only once it has replaced its copy of the parent.
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(MARK) in marks:
                kill_group(process.pid)


def main() -> None:
    leaders: dict[str, str] = {}
    for line in sys.stdin:
        mark, _, pid = line[1:].strip().partition(" ")
        if line.startswith("+"):
            leaders[mark] = pid
        else:
            leaders.pop(mark, None)
    for pid in filter(None, leaders.values()):
        kill_group(int(pid))
    if starting := {mark for mark, pid in leaders.items() if not pid}:
        _kill_marked(starting)


if __name__ == "__main__":
    main()
