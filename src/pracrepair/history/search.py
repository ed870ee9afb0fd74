"""Trying the changes in turn, until the undoing of one mends the targets."""

import contextlib
import logging
import time
from collections.abc import Iterator, Sequence
from functools import cache

from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.history.hunks import Hunk, edits_of, parts_of, undone
from pracrepair.history.log import Change, Log
from pracrepair.history.narrowing import narrowed
from pracrepair.history.undoing import Undoing
from pracrepair.instrumentation.coverage.measuring import Coverage
from pracrepair.project.copy.git import GitError
from pracrepair.project.project import Project
from pracrepair.project.text_files import TextFiles
from pracrepair.records import UNCOMMITTED, BreakingChange, Edit, Outcome
from pracrepair.source.diffs import shown_diff
from pracrepair.source.sources import Sources
from pracrepair.source.test_ids import TestId
from pracrepair.validation.validator import Validator

log = logging.getLogger(__name__)

SECONDS = 60.0

_NEWEST = 3
"""So many changes are tried in every way at once. Of older ones, what needs a build is tried last."""
_DIFF_LINES = 80
_MESSAGE_CHARACTERS = 1500


def find_breaking_change(
    project: Project,
    files: TextFiles,
    validator: Validator,
    coverage: Coverage,
    *,
    since: str | None = None,
    seconds: float = SECONDS,
) -> BreakingChange | None:
    """No further change is tried after `seconds`. One that is found has as long again to be narrowed."""
    try:
        return _found(project, files, validator, coverage, since, seconds)
    except GitError as error:
        log.warning("The history cannot be read. %s", error)
        return None


def _found(
    project: Project, files: TextFiles, validator: Validator, coverage: Coverage, since: str | None, seconds: float
) -> BreakingChange | None:
    history = Log(project.origin, since)
    undoing = Undoing(project, files, history, coverage, validator.targets)
    deadline = time.monotonic() + seconds
    search = _Search(project, history, undoing, validator, deadline)
    for change, hunks in search.trials(ends_with_the_tests=not since):
        project.stop.check()
        if time.monotonic() > deadline:
            log.info("No change that broke the tests was found within %.0f s. --since REF narrows the search.", seconds)
            return None
        if hunks and search.mends(hunks):
            return search.described(change, search.smallest(hunks, seconds))
    if search.reached_the_beginning and not since and history.is_shallow:
        log.info("No change in this shallow clone broke the tests. `git fetch --unshallow` brings the older ones.")
    return None


class _Search:
    def __init__(self, project: Project, history: Log, undoing: Undoing, validator: Validator, deadline: float) -> None:
        self._project, self._history, self._undoing, self._validator = project, history, undoing, validator
        self._deadline = deadline
        self._outcome = cache(self._judged)
        self.reached_the_beginning = False
        self._tests: dict[str, set[bytes]] = {}
        """For each file of the targets, the names of those that are declared there."""
        for owner, name in map(TestId.parse, validator.targets):
            for declared in project.sources.types(owner)[:1]:
                is_declared = name and name in project.sources[declared.path].text
                self._tests.setdefault(declared.path, set()).add(name.encode() if is_declared else b"")

    def trials(self, *, ends_with_the_tests: bool) -> Iterator[tuple[Change, list[Hunk]]]:
        """A change from before the targets were written cannot have broken them."""
        postponed, seen = [], 0
        older = {path for path, names in self._tests.items() if _has_any(self._history.committed(path), names)}
        for seen, change in enumerate(self._history.changes(), 1):
            older -= self._first_written_in(change)
            is_last = ends_with_the_tests and bool(self._tests) and not older
            yield from ((change, hunks) for hunks in self._of_code(change, anywhere=seen <= _NEWEST))
            if seen <= _NEWEST:
                yield from ((change, hunks) for hunks in self._of_other_files(change, with_tests=not is_last))
            elif not is_last:
                postponed.append(change)
            if is_last:
                self.reached_the_beginning = all(not file.before for file in change.files) and seen > 1
                break
        for change in postponed:
            yield from ((change, hunks) for hunks in self._of_other_files(change, with_tests=True))
        for _, merge in zip(range(seen - 1), self._history.merges(), strict=False):
            yield from ((merge, hunks) for hunks in self._of_code(merge, anywhere=False))

    def mends(self, hunks: Sequence[Hunk]) -> bool:
        return self._outcome(tuple(sorted(hunks))) == "plausible"

    def smallest(self, hunks: Sequence[Hunk], seconds: float) -> Sequence[Hunk]:
        deadline = time.monotonic() + seconds

        def suffices(some: Sequence[Hunk]) -> bool:
            return time.monotonic() < deadline and self.mends(some)

        whole = narrowed(hunks, suffices)
        parts = [part for hunk in whole for part in parts_of(hunk, self._undoing.today[hunk.path].data)]
        return narrowed(parts, suffices) if len(parts) > len(whole) else whole

    def described(self, change: Change, hunks: Sequence[Hunk]) -> BreakingChange:
        undoing = self._undoing
        paths = tuple(sorted({hunk.path for hunk in hunks}))
        kinds = {undoing.kind_of(path) for path in paths}
        edits: list[Edit] = []
        if kinds <= {"code", "resource"} and all(undoing.today[path].data for path in paths):
            with contextlib.suppress(UnicodeError):
                edits = edits_of(undoing.today, hunks)
        everything = undoing.hunks(undoing.files_of(change, "code", "resource", "test", "build")[:20])
        diff, whole_diff = self._diff(hunks), self._diff(everything)
        return BreakingChange(
            commit=change.commit,
            message=self._history.message(change.commit)[:_MESSAGE_CHARACTERS],
            paths=paths,
            lies_in="build" if "build" in kinds else "tests" if "test" in kinds else "production",
            diff=diff,
            whole_diff="" if whole_diff == diff else whole_diff,
            undoing=tuple(edits),
        )

    def _of_code(self, change: Change, *, anywhere: bool) -> Iterator[list[Hunk]]:
        """First what the targets run, and more only if that does not compile alone."""
        undoing = self._undoing
        files = undoing.files_of(change, "code")
        near = [
            hunk for hunk in undoing.hunks(f for f in files if undoing.is_near(f.path)) if undoing.is_on_the_way(hunk)
        ]
        yield near
        if anywhere or self._does_not_compile(near):
            whole = undoing.hunks(files)
            yield whole
            if self._does_not_compile(whole):
                yield undoing.hunks(files, with_later_work=True)

    def _of_other_files(self, change: Change, *, with_tests: bool) -> Iterator[list[Hunk]]:
        undoing = self._undoing
        production = undoing.files_of(change, "code", "resource")
        if undoing.hunks(undoing.files_of(change, "resource")):
            yield undoing.hunks(production)
        if build := undoing.hunks(undoing.files_of(change, "build")):
            yield [*undoing.hunks(production), *build]
        own = (f for f in undoing.files_of(change, "test") if f.path in self._tests or not f.path.endswith(".java"))
        if with_tests:
            yield undoing.hunks(own)

    def _first_written_in(self, change: Change) -> set[str]:
        """The files that had none of their targets before the change."""
        files = (file for file in change.files if file.path in self._tests and change.commit != UNCOMMITTED)
        before = {file.path: self._history.content(file.before) if file.before else None for file in files}
        return {path for path, content in before.items() if not _has_any(content, self._tests[path])}

    def _does_not_compile(self, hunks: Sequence[Hunk]) -> bool:
        is_in_time = time.monotonic() < self._deadline
        return is_in_time and bool(hunks) and self._outcome(tuple(sorted(hunks))) == "compilation"

    def _judged(self, hunks: tuple[Hunk, ...]) -> Outcome:
        changes = undone(self._undoing.today, hunks)
        try:
            return self._validator.judge_targets(changes).outcome
        except (EditRejected, EnvironmentFault):  # An old build file may ask for what is no longer to be had.
            if all(path.endswith(".java") for path in changes):
                raise
            return "compilation"

    def _diff(self, hunks: Sequence[Hunk]) -> str:
        """From the good code to today's, as a model may see it."""
        today = self._undoing.today
        good = Sources(today[path].with_data(data) for path, data in undone(today, hunks).items())
        lines = shown_diff(good, {file.path: today[file.path].data for file in good}).splitlines(keepends=True)
        more = f"[{len(lines) - _DIFF_LINES} more lines]\n" if lines[_DIFF_LINES:] else ""
        return "".join(lines[:_DIFF_LINES]) + more


def _has_any(content: bytes | None, names: set[bytes]) -> bool:
    return content is not None and any(name in content for name in names)
