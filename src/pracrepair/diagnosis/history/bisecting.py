"""Choosing the versions on which the targets are run, until one passes and the next one fails."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pracrepair.diagnosis.history.log import Commit


class Seen(NamedTuple):
    """What the targets did on one version."""

    passes: bool | None
    """Whether the targets passed, or None if they could not be built or run."""
    took_a_build: bool = False


@dataclass(frozen=True)
class Bisection:
    """A search of one line of commits, on whose newest version the targets fail."""

    before: Callable[[Commit], Seen]
    """Runs the targets on the version before a change."""
    is_suspect: Callable[[Commit], bool]
    """A cheap hint that this is the change. It decides only what is tried first."""

    def breaking(self, changes: Iterator[Commit]) -> list[Commit]:
        """Returns the newest change before which the targets pass, and nothing if there is none.

        If the version with it cannot be run, later changes precede it in the list, up to one with which they fail.
        """
        line: list[Commit] = []
        failing, due, builds = -1, 0, 0
        for index, change in enumerate(changes):
            line.append(change)
            if index < due and not self.is_suspect(change):
                continue
            seen = self.before(change)
            if seen.passes:
                break
            failing = failing if seen.passes is None else index
            builds += seen.took_a_build
            due = (
                index + index // 8 + 4**builds
            )  # Quick versions are tried one by one, so that none that passes is missed.
        return self._narrowed(line[failing + 1 :]) if line and self.before(line[-1]).passes else []

    def _narrowed(self, line: list[Commit]) -> list[Commit]:
        """The targets fail with the first of these changes, and pass before the last."""
        tried: list[Commit] = []
        while untried := [change for change in line[:-1] if change not in tried]:
            change = untried[-1 if self.is_suspect(line[-1]) else len(untried) // 2]
            tried.append(change)
            passes, after = self.before(change).passes, line.index(change) + 1
            if passes is not None:
                line = line[:after] if passes else line[after:]
        return line
