"""The newest change of a project, for code that does not compile and so cannot be bisected by its tests."""

import logging
from itertools import islice
from pathlib import Path

from pracrepair.diagnosis.history.log import Log
from pracrepair.project.copy.git import GitError
from pracrepair.project.text_files import TextFiles
from pracrepair.source.diffs import shown_diff
from pracrepair.source.sources import Sources
from pracrepair.values.records import title_of

log = logging.getLogger(__name__)

_FILES = 20
_DIFF_LINES = 80
_BUILD_FILES = ("pom.xml", ".gradle", ".gradle.kts", ".versions.toml")


def latest_change(origin: Path, files: TextFiles) -> str:
    """Returns the latest change's title and diff, as a model may see them. Empty if Git knows of none."""
    try:
        return _latest(origin, files)
    except GitError as error:
        log.warning("The history cannot be read. %s", error)
        return ""


def _latest(origin: Path, files: TextFiles) -> str:
    history = Log(origin)
    for change in islice(history.changes(), 2):
        lines: list[str] = []
        for changed in sorted(change.files, key=lambda file: not file.path.endswith(_BUILD_FILES))[:_FILES]:
            if not changed.before or not (today := files.get(changed.path)):
                continue
            before = changed.before.read()
            after = changed.after.read() if changed.after else _content(origin / changed.path)
            old = today.with_data(before.replace(b"\r\n", b"\n"))
            new = (after or b"").replace(b"\r\n", b"\n")
            lines += shown_diff(Sources([old]), {old.path: new}).splitlines() if new != old.data else ()
        if lines:
            more = [f"[{len(lines) - _DIFF_LINES} more lines]"] if lines[_DIFF_LINES:] else []
            return "\n".join(
                [title_of(change.commit, history.message(change.commit)), "```diff", *lines[:_DIFF_LINES], *more, "```"]
            )
    return ""


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None
