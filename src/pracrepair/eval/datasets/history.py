"""Reading two versions of a project from git."""

from collections.abc import Sequence
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.system import process


def git(folder: Path, *arguments: str | Path) -> str:
    finished = process.run(["git", "-C", folder, *arguments], timeout=1800)
    if finished.status != 0:
        raise UsageError(f"git failed in {folder}. Check the repository and the commit.\n{finished.tail(5)}")
    return finished.output


def changed_files(project: Path, one: str, other: str) -> list[str]:
    listed = git(project, "diff-tree", "-r", "-z", "--name-only", "--relative", one, other)
    return [path for path in listed.split("\0") if path]


def read_at(project: Path, revision: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Put these files as the revision has them, deleting those that it lacks, and return their contents."""
    if paths:
        git(project, "--literal-pathspecs", "restore", "--staged", "--worktree", f"--source={revision}", "--", *paths)
    return {path: (project / path).read_bytes() for path in paths if (project / path).is_file()}


def hide_history(checkout: Path) -> None:
    """The history holds the fix, and its last commit would lead localisation straight to the fault."""
    (checkout / ".git").rename(checkout.with_name("history.git"))
