"""What there is to undo of one change, sorted by what it is: production code, resources, tests or the build."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from pathspec import GitIgnoreSpec

from pracrepair.diagnosis.history.hunks import Hunk, hunks_undoing
from pracrepair.diagnosis.history.log import Blob, Commit, FileChange
from pracrepair.project.project import Project
from pracrepair.project.text_files import MOST_BYTES, TextFiles
from pracrepair.source.layout import Layout
from pracrepair.source.sources import SourceFile
from pracrepair.testing.coverage.measuring import Coverage

Kind = Literal["code", "resource", "test", "build", "other"]

_BUILD_FILES = GitIgnoreSpec.from_lines(
    ["pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties", "*.versions.toml", "**/.mvn/*.config", "lombok.config"]
)
_FOR_PEOPLE_AND_TOOLS = GitIgnoreSpec.from_lines(
    [
        *("*.md", "*.adoc", "*.rst", "README*", "CHANGE*", "LICENSE*", "NOTICE*", "/docs/", "**/src/site/"),
        *("**/src/changes/", ".git*", ".editorconfig", ".idea/", ".vscode/", "/pracrepair.toml"),
        *("mvnw*", "gradlew*", "**/.mvn/wrapper/", "**/gradle/wrapper/"),  # Every version is built with today's tool.
    ]
)


def kind_of(layout: Layout, path: str) -> Kind:
    if _BUILD_FILES.match_file(path):
        return "build"
    if path.endswith(".java") and (module := layout.module_of(path)):
        return "test" if any(map((layout.root / path).is_relative_to, module.test_roots)) else "code"
    if layout.is_resource(path):
        return "resource"
    roots = (root.folder for module in layout.modules for root in module.resources if root.folder != module.directory)
    return "test" if any(map((layout.root / path).is_relative_to, roots)) else "other"


def is_read_by_no_test(layout: Layout, file: FileChange) -> bool:
    """Whether a file lies where the build does not look, and is for people or unknown to Git."""
    is_aside = not file.is_tracked or _FOR_PEOPLE_AND_TOOLS.match_file(file.path)
    return is_aside and kind_of(layout, file.path) == "other"


class Undoing:
    """The hunks that undo changes, on top of today's files."""

    def __init__(self, project: Project, files: TextFiles, coverage: Coverage, targets: Sequence[str]) -> None:
        self._project, self._files = project, files
        self.content = cache(Blob.read)
        self.today: dict[str, SourceFile] = {}
        """The files that hunks were made for. One that is gone is empty."""
        self._ran: dict[str, set[int]] = {}
        for target in targets:
            for path, lines in coverage.lines_of(target).items():
                self._ran.setdefault(path, set()).update(lines)
        ran = (project.sources.files.get(path) for path in self._ran)
        self._words = {word for file in ran if file for word in re.findall(r"\w+", file.text)}

    def kind_of(self, path: str) -> Kind:
        return kind_of(self._project.layout, path)

    def matters(self, file: FileChange) -> bool:
        """Tells whether a test may depend on the file. One that Git does not track must lie where the build looks."""
        if self.kind_of(file.path) != "other":
            return True
        is_unbuilt = file.path.endswith(".java") and bool(self._project.layout.unbuilt)
        is_unread = is_read_by_no_test(self._project.layout, file) and not self.is_near(file.path)
        return file.is_tracked and not is_unbuilt and not is_unread

    def near(self, change: Commit) -> list[Hunk]:
        """Returns what undoes the change in the production code that the targets run."""
        files = (file for file in self._edited(change, "code") if self.is_near(file.path))
        return list(filter(self._is_on_the_way, self.hunks(files)))

    def ways_to_undo(self, change: Commit) -> Iterator[list[Hunk]]:
        """Yields ever more of the change, and first what needs no build."""
        yield self.near(change)
        yield self.hunks(self._edited(change, "code"))
        yield self.hunks(self._edited(change, "code"), with_later_work=True)
        yield self.hunks(self._edited(change, "code", "resource"))
        yield self.hunks(self._edited(change, "code", "resource", "build", "other"))
        yield self.hunks(self._edited(change, "test"))

    def hunks(self, files: Iterable[FileChange], *, with_later_work: bool = False) -> list[Hunk]:
        """Returns the hunks that undo changes to files.

        `with_later_work` brings the files back as they were before the change.
        """
        hunks = []
        for file in files:
            before = self.content(file.before) if file.before else b""
            today = self._today(file)
            if today is None or len(before) > MOST_BYTES or b"\0" in before:
                continue
            after = today.data if with_later_work or not file.after else self.content(file.after)
            hunks += hunks_undoing(file.path, before, after, today.data)
        return hunks

    def is_near(self, path: str) -> bool:
        """Whether the targets run this file, or one that names it, as for a constant."""
        return path in self._ran or PurePosixPath(path).stem in self._words

    def is_found_unnamed(self, path: str) -> bool:
        """Tells whether a Java file may act although no other names it, as a class that a framework scans for does."""
        file = self._project.sources.files.get(path)
        if not file or path.endswith("module-info.java"):
            return True
        stem = PurePosixPath(path).stem
        others = (self._project.sources.files.get(other) for other in self._ran if other != path)
        return path in self._ran and not any(stem in other.text for other in others if other)

    def _edited(self, change: Commit, *kinds: Kind) -> list[FileChange]:
        """Returns the change's files without those that it added, which have nothing to go back to."""
        edited = (file for file in change.files if file.before and file.before != file.after)
        return [file for file in edited if self.kind_of(file.path) in kinds and self.matters(file)]

    def _is_on_the_way(self, hunk: Hunk) -> bool:
        """Whether a hunk lies in a method that the targets run, or outside any method."""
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
