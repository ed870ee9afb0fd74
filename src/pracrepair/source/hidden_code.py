"""Keeping excluded files out of what compilers and builds say, which a model reads."""

import re
from collections.abc import Collection

from pracrepair.source.sources import Sources

_JAVA_FILE = re.compile(r"[^\s/\\:\[\]]+\.java\b")
_CARET = re.compile(r"(\[\w+\])?\s*\^\s*")
_NEW_MESSAGE = re.compile(r"$|\[(?:INFO|WARNING|ERROR)\] \S|\d+ (?:error|warning)|> Task ")


def withheld(path: str) -> str:
    return f"{path}: error: this excluded file, which cannot be shown, is at odds with the patch. Keep what it uses."


def without_hidden_code(output: str, sources: Sources) -> str:
    """A build's output, in which each message about an excluded file is replaced, with the source that it quotes."""
    hidden = {file.path for file in sources if file.hidden}
    if not hidden:
        return output
    lines = output.splitlines()
    kept: list[str] = []
    withholding = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_quote = _CARET.fullmatch(following) or _CARET.fullmatch(line)
        path = None if is_quote else _path_in(line, sources.files)
        if path:
            withholding = path in hidden
        elif not is_quote and _NEW_MESSAGE.match(line):
            withholding = False
        if not withholding:
            kept.append(line)
        elif path and not re.search(r"(?i)\[WARNING\]|: warning:|^Note: |^\[INFO\]", line):
            kept.append(f"[ERROR] {withheld(path)}")
    return "\n".join(kept)


def _path_in(line: str, paths: Collection[str]) -> str | None:
    if not _JAVA_FILE.search(line):
        return None
    line = line.replace("\\", "/")
    return max((path for path in paths if path in line), key=len, default=None)
