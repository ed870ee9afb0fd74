"""Writing changes as a unified diff that `git apply` turns into exactly the same bytes."""

import difflib
import io
import os
from collections.abc import Iterator

from pracrepair.source.sources import SourceFile, Sources
from pracrepair.values.records import DELETED, Changes


def unified_diff(sources: Sources, changes: Changes, prefix: str = "") -> bytes:
    return b"".join(
        b"".join(_header(sources, path, changes, prefix)) + _hunks(sources, path, changes) for path in sorted(changes)
    )


def readable_diff(sources: Sources, changes: Changes, prefix: str = "") -> str:
    """Returns the unified diff as text, each file decoded from its own encoding."""
    parts = []
    for path in sorted(changes):
        encoding = sources[path].encoding if path in sources.files else "utf-8"
        parts.append(os.fsdecode(b"".join(_header(sources, path, changes, prefix))))
        parts.append(_hunks(sources, path, changes).decode(encoding, "replace"))
    return "".join(parts)


def shown_diff(sources: Sources, changes: Changes) -> str:
    """Returns the diff as a model may see it: hidden files only by their names, and no secret's value."""
    parts = []
    for path in sorted(changes):
        before = sources.files.get(path)
        if changes[path] is DELETED:
            parts.append(f"{path} is deleted.\n")
        elif not before:
            parts.append(readable_diff(sources, {path: changes[path]}))
        elif before.hidden:
            parts.append(f"{path} changes too, and cannot be shown.\n")
        elif before.masked:
            old, new = _as_quoted(before), _as_quoted(before.with_data(changes[path]))
            unseen = f"{path} changes only in masked values.\n"
            parts.append(unseen if old == new else readable_diff(Sources([old]), {path: new.data}))
        else:
            parts.append(readable_diff(sources, {path: changes[path]}))
    return "".join(parts)


def _as_quoted(file: SourceFile) -> SourceFile:
    text = "\n".join(file.quote(number) for number in range(1, len(file.lines) + 1))
    return SourceFile(file.path, text.encode(), "utf-8", file.role)


def _header(sources: Sources, path: str, changes: Changes, prefix: str) -> Iterator[bytes]:
    old, new = _quoted(f"a/{prefix}{path}"), _quoted(f"b/{prefix}{path}")
    end = b"\t\n" if b" " in new else b"\n"
    yield b"diff --git %s %s\n" % (old, new)
    if changes[path] is DELETED:
        yield b"deleted file mode 100644\n"
        yield b"--- " + old + end + b"+++ /dev/null\n" if sources[path].data else b""
    elif path in sources.files:
        yield b"--- " + old + end + b"+++ " + new + end
    else:
        yield b"new file mode 100644\n--- /dev/null\n+++ " + new + end


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = b"".join(b"\\%03o" % byte if byte < 32 or byte in b'"\\' else bytes([byte]) for byte in name)
    return name if escaped == name else b'"%s"' % escaped


def _hunks(sources: Sources, path: str, changes: Changes) -> bytes:
    # Git ends a line at a line feed only, as BytesIO does and splitlines does not.
    old = io.BytesIO(sources[path].data if path in sources.files else b"").readlines()
    lines = list(difflib.diff_bytes(difflib.unified_diff, old, io.BytesIO(changes[path]).readlines()))[2:]
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
