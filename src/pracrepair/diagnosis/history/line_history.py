"""The commits that made a line what it is."""

import re
from pathlib import Path

from pracrepair.project.copy.git import GitError, git_text, has_commits
from pracrepair.project.copy.repository import repository_top

_COMMITS = 3
_ROWS = 60
_ORIGIN = re.compile(r"(?s)(?P<commit>[0-9a-f]{40,}) (?P<line>\d+) .*?\nfilename (?P<path>[^\n]*)")
_HEADINGS = ("diff --git ", "--- ", "+++ ", "@@ ")


def history_of_line(project: Path, path: str, line: int) -> list[str]:
    try:
        return _history(project / path, line)
    except GitError as error:
        return [f"The history cannot be read. {error}"]


def _history(file: Path, line: int) -> list[str]:
    """Asks in the file's own folder, which may lie in a submodule."""
    folder, name = file.parent, file.name
    if not has_commits(folder) or not git_text(folder, "ls-files", "--", f":(literal){name}"):
        return ["Git has no history of this line."]
    plain = ("--porcelain", "--no-textconv", "--no-ignore-revs-file")
    blamed = _ORIGIN.search(git_text(folder, "blame", *plain, f"-L{line},{line}", "--", name))
    assert blamed
    if not blamed["commit"].strip("0"):
        return ["This line is not committed yet."]
    place = f"-L{blamed['line']},{blamed['line']}:{blamed['path']}"
    form = ("--format=Commit %h of %as: %B", "--no-ext-diff", "--no-textconv", f"--max-count={_COMMITS}")
    told = git_text(repository_top(folder), "log", *form, place, blamed["commit"])
    return [row for row in told.splitlines() if row.strip() and not row.startswith(_HEADINGS)][:_ROWS]
