"""Files of a run's own that the working copy has in place of the user's, or beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pracrepair.project.copy.project_files import PROJECT, Entry


@dataclass(frozen=True)
class Overlay:
    files: Mapping[str, Path | None] = field(default_factory=dict)
    """Where the content of each lies, by its path from the project's root. None takes a file away."""
    is_untried: bool = False
    """Whether it holds a model's code that has never run, so that even the baseline has to be guarded."""

    def over(self, entries: list[Entry]) -> list[Entry]:
        if not self.files:
            return entries
        laid = {entry.path: entry for entry in entries}
        for path, source in self.files.items():
            if source is None:
                laid.pop(path, None)
                continue
            for folder in map(str, reversed(PurePosixPath(path).parents[:-1])):
                laid.setdefault(folder, Entry("folder", str(source.parent), folder, f"{PROJECT}/{folder}"))
            laid[path] = Entry("file", str(source), path, f"{PROJECT}/{path}", source.stat().st_size)
        return list(laid.values())


NO_OVERLAY = Overlay()
