"""The reports and logs in a file, a folder or a zip."""

import contextlib
import io
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pracrepair.errors import UsageError
from pracrepair.system.saved_text import decode_saved

MOST_MEGABYTES = 100
"""The most that is read of one file, folder or zip, after unpacking."""

_HEAD = 8192
_LOGS = (".log", ".txt", ".out")


class SavedFile(NamedTuple):
    name: str
    text: str


class _Member(NamedTuple):
    written: object
    """The time at which it was written, which tells the order of test classes if nothing else does."""
    name: str
    open: Callable[[], IO[bytes]]


def is_junit_xml(text: str) -> bool:
    return text.lstrip().startswith("<") and "<testsuite" in text[:_HEAD]


def is_test_report(name: str) -> bool:
    """Whether the name is that of a file of JUnit XML."""
    path = Path(name).expanduser()
    return path.is_file() and _holds_junit_xml(_Member(0, name, partial(_opened, path)))


def saved_files(name: str) -> list[SavedFile]:
    """The file itself, or the JUnit XML in a folder or a zip, or else the logs in it. The oldest comes first."""
    path = Path(name).expanduser()
    try:
        if name != "-" and path.is_dir():
            files = (file for file in path.rglob("*") if file.is_file())
            return _read(name, [_Member(f.stat().st_mtime_ns, str(f), partial(_opened, f)) for f in files])
        with contextlib.nullcontext(sys.stdin.buffer) if name == "-" else _opened(path) as stream:
            return _unpacked(name, stream)
    except OSError as error:
        raise UsageError(
            f"Cannot read {error.filename or name}: {error.strerror or error}. "
            "Give --from JUnit XML, a folder or a zip of it, or the log of a Maven or Gradle build."
        ) from None


def _unpacked(name: str, stream: IO[bytes]) -> list[SavedFile]:
    if not stream.seekable():
        stream = io.BytesIO(_bounded(name, stream, 0))
    is_zip = stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    stream.seek(0)
    if not is_zip:
        return [SavedFile(name, decode_saved(_bounded(name, stream, 0)))]
    try:
        with zipfile.ZipFile(stream) as archive:
            entries = (entry for entry in archive.infolist() if not entry.filename.startswith("__MACOSX/"))
            members = [_Member(e.date_time, f"{name}/{e.filename}", partial(archive.open, e)) for e in entries]
            return _read(name, members)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise UsageError(f"The zip {name} is cut short or damaged. Download it again.") from None
    except RuntimeError:
        raise UsageError(
            f"The zip {name} needs a password or another unpacker. Unpack it, and give the folder."
        ) from None


def _read(name: str, members: list[_Member]) -> list[SavedFile]:
    chosen = [member for member in members if member.name.endswith(".xml") and _holds_junit_xml(member)]
    chosen = chosen or [member for member in members if member.name.endswith(_LOGS)]
    if not chosen:
        raise UsageError(
            f"{name} holds no JUnit XML and no log. Maven writes the XML to target/surefire-reports, and Gradle to "
            "build/test-results."
        )
    return list(_texts(name, sorted(chosen, key=lambda member: member[:1])))


def _texts(name: str, members: list[_Member]) -> Iterator[SavedFile]:
    size = 0
    for member in members:
        with member.open() as stream:
            data = _bounded(name, stream, size)
        size += len(data)
        yield SavedFile(member.name, decode_saved(data))


def _bounded(name: str, stream: IO[bytes], read_before: int) -> bytes:
    """Counts what is really unpacked, since a zip can state any size."""
    left = (MOST_MEGABYTES << 20) - read_before
    if len(data := stream.read(left + 1)) > left:
        raise UsageError(
            f"{name} holds more than {MOST_MEGABYTES} MB of reports or logs, which is the most that is read. "
            "Give only those of the module that failed."
        )
    return data


def _holds_junit_xml(member: _Member) -> bool:
    """A report's name counts too, since one that is cut short may have lost its first tag."""
    with member.open() as stream:
        tags = stream.read(_HEAD).replace(b"\0", b"").decode("ascii", "ignore")
    return is_junit_xml(tags) or PurePosixPath(member.name).match("TEST-*.xml")


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")
