"""Which lines changed lately, according to git."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from pracrepair.project.copy.git import GitError, git_text, has_commits
from pracrepair.source.sources import Sources
from pracrepair.testing.coverage.agent import Place

log = logging.getLogger(__name__)

RECENCY = {0: 1.0, 1: 0.8, 3: 0.5, 10: 0.3}
"""A change's weight, by how many commits back one has to go to see it. 0 is a change that is not committed."""
_HEADER = re.compile(r"^\+\+\+ (?:b/)?(?P<path>.*?)\t?$|^@@ \S+ \+(?P<first>\d+)(?:,(?P<count>\d+))? @@", re.MULTILINE)


def recent_changes(origin: Path, sources: Sources) -> dict[Place, float]:
    """How recent each changed production line is, up to 1. The first commit is no change. Nothing is written."""
    changed: dict[Place, float] = {}
    try:
        for place, recency in _newest_first(origin, sources):
            changed.setdefault(place, recency)
    except GitError as error:
        log.warning("The suspects are ranked without some of the history. %s", error)
    return changed


def _newest_first(origin: Path, sources: Sources) -> Iterator[tuple[Place, float]]:
    if not has_commits(origin):
        return
    production = {file.path for file in sources if file.role == "main"}
    untracked = production.intersection(git_text(origin, "ls-files", "-z", "--others", "--", "*.java").split("\0"))
    if untracked != production:  # Otherwise the project only happens to lie inside someone else's repository.
        yield from ((Place(path, n + 1), RECENCY[0]) for path in untracked for n in range(len(sources[path].lines)))
    commits = git_text(origin, "rev-list", "--first-parent", f"--max-count={max(RECENCY) + 1}", "HEAD", "--").split()
    for back, recency in RECENCY.items():
        # Compared with the work tree, so that the line numbers are today's.
        commit = commits[min(back, len(commits) - 1)]
        diff = git_text(origin, "diff-index", "--relative", "-M", "-U0", "--ignore-all-space", commit, "--", "*.java")
        yield from ((place, recency) for place in _changed_places(diff) if place.path in production)


def _changed_places(diff: str) -> list[Place]:
    places: list[Place] = []
    path = ""
    for header in _HEADER.finditer(diff):
        if header["path"] is not None:
            path = header["path"]
        else:
            # A deletion has no line of its own, and marks the two around it.
            first, count = int(header["first"]), int(header["count"] or 1) or 2
            places += (Place(path, line) for line in range(first, first + count))
    return places
