"""Kills the children of a PracRepair process that died without cleaning up, as after kill -9.

Run as a script. It reads "+PID" and "-PID" lines; the end of its input means that the parent is gone.
"""

import contextlib
import os
import signal
import subprocess
import sys


def kill_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def main() -> None:
    leaders: set[int] = set()
    for line in sys.stdin:
        if line.startswith("+"):
            leaders.add(int(line[1:]))
        else:
            leaders.discard(int(line[1:]))
    for leader in leaders:
        kill_group(leader)


if __name__ == "__main__":
    main()
