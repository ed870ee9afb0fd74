"""A project's changes, newest first: what is not committed, then each commit."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pracrepair.errors import UsageError
from pracrepair.project.copy.git import GitError, git_bytes, git_text, has_commits
from pracrepair.values.records import UNCOMMITTED

MOST_COMMITS = 5000

_FIRST_PAGE = 30
_RAW = ("--raw", "-r", "-z", "--no-abbrev", "--relative", "--ignore-submodules=none")
_ENTRY = re.compile(
    rb":(?P<modes>\d+ \d+) (?P<before>\w+) (?P<after>\w+) (?:R\d*\0(?P<old>[^\0]*)\0|[A-Z]\d*\0)(?P<path>[^\0]*)\0"
)
_SUBMODULE, _LINK = b"160000", b"120000"


class Blob(NamedTuple):
    """A file's content, as the repository around `folder` holds it."""

    folder: Path
    name: str

    def read(self) -> bytes:
        return git_bytes(self.folder, "cat-file", "blob", self.name)


@dataclass(frozen=True)
class FileChange:
    path: str
    """The file's path today, whatever it was called then."""
    before: Blob | None
    after: Blob | None
    """The content after the change. It is None for a deleted file, and also for what lies in the work tree."""
    is_tracked: bool = True


@dataclass(frozen=True)
class Commit:
    commit: str
    parents: tuple[str, ...]
    files: tuple[FileChange, ...]
    """The files in which the commit differs from its first parent."""


class Log:
    """The history of one project, with that of its submodules' files. Each method may raise GitError."""

    def __init__(self, project: Path, since: str | None = None) -> None:
        """Opens the history. `since` is a commit known to be good. Only what came after it is listed."""
        self._project = project
        self._limit = [f"^{commit_named(project, since)}"] if since else []
        self._renamed: dict[str, str] = {}

    def changes(self) -> Iterator[Commit]:
        """Yields the uncommitted edits, and then the commits of the present branch. A merge is one change."""
        if has_commits(self._project):
            yield Commit(UNCOMMITTED, ("HEAD",), self.differences("HEAD", with_renames=True))
            yield from self._commits("HEAD")

    def merged(self, merge: Commit, parent: str) -> Iterator[Commit]:
        """Yields the commits that a merge's later parents brought into it."""
        return self._commits(parent, f"^{merge.parents[0]}")

    def differences(self, commit: str, *, with_renames: bool = False) -> tuple[FileChange, ...]:
        """Lists how the work tree differs from a commit. A file that was only touched may be among them."""
        arguments = (*_RAW, commit, "--")
        if with_renames:
            entries = self._with_renames("diff-index", *arguments)
        else:
            entries = git_bytes(self._project, "diff-index", *arguments)
        untracked = git_bytes(self._project, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]
        return (
            *(FileChange(file.path, file.before, None) for file in self._files(entries, is_commit=with_renames)),
            *(FileChange(os.fsdecode(name), None, None, is_tracked=False) for name in untracked),
        )

    def message(self, commit: str) -> str:
        if commit == UNCOMMITTED:
            return ""
        return git_text(self._project, "log", "-1", "--format=%B", commit, "--").strip()

    @property
    def is_shallow(self) -> bool:
        return git_text(self._project, "rev-parse", "--is-shallow-repository").strip() == "true"

    def _commits(self, *revisions: str) -> Iterator[Commit]:
        done, size = 0, _FIRST_PAGE
        while done < MOST_COMMITS:
            page = (f"--skip={done}", f"--max-count={size}", "--format=%x01%H %P")
            listed = self._with_renames(
                "log", "--first-parent", "-m", *_RAW, *page, *revisions, *self._limit, "--", "."
            )
            parts = re.split(rb"\x01([0-9a-f ]{40,})", listed)[1:]
            for names, entries in zip(parts[::2], parts[1::2], strict=True):
                commit, *parents = names.decode().split()
                yield Commit(commit, tuple(parents), tuple(self._files(entries, is_commit=True)))
            if len(parts) // 2 < size:
                return
            done, size = done + size, size * 3

    def _with_renames(self, command: str, *arguments: str) -> bytes:
        try:
            return git_bytes(self._project, command, "-M", *arguments)
        except GitError:  # A partial clone lacks the old contents, without which only exact renames can be seen.
            return git_bytes(self._project, command, "-M100%", *arguments)

    def _files(self, entries: bytes, *, is_commit: bool, inside: str = "") -> Iterator[FileChange]:
        folder = self._project / inside
        for entry in _ENTRY.finditer(entries):
            name = inside + os.fsdecode(entry["path"])
            path = self._renamed.get(name, name) if is_commit else name
            if entry["old"]:
                self._renamed[inside + os.fsdecode(entry["old"])] = path
            before, after = (
                Blob(folder, entry[s].decode()) if entry[s].strip(b"0") else None for s in ("before", "after")
            )
            modes = set(entry["modes"].split())
            if modes == {_SUBMODULE} and before and (self._project / path / ".git").exists():
                asked = ("diff-tree", *_RAW, before.name, after.name) if after else ("diff-index", *_RAW, before.name)
                yield from self._files(
                    git_bytes(self._project / path, *asked, "--"), is_commit=False, inside=f"{path}/"
                )
            elif modes.isdisjoint((_SUBMODULE, _LINK)):
                yield FileChange(path, before, after)


def find_commit(project: Path, name: str) -> str:
    """Returns the hash of the commit with this name, or nothing."""
    asked = ("rev-list", "--max-count=1", "--ignore-missing", "--end-of-options", f"{name}^{{commit}}", "--")
    return git_text(project, *asked).strip() if has_commits(project) else ""


def commit_named(project: Path, name: str) -> str:
    if not (commit := find_commit(project, name)):
        raise UsageError(
            f"Git knows no commit {name} in {project}. Give --since a branch, tag or hash; "
            "a shallow clone may need `git fetch --unshallow` first."
        )
    return commit


def has_edited_resources(project: Path) -> bool:
    """Whether a file under some `src` folder, other than Java, has uncommitted edits."""
    try:
        return bool(git_bytes(project, "status", "--porcelain", "--", "src/*", "*/src/*", ":(exclude)*.java"))
    except GitError:
        return False  # The search of the history gives the reason.
