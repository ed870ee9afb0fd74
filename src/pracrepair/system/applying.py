"""Writing a patch into the user's project: every file or none.

Files are overwritten where they are. Replacing one would lose its owner, its access lists and its hard links.
"""

import contextlib
import logging
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import FileIO
from itertools import combinations
from pathlib import Path

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.system.home import write_whole

log = logging.getLogger(__name__)

_NOTHING_CHANGED = "Nothing was changed. Mend that, then apply the patch again."
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@dataclass(frozen=True)
class Rewrite:
    """One file of the user's, with its content before and after the patch. None is for no file."""

    file: Path
    before: bytes | None
    after: bytes | None
    backup: Path
    """Holds the old content while the file is written, in case the machine stops just then."""


def rewrite_all(rewrites: Sequence[Rewrite]) -> None:
    """Write every file. After a failure or a Ctrl-C, those that were written get their old content back."""
    edited = [rewrite for rewrite in rewrites if None not in (rewrite.before, rewrite.after)]
    _require_agreement(edited)
    with _postponed_signals() as signals, contextlib.ExitStack() as stack, contextlib.ExitStack() as undoing:
        opened = [(rewrite, stack.enter_context(_open(rewrite.file))) for rewrite in edited]
        # Files that shrink come last, because the space that they give up may not be there to take back.
        opened.sort(key=lambda pair: len(pair[0].after or b"") < len(pair[0].before or b""))
        begun = []
        try:
            for rewrite in edited:
                writing = rewrite.backup
                write_whole(rewrite.backup, rewrite.before or b"")
            for rewrite in rewrites:
                if rewrite.before is None:
                    writing = rewrite.file
                    _create(rewrite.file, rewrite.after or b"", undoing)
            for rewrite, stream in opened:
                writing = rewrite.file
                begun.append((rewrite, stream))
                _overwrite(stream, rewrite.after or b"")
            # Deleting comes last, since only a copy of a deleted file can be put back.
            for rewrite in rewrites:
                if rewrite.after is None and not signals:
                    writing, status = rewrite.file, rewrite.file.stat()
                    rewrite.file.unlink()
                    undoing.callback(_put_back, rewrite, status)
        except OSError as error:
            cause = f"Cannot write {writing}: {error.strerror}."
            _undo(begun, cause)
            raise EnvironmentFault(f"{cause} {_NOTHING_CHANGED}") from None
        if signals:
            _undo(begun, "Interrupted.")
            raise KeyboardInterrupt
        undoing.pop_all()
        for rewrite in edited:
            rewrite.backup.unlink()
            if _is_read_only(rewrite.file):
                log.warning("%s is read-only. It was patched all the same, and stays read-only.", rewrite.file)


def _put_back(deleted: Rewrite, status: os.stat_result) -> None:
    deleted.file.write_bytes(deleted.before or b"")
    deleted.file.chmod(stat.S_IMODE(status.st_mode))
    if sys.platform != "win32":
        with contextlib.suppress(PermissionError):
            os.chown(deleted.file, status.st_uid, status.st_gid)


def _create(file: Path, content: bytes, undoing: contextlib.ExitStack) -> None:
    for folder in reversed(file.parents):
        if not folder.is_dir():
            folder.mkdir()
            undoing.callback(folder.rmdir)
    with FileIO(file, "x") as stream:
        undoing.callback(file.unlink)
        _overwrite(stream, content)


def _require_agreement(rewrites: Sequence[Rewrite]) -> None:
    for one, other in combinations(rewrites, 2):
        if one.after != other.after and one.file.samefile(other.file):
            raise UsageError(
                f"{one.file} and {other.file} are one file, which the patch changes in two ways, so nothing was "
                "written. Merge the patch by hand."
            )


def _is_read_only(file: Path) -> bool:
    return not file.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)


def _open(file: Path) -> FileIO:
    """Open a file for writing. One that is read-only, as some version control keeps all, is so again at once."""
    try:
        with contextlib.ExitStack() as restore:
            if _is_read_only(file) and not os.access(file, os.W_OK):
                mode = stat.S_IMODE(file.stat().st_mode)
                file.chmod(mode | stat.S_IWUSR)
                restore.callback(file.chmod, mode)
            return FileIO(file, "r+")
    except OSError as error:
        raise EnvironmentFault(
            f"Cannot write {file}: {error.strerror}. Nothing was changed. Apply the patch as a user who may write it."
        ) from None


def _overwrite(stream: FileIO, content: bytes) -> None:
    stream.seek(0)
    while stream.tell() < len(content):
        stream.write(content[stream.tell() :])
    stream.truncate()
    os.fsync(stream.fileno())  # Network file systems and quotas report a lack of space only now.


def _undo(begun: Sequence[tuple[Rewrite, FileIO]], cause: str) -> None:
    damaged = []
    for rewrite, stream in reversed(begun):
        try:
            if rewrite.file.read_bytes() != rewrite.before:
                _overwrite(stream, rewrite.before or b"")
        except OSError:
            damaged.append(f"  {rewrite.backup} to {rewrite.file}")
        else:
            rewrite.backup.unlink()
    if damaged:
        raise EnvironmentFault("\n".join([f"{cause} Some files could not be put back either. Copy", *damaged]))


@contextlib.contextmanager
def _postponed_signals() -> Iterator[list[int]]:
    """The requests to stop that have come, which meanwhile interrupt nothing. Only the main thread gets any."""
    received: list[int] = []
    with contextlib.ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in _STOP_SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    usual = signal.signal(number, lambda number, _: received.append(number))
                    handlers.callback(signal.signal, number, usual)
        yield received
