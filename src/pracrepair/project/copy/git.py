"""Reading the user's repository. Nothing is written to it, and nothing is fetched for it."""

import os
import shlex
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.project.copy.repository import repository_top
from pracrepair.system import process

# The user's configuration is still read, since it says whom they trust, what is ignored and how lines end.
# These are the parts of it that would change what Git prints, or start another program.
_SETTINGS = (
    *("color.ui=false", "color.diff=false", "core.quotePath=false", "core.fsmonitor=false"),
    *("diff.noprefix=false", "diff.mnemonicPrefix=false", "diff.relative=false", f"diff.orderFile={os.devnull}"),
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true", "log.diffMerges=separate"),
    "i18n.logOutputEncoding=UTF-8",
)
_KEPT_VARIABLES = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_CEILING_", "GIT_DISCOVERY_", "GIT_TEST_")
_OWN_VARIABLES = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SECONDS = 30


class GitError(EnvironmentFault):
    """Git failed. The message has its own reason and, where one is known, the next step."""


def git_bytes(folder: Path, *arguments: str) -> bytes:
    """Returns what the command prints, without its warnings. Raises GitError if it fails, or if there is no Git."""
    settings = (part for setting in _SETTINGS for part in ("-c", setting))
    command = ["git", "--no-optional-locks", "--no-pager", *settings, "-C", str(folder), *arguments]
    # A hook exports GIT_DIR and GIT_INDEX_FILE, and others change how diffs and paths are read.
    theirs = {k: v if k.startswith(_KEPT_VARIABLES) else None for k, v in os.environ.items() if k.startswith("GIT_")}
    output = bytearray()
    try:
        with process.Child(command, env=theirs | _OWN_VARIABLES, on_stdout=output.extend) as child:
            status = child.wait(_SECONDS)
    except EnvironmentFault as error:
        raise GitError(str(error)) from error
    if status is None:
        raise GitError(f"`git {arguments[0]}` gave no answer within {_SECONDS} s.")
    if status:
        raise GitError(f"`git {arguments[0]}` failed: {_reason(folder, child.output) or f'exit status {status}.'}")
    return bytes(output)


def git_text(folder: Path, *arguments: str) -> str:
    """Is `git_bytes`, decoded."""
    return git_bytes(folder, *arguments).decode("utf-8", "replace")


def has_commits(folder: Path) -> bool:
    """Tells whether the folder lies in a repository with a commit. Raises GitError if Git refuses to read that."""
    is_in_one = (repository_top(folder) / ".git").exists()
    return is_in_one and bool(git_bytes(folder, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"))


def _reason(folder: Path, printed: str) -> str:
    lines = printed.strip().splitlines()
    errors = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    reason = "".join(f"{line.rstrip('.')}." for line in (errors or lines)[-1:])
    if "safe.directory" in printed:
        top = shlex.quote(str(repository_top(folder)))
        return f"{reason} If you trust its owner, run `git config --global --add safe.directory {top}`."
    if "promisor" in printed or "lazy fetching" in printed:
        return f"{reason} This partial clone lacks old files. `git fetch --refetch --no-filter` brings them."
    return reason
