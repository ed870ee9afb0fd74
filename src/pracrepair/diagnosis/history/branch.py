"""Where the working tree's branch began, and what it has changed since."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from pracrepair.diagnosis.history.log import Log, find_commit
from pracrepair.diagnosis.history.undoing import is_read_by_no_test, kind_of
from pracrepair.diagnosis.history.versions import former_content
from pracrepair.errors import UsageError
from pracrepair.project.copy.git import GitError, git_bytes, git_text, has_commits
from pracrepair.project.project import Project
from pracrepair.project.unread_files import READ_BY_NO_BUILD
from pracrepair.values.records import Changes

_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_DEEPEN = "Run `git fetch --unshallow`, or in a workflow check out with `fetch-depth: 0`."


class MergeBase(NamedTuple):
    """The last commit that the working tree has in common with a branch."""

    commit: str
    branch: str


def merge_base(origin: Path, ref: str | None = None) -> MergeBase:
    """Finds the merge base with `ref`, or with the main branch. Raises UsageError if there is nothing to compare."""
    if not has_commits(origin):
        raise UsageError(
            f"{origin} is in no Git repository with a commit, so there is nothing to compare it with. "
            "To judge a diff, use `pracrepair check FILE`."
        )
    is_shallow = Log(origin).is_shallow
    # A checkout in CI has the other branches only as the remote's.
    names = [[ref], [f"origin/{ref}"]] if ref else [[name, f"origin/{name}"] for name in _main_branches(origin)]
    known = ({name: commit for name in group if (commit := find_commit(origin, name))} for group in names)
    commits = next(filter(None, known), None)
    if not commits:
        lacks = f"Git knows no branch, tag or commit {ref}" if ref else "Git knows no branch main or master"
        advice = f"This clone is shallow. {_DEEPEN}" if is_shallow else "Give --base one that `git branch -a` lists."
        raise UsageError(f"{lacks} in {origin}. {advice}")
    branch = next(iter(commits))
    try:
        # Of the local branch and the remote's, this takes the one that has come further.
        base = MergeBase(git_text(origin, "merge-base", "HEAD", *commits.values()).strip(), branch)
    except GitError:
        cause = f"This shallow clone lacks the commit. {_DEEPEN}" if is_shallow else "Give --base another branch."
        raise UsageError(f"Git finds no merge base of HEAD and {branch}. {cause}") from None
    edited = git_bytes(origin, "diff", "--no-ext-diff", "--name-only", base.commit, "--", ".")
    if not edited and not git_bytes(origin, "ls-files", "--others", "--exclude-standard"):
        raise UsageError(
            f"Nothing to review: {origin} is the same as its merge base with {branch}, {base.commit[:10]}. "
            "To review commits that are there already, name an older one, as in `--base HEAD~1`."
        )
    return base


def files_at(project: Project, commit: str) -> Changes:
    """Returns what turns today's files into a commit's, as far as a build or a test may read them."""
    files = Log(project.origin).differences(commit)
    former = {
        file.path: former_content(project, file.path, file.before.read() if file.before else None)
        for file in files
        if not is_read_by_no_test(project.layout, file)
        if not READ_BY_NO_BUILD.match_file(file.path) or kind_of(project.layout, file.path) != "other"
    }
    return {path: content for path, content in former.items() if content is not None}


def _main_branches(origin: Path) -> list[str]:
    with contextlib.suppress(GitError):
        default = git_text(origin, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").strip()
        # A clone of someone's working repository takes the branch that was checked out there for its default.
        if default.removeprefix("origin/") != git_text(origin, "branch", "--show-current").strip():
            return [default.removeprefix("origin/"), *_MAIN_BRANCHES]
    return list(_MAIN_BRANCHES)
