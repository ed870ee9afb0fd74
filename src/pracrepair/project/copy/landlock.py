"""Runs a command that can write only to the given files and folders, by Linux's Landlock.

Run as a script: landlock.py WATCHER PATH ... -- COMMAND ...
WATCHER names the abstract Unix socket on which program_connections.py is told of each connection.
"""

import contextlib
import ctypes
import os
import signal
import socket
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION = 1
_PATH_BENEATH = 1
_SET_NO_NEW_PRIVILEGES = 38

_WRITE_FILE = 1 << 1
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))
"""Removing, making and moving entries of every kind."""
_TRUNCATE = 1 << 14

_NUMBERS = {"x86_64": (0xC000003E, 317, 42), "aarch64": (0xC00000B7, 277, 203)}
"""For each processor: its own number, and those of the system calls `seccomp` and `connect`."""
_LOAD, _SKIP_UNLESS, _RETURN = 0x20, 0x15, 0x06
_NOTIFY, _ALLOW = 0x7FC00000, 0x7FFF0000
_SET_FILTER, _NEW_LISTENER = 1, 8

_STREAMS = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts")


def available() -> bool:
    """The first version, before Linux 5.19, forbids moving a file to another folder."""
    try:
        return sys.platform == "linux" and _version() >= 2
    except OSError:
        return False


def _version() -> int:
    return _call("syscall", _CREATE_RULESET, None, 0, _ASK_FOR_VERSION)


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _restrict(writable: list[str]) -> None:
    of_files = _WRITE_FILE | (_TRUNCATE if _version() >= 3 else 0)
    of_folders = of_files | _CHANGE_FOLDER
    rules = _call("syscall", _CREATE_RULESET, struct.pack("=Q", of_folders), 8, 0)
    for path in (*writable, *_STREAMS):
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:  # What cannot be reached cannot be written.
            continue
        rights = of_folders if os.path.isdir(path) else of_files  # noqa: PTH112 (pathlib is slow to import)
        _call("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
        os.close(handle)
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, rules, 0)


def _report_connections(watcher: str) -> None:
    processor, seccomp, connect = _NUMBERS[os.uname().machine]
    steps = [(_LOAD, 0, 4), (_SKIP_UNLESS, 3, processor), (_LOAD, 0, 0), (_SKIP_UNLESS, 1, connect)]
    steps += [(_RETURN, 0, _NOTIFY), (_RETURN, 0, _ALLOW)]
    program = ctypes.create_string_buffer(b"".join(struct.pack("=HxBI", *step) for step in steps))
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(f"\0{watcher}")
        described = struct.pack("HP", len(steps), ctypes.addressof(program))
        socket.send_fds(line, [b"."], [_call("syscall", seccomp, _SET_FILTER, _NEW_LISTENER, described)])


def main() -> None:
    end = sys.argv.index("--")
    _restrict(sys.argv[2:end])
    with contextlib.suppress(KeyError, OSError):  # Not every system offers this. Its JVMs are still guarded.
        _report_connections(sys.argv[1])
    # The command must not inherit what Python changed as it started: these signals, and the locale's variables.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    with open("/proc/self/environ", "rb") as file:  # noqa: PTH123
        environment = dict(entry.split(b"=", 1) for entry in file.read().split(b"\0") if b"=" in entry)
    os.execvpe(sys.argv[end + 1], sys.argv[end + 1 :], environment)


if __name__ == "__main__":
    main()
