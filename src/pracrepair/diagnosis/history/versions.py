"""The project as it was at an earlier commit, as a patch of today's files."""

from collections.abc import Sequence

from pracrepair.diagnosis.history.log import Commit, FileChange, Log
from pracrepair.diagnosis.history.undoing import Undoing
from pracrepair.project.project import Project
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import DELETED, Changes


class Versions:
    def __init__(self, project: Project, log: Log, undoing: Undoing, targets: Sequence[str]) -> None:
        self._project, self._log, self._undoing = project, log, undoing
        self.tests: dict[str, set[bytes]] = {}
        """The names of the targets that each test file declares."""
        for owner, name in map(TestId.parse, targets):
            for declared in project.sources.types(owner)[:1]:
                is_declared = name and name in project.sources[declared.path].text
                self.tests.setdefault(declared.path, set()).add(name.encode() if is_declared else b"")

    def at(self, commit: str, *, with_todays_targets: bool = False) -> Changes:
        """Returns what turns today's files into the commit's. Targets that it does not have yet stay as they are."""
        files = [file for file in self._log.differences(commit) if self._undoing.matters(file)]
        kept = {f.path for f in files if f.path in self.tests and (with_todays_targets or self._lacks(f, all_of=True))}
        changes = {}
        for file in files:
            is_for_the_kept = kept and not file.before and self._is_named_by(kept, file.path)
            if file.path not in kept and not is_for_the_kept and (content := self._content(file)) is not None:
                changes[file.path] = content
        is_java = all(path.endswith(".java") for path in changes)
        if is_java and not any(self._undoing.is_found_unnamed(path) for path in changes if changes[path] is DELETED):
            # A class that nothing names does no harm, so an empty file will do, and that needs no build.
            return {path: b"" if content is DELETED else content for path, content in changes.items()}
        return changes

    def first_written_in(self, change: Commit) -> set[str]:
        """Returns the files that had none of their targets before the change."""
        return {file.path for file in change.files if file.path in self.tests and self._lacks(file, all_of=False)}

    def _lacks(self, file: FileChange, *, all_of: bool) -> bool:
        if not file.before:
            return True
        content = self._undoing.content(file.before)
        return not (all if all_of else any)(name in content for name in self.tests[file.path])

    def _is_named_by(self, tests: set[str], path: str) -> bool:
        stem = path.rpartition("/")[2].partition(".")[0]
        return self._undoing.kind_of(path) == "test" and any(stem in self._project.sources[t].text for t in tests)

    def _content(self, file: FileChange) -> bytes | None:
        return former_content(self._project, file.path, self._undoing.content(file.before) if file.before else None)


def former_content(project: Project, path: str, old: bytes | None) -> bytes | None:
    """Returns what to put in place of today's file, given what Git holds of it, or None if today's will do."""
    copied = project.pristine_root / path
    if not copied.is_file():
        is_left_out = (project.origin / path).exists()  # Of the copy, as the build's output is.
        return None if is_left_out else old
    if old is None:
        return DELETED
    today = copied.read_bytes()
    if b"\r\n" in today and b"\0" not in today:  # Git may have changed the line endings when it checked this out.
        old = old if b"\r" in old else old.replace(b"\n", b"\r\n")
    return None if old == today else old
