"""Holding the connections of the programs that protected tests start, which no guard in a JVM can see.

landlock.py has Linux pause each `connect` in the sandbox, and sends us the handle on which to let it go on or fail.
"""

import contextlib
import errno
import os
import select
import socket
import struct
import sys
from collections.abc import Callable
from pathlib import Path

import psutil

if sys.platform == "linux":
    from fcntl import ioctl

REFUSALS = "refused.txt"
"""The name of the file in which a guard notes its refusals. A JVM that has it open runs changed code."""

_RECEIVE, _REPLY = 0xC0502100, 0xC0182101
_NOTICE = struct.Struct("=QI28xQQ24x")
"""Of a `seccomp_notif`: its number, the thread, and the place and length of the address."""
_GO_ON = 1
_NAME_LOOKUP_PORT = 53
_SYSTEM_SOCKETS = ("/var/run/nscd/", "/run/systemd/", "/dev/log")
"""The C library speaks to these by itself."""

MayReach = Callable[[str, str, int], bool]
"""Is given `tcp` with a host and a port, or `unix` with a path and 0."""


def watch_sandbox(launcher: socket.socket, may_reach: MayReach) -> None:
    """Answers for one sandbox, until its last process has ended."""
    with launcher:
        handles = socket.recv_fds(launcher, 1, 1)[1]
    for handle in handles:
        with os.fdopen(handle, "rb", buffering=0):
            events = select.poll()
            events.register(handle, select.POLLIN)
            while events.poll()[0][1] == select.POLLIN:
                with contextlib.suppress(FileNotFoundError):  # The caller was killed or interrupted meanwhile.
                    _answer(handle, may_reach)


def _answer(handle: int, may_reach: MayReach) -> None:
    number, thread, place, length = _NOTICE.unpack(ioctl(handle, _RECEIVE, bytes(_NOTICE.size)))
    is_allowed = False
    with contextlib.suppress(OSError, ValueError, psutil.Error):
        is_allowed = not _is_program_of_the_tests(psutil.Process(thread)) or _permits(thread, place, length, may_reach)
    error, flags = (0, _GO_ON) if is_allowed else (-errno.EACCES, 0)
    ioctl(handle, _REPLY, struct.pack("=QqiI", number, 0, error, flags))


def _is_program_of_the_tests(caller: psutil.Process) -> bool:
    """False for a JVM, which has a guard or is the build tool, and for a program that the build tool started."""
    if _is_java(caller):
        return False
    jvm = next(filter(_is_java, caller.parents()), None)
    return not jvm or any(Path(file.path).name == REFUSALS for file in jvm.open_files())


def _is_java(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.AccessDenied):
        return Path(process.exe()).name == "java"
    return False


def _permits(thread: int, place: int, length: int, may_reach: MayReach) -> bool:
    with Path(f"/proc/{thread}/mem").open("rb", buffering=0) as memory:
        address = os.pread(memory.fileno(), min(length, 128), place)
    family, port = int.from_bytes(address[:2], sys.byteorder), int.from_bytes(address[2:4])
    if family == socket.AF_UNIX:
        path = os.fsdecode(address[2:].partition(b"\0")[0])
        is_system = not path or path.startswith(_SYSTEM_SOCKETS)
        return is_system or may_reach("unix", str(Path(psutil.Process(thread).cwd(), path)), 0)
    if family not in (socket.AF_INET, socket.AF_INET6) or port == _NAME_LOOKUP_PORT:
        return True
    return may_reach("tcp", socket.inet_ntop(family, address[4:8] if family == socket.AF_INET else address[8:24]), port)
