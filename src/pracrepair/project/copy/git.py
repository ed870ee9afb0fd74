"""Reading the user's repository. Nothing is written to it, and nothing is fetched for it."""

import shutil
from pathlib import Path

from pracrepair import process

_SETTINGS = (
    *("--no-optional-locks", "--no-pager"),
    *("-c", "core.quotePath=false", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"),
    *("-c", "color.ui=false", "-c", "log.follow=false"),
    *("-c", "protocol.allow=never"),  # A partial clone would fetch what it lacks.
)
_SECONDS = 30


def git_bytes(folder: Path, *arguments: str) -> bytes | None:
    """What the command prints. None if it fails, or if there is no git."""
    git = shutil.which("git")
    if not git:
        return None
    output = bytearray()
    with process.Child([git, *_SETTINGS, *arguments], cwd=folder, on_output=output.extend) as child:
        status = child.wait(_SECONDS)
    return bytes(output) if status == 0 else None


def git_text(folder: Path, *arguments: str) -> str:
    """Empty if the command fails."""
    return (git_bytes(folder, *arguments) or b"").decode("utf-8", "replace")
