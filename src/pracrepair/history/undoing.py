"""What there is to undo of one change, sorted by what it is: production code, resources, tests or the build."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from pathspec import GitIgnoreSpec

from pracrepair.history.hunks import Hunk, hunks_undoing
from pracrepair.history.log import Change, FileChange, Log
from pracrepair.instrumentation.coverage.measuring import Coverage
from pracrepair.project.project import Project
from pracrepair.project.text_files import MOST_BYTES, TextFiles
from pracrepair.source.sources import SourceFile

Kind = Literal["code", "resource", "test", "build"]

_BUILD_FILES = GitIgnoreSpec.from_lines(
    ["pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties", "*.versions.toml", "**/.mvn/*.config", "lombok.config"]
)


class Undoing:
    def __init__(
        self, project: Project, files: TextFiles, log: Log, coverage: Coverage, targets: Sequence[str]
    ) -> None:
        self._project, self._files = project, files
        self._content = cache(log.content)
        self.today: dict[str, SourceFile] = {}
        """The files that hunks were made for. One that is gone is empty."""
        self._ran: dict[str, set[int]] = {}
        for target in targets:
            for path, lines in coverage.lines_of(target).items():
                self._ran.setdefault(path, set()).update(lines)
        ran = (project.sources.files.get(path) for path in self._ran)
        self._words = {word for file in ran if file for word in re.findall(r"\w+", file.text)}

    def kind_of(self, path: str) -> Kind | None:
        """None for a file that no test depends on, as far as its place tells."""
        layout = self._project.layout
        if _BUILD_FILES.match_file(path):
            return "build"
        if path.endswith(".java") and (module := layout.module_of(path)):
            return "test" if any(map((layout.root / path).is_relative_to, module.test_roots)) else "code"
        if self._files.role_of(path) == "resource":
            return "resource"
        roots = (
            root.folder for module in layout.modules for root in module.resources if root.folder != module.directory
        )
        return "test" if any(map((layout.root / path).is_relative_to, roots)) else None

    def files_of(self, change: Change, *kinds: Kind) -> list[FileChange]:
        """Without those that it added, which cannot be taken away for a trial."""
        edited = (file for file in change.files if file.before and file.before != file.after)
        return [file for file in edited if self.kind_of(file.path) in kinds]

    def hunks(self, files: Iterable[FileChange], *, with_later_work: bool = False) -> list[Hunk]:
        """`with_later_work` brings the files back as they were before the change."""
        hunks = []
        for file in files:
            before = self._content(file.before or "")
            today = self._today(file)
            if today is None or len(before) > MOST_BYTES or b"\0" in before:
                continue
            after = today.data if with_later_work or not file.after else self._content(file.after)
            hunks += hunks_undoing(file.path, before, after, today.data)
        return hunks

    def is_near(self, path: str) -> bool:
        """Whether the targets run this Java file, or one that names it, as for a constant."""
        return path in self._ran or PurePosixPath(path).stem in self._words

    def is_on_the_way(self, hunk: Hunk) -> bool:
        """Whether it lies in a method that the targets run, or outside any method."""
        method = self.today[hunk.path].outline.method_at(hunk.start + 1)
        if not method or hunk.start + 1 == method.first_line or hunk.end > method.last_line:
            return True
        return any(method.first_line <= line <= method.last_line for line in self._ran.get(hunk.path, ()))

    def _today(self, change: FileChange) -> SourceFile | None:
        file = self._files.get(change.path)
        if not file and not change.after and change.path not in self._files.paths:
            file = self._files.made_of(change.path, b"")
        if file:
            self.today[file.path] = file
        return file
