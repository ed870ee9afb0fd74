"""The commits that made a line what it is."""

import re
from pathlib import Path

from pracrepair.project.copy.git import git_text
from pracrepair.project.copy.repository import repository_top

_COMMITS = 3
_ROWS = 60
_ORIGIN = re.compile(r"(?s)(?P<commit>[0-9a-f]{40,}) (?P<line>\d+) .*?\nfilename (?P<path>[^\n]*)")
_HEADINGS = ("diff --git ", "--- ", "+++ ", "@@ ")


def history_of_line(project: Path, path: str, line: int) -> list[str]:
    blamed = _ORIGIN.search(git_text(project, "blame", "--porcelain", "--no-textconv", f"-L{line},{line}", "--", path))
    if not blamed:
        return ["Git has no history of this line."]
    if not blamed["commit"].strip("0"):
        return ["This line is not committed yet."]
    place = f"-L{blamed['line']},{blamed['line']}:{blamed['path']}"
    form = ("--format=Commit %h of %as: %B", "--no-ext-diff", "--no-textconv", f"--max-count={_COMMITS}")
    told = git_text(repository_top(project), "log", *form, place, blamed["commit"])
    return [row for row in told.splitlines() if row.strip() and not row.startswith(_HEADINGS)][:_ROWS]
