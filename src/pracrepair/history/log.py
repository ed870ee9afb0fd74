"""A project's changes, newest first: what is not committed, then each commit."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.project.copy.git import git_bytes, git_text, has_commits
from pracrepair.records import UNCOMMITTED

MOST_COMMITS = 5000

_FIRST_PAGE = 30
_RAW = ("--raw", "-z", "--no-abbrev", "-M", "--relative")
_ENTRY = re.compile(
    rb":\d+ \d+ (?P<before>\w+) (?P<after>\w+) (?:[RC]\d*\0(?P<old>[^\0]*)\0|[A-Z]\d*\0)(?P<path>[^\0]*)\0"
)


@dataclass(frozen=True)
class FileChange:
    path: str
    """Today's, whatever it was called then."""
    before: str | None
    after: str | None
    """Both name a content, for `Log.content`. The second is None also for what lies in the work tree."""


@dataclass(frozen=True)
class Change:
    commit: str
    files: tuple[FileChange, ...]


class Log:
    def __init__(self, project: Path, since: str | None = None) -> None:
        """`since` is a commit known to be good. Only what came after it is listed."""
        self._project = project
        self._range = [f"{commit_named(project, since)}..HEAD" if since else "HEAD"]
        self._renamed: dict[str, str] = {}

    def changes(self) -> Iterator[Change]:
        """Without merges, so that a change is found in the commit that made it."""
        if not has_commits(self._project):
            return
        files = self._files(git_bytes(self._project, "diff-index", *_RAW, "HEAD", "--"))
        yield Change(UNCOMMITTED, tuple(FileChange(file.path, file.before, None) for file in files))
        yield from self._commits("--no-merges", "--date-order")

    def merges(self) -> Iterator[Change]:
        """Each as the whole change to its first parent, for a fault that came in with a resolved conflict."""
        return self._commits("--merges", "--first-parent", "-m")

    def content(self, name: str) -> bytes:
        return git_bytes(self._project, "cat-file", "blob", name)

    def committed(self, path: str) -> bytes | None:
        is_there = has_commits(self._project) and git_bytes(self._project, "ls-tree", "HEAD", "--", path)
        return self.content(f"HEAD:./{path}") if is_there else None

    def message(self, commit: str) -> str:
        return "" if commit == UNCOMMITTED else git_text(self._project, "log", "-1", "--format=%B", commit).strip()

    @property
    def is_shallow(self) -> bool:
        return git_text(self._project, "rev-parse", "--is-shallow-repository").strip() == "true"

    def _commits(self, *choice: str) -> Iterator[Change]:
        done, size = 0, _FIRST_PAGE
        while done < MOST_COMMITS:
            page = (f"--skip={done}", f"--max-count={size}", "--format=%x01%H")
            arguments = ("log", *choice, "--full-history", *_RAW, *page, *self._range, "--", ".")
            parts = re.split(rb"\x01([0-9a-f]{40,})", git_bytes(self._project, *arguments))[1:]
            for commit, entries in zip(parts[::2], parts[1::2], strict=True):
                yield Change(commit.decode(), self._files(entries))
            if len(parts) // 2 < size:
                return
            done, size = done + size, size * 3

    def _files(self, entries: bytes) -> tuple[FileChange, ...]:
        files = []
        for entry in _ENTRY.finditer(entries):
            name = os.fsdecode(entry["path"])
            path = self._renamed.get(name, name)
            if entry["old"]:
                self._renamed[os.fsdecode(entry["old"])] = path
            files.append(FileChange(path, _present(entry["before"]), _present(entry["after"])))
        return tuple(files)


def commit_named(project: Path, name: str) -> str:
    asked = ("rev-list", "--max-count=1", "--ignore-missing", "--end-of-options", f"{name}^{{commit}}", "--")
    commit = git_text(project, *asked).split() if has_commits(project) else []
    if not commit:
        raise UsageError(
            f"Git knows no commit {name} in {project}. Give --since a branch, tag or hash; "
            "a shallow clone may need `git fetch --unshallow` first."
        )
    return commit[-1]


def _present(name: bytes) -> str | None:
    return name.decode() if name.strip(b"0") else None
