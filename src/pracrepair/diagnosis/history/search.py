"""Finding the change that broke the targets, and the smallest part of it that has to be undone."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cache

from pracrepair.diagnosis.history.bisecting import Bisection, Seen
from pracrepair.diagnosis.history.hunks import Hunk, edits_of, parts_of, undone
from pracrepair.diagnosis.history.log import Commit, Log
from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.diagnosis.history.undoing import Kind, Undoing
from pracrepair.diagnosis.history.versions import Versions
from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.project.copy.git import GitError
from pracrepair.project.project import Project
from pracrepair.project.text_files import TextFiles
from pracrepair.source.diffs import shown_diff
from pracrepair.source.patching import is_all_java
from pracrepair.source.sources import Sources
from pracrepair.system.stopping import TimeBoxEnded
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.values.records import DELETED, Blame, BreakingChange, Changes, Edit, LiesIn, Verdict, title_of
from pracrepair.verdict.validation.validator import Validator

SECONDS = 60.0

_PLACES: dict[Kind, LiesIn] = {"build": "build", "test": "tests", "other": "other"}
_FILES_SHOWN = 20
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
) -> Blame:
    """Names a change before which the targets pass and with which they fail, or tells why none is named.

    All work ends after `seconds`, a build that is under way too.
    """
    try:
        search = _Search(project, files, validator, coverage, since)
        with contextlib.suppress(TimeBoxEnded), project.stop.within(seconds):
            search.run()
        if search.culprit:
            return Blame(search.described(search.culprit))
        return Blame(reason=search.reason or f"None was found within {seconds:.0f} s. --since REF narrows the search.")
    except GitError as error:
        return Blame(reason=f"The history cannot be read. {error}")


class _Search:
    """One search for the breaking change. It keeps what it has found so far, since the time may run out at any step."""

    def __init__(
        self, project: Project, files: TextFiles, validator: Validator, coverage: Coverage, since: str | None
    ) -> None:
        self._stop, self._validator, self._since = project.stop, validator, since
        self._production = [file.path for file in project.sources if file.role == "main"]
        self._log = Log(project.origin, since)
        self._undoing = Undoing(project, files, coverage, validator.targets)
        self._versions = Versions(project, self._log, self._undoing, validator.targets)
        self._verdicts: dict[frozenset[tuple[str, bytes | None]], Verdict] = {}
        self._seen_at = cache(self._run_at)
        self._bisection = Bisection(lambda change: self._seen_at(change.parents[0]), cache(self._is_suspect))
        self._oldest: Commit | None = None
        self._mending: Sequence[Hunk] = ()
        self.culprit: Commit | None = None
        self.reason = ""

    def run(self) -> None:
        found = self._bisection.breaking(self._that_matter(self._main_line()))
        if found[1:]:
            self.reason = (
                f"The tests pass before {self._title(found[-1])} and fail with {self._title(found[0])}. "
                "They cannot be built or run on the versions between."
            )
        elif found:
            self._narrow(self._within_merge(found[0]))
        else:
            self.reason = self._why_none()

    def described(self, change: Commit) -> BreakingChange:
        undoing = self._undoing
        files = [file for file in change.files if undoing.matters(file)]
        files.sort(key=lambda file: not undoing.is_near(file.path))
        everything = undoing.hunks(files[:_FILES_SHOWN])
        hunks = self._mending or everything
        paths = tuple(sorted({hunk.path for hunk in hunks} or {file.path for file in files[:_FILES_SHOWN]}))
        kinds = {undoing.kind_of(path) for path in paths}
        edits: list[Edit] = []
        if self._mending and kinds <= {"code", "resource"} and all(undoing.today[path].data for path in paths):
            with contextlib.suppress(UnicodeError):
                edits = edits_of(undoing.today, hunks)
        deciding = kinds if self._mending or kinds.isdisjoint(("code", "resource")) else set()
        diff, whole_diff = self._diff(hunks), self._diff(everything)
        lines: dict[str, list[int]] = {}
        for hunk in everything:
            lines.setdefault(hunk.path, []).extend(range(hunk.start + 1, max(hunk.end, hunk.start + 1) + 1))
        return BreakingChange(
            commit=change.commit,
            message=self._log.message(change.commit)[:_MESSAGE_CHARACTERS],
            paths=paths,
            lies_in=next((place for kind, place in _PLACES.items() if kind in deciding), "production"),
            diff=diff,
            whole_diff="" if whole_diff == diff else whole_diff,
            undoing=tuple(edits),
            lines=lines,
            undone_build=undone(undoing.today, hunks) if self._mending and kinds == {"build"} else {},
        )

    def _main_line(self) -> Iterator[Commit]:
        """Yields the main line's commits.

        A change from before the targets were written cannot have broken them, unless the user says so.
        """
        older = set(self._versions.tests)
        for change in self._log.changes():
            self._oldest = change
            yield change
            older -= self._versions.first_written_in(change)
            if self._versions.tests and not older and not self._since:
                return

    def _that_matter(self, changes: Iterator[Commit]) -> Iterator[Commit]:
        for change in changes:
            self._stop.check()
            if change.parents and any(map(self._undoing.matters, change.files)):
                yield change

    def _within_merge(self, change: Commit) -> Commit:
        """Returns the merged commit that broke the targets, or the change itself if there is none."""
        self.culprit = change
        for parent in change.parents[1:]:
            if self._seen_at(parent).passes is False:
                found = self._bisection.breaking(self._that_matter(self._log.merged(change, parent)))
                if len(found) == 1:
                    return self._within_merge(found[0])
        return change

    def _why_none(self) -> str:
        oldest = self._oldest
        if not oldest:
            return "The repository has no commit yet."
        if self._since:
            return f"The tests were not seen to pass on any version since {self._since}. Give --since an older one."
        if not oldest.parents and self._log.is_shallow:
            return "The tests pass on no commit of this shallow clone. `git fetch --unshallow` brings the older ones."
        advice = " --since REF tries today's tests on older code." if oldest.parents else ""
        return f"The tests were not seen to pass on any version, back to {self._title(oldest)}.{advice}"

    def _run_at(self, commit: str) -> Seen:
        # Old targets may have fewer cases than today's, which does not count as a pass.
        for with_todays_targets in (False, True):
            if not (changes := self._versions.at(commit, with_todays_targets=with_todays_targets)):
                return Seen(passes=False)
            if not any(changes.get(path, True) for path in self._production):  # The project was not there yet.
                return Seen(None)
            verdict = self._judged(changes)
            took_a_build = not (is_all_java(changes) and self._validator.is_fast())
            if verdict.outcome == "plausible" or any(failure.broken for failure in verdict.failures):
                return Seen(verdict.outcome == "plausible", took_a_build)
            if verdict.outcome == "compilation":
                break
        return Seen(None, took_a_build)

    def _is_suspect(self, change: Commit) -> bool:
        near = self._undoing.near(change)
        return bool(near) and self._validator.is_fast() and self._mends(near)

    def _narrow(self, change: Commit) -> None:
        def suffices(hunks: Sequence[Hunk]) -> bool:
            mends = bool(hunks) and self._mends(hunks)
            self._mending = hunks if mends else self._mending
            return mends

        if enough := next(filter(suffices, self._undoing.ways_to_undo(change)), None):
            whole = narrowed(enough, suffices)
            parts = [part for hunk in whole for part in parts_of(hunk, self._undoing.today[hunk.path].data)]
            if len(parts) > len(whole):
                narrowed(parts, suffices)

    def _mends(self, hunks: Sequence[Hunk]) -> bool:
        return self._judged(undone(self._undoing.today, hunks)).outcome == "plausible"

    def _judged(self, changes: Changes) -> Verdict:
        key = frozenset((path, None if data is DELETED else data) for path, data in changes.items())
        if key not in self._verdicts:
            self._stop.check()
            try:
                self._verdicts[key] = self._validator.judge_targets(changes)
            except (EditRejected, EnvironmentFault) as error:  # An old build file may ask for what is gone.
                if is_all_java(changes) and isinstance(error, EnvironmentFault):
                    raise
                self._verdicts[key] = Verdict(outcome="compilation")
        return self._verdicts[key]

    def _title(self, change: Commit) -> str:
        return title_of(change.commit, self._log.message(change.commit))

    def _diff(self, hunks: Sequence[Hunk]) -> str:
        """Returns the diff from the good code to today's, as a model may see it."""
        today = self._undoing.today
        good = Sources(today[path].with_data(data) for path, data in undone(today, hunks).items())
        lines = shown_diff(good, {file.path: today[file.path].data for file in good}).splitlines(keepends=True)
        more = f"[{len(lines) - _DIFF_LINES} more lines]\n" if lines[_DIFF_LINES:] else ""
        return "".join(lines[:_DIFF_LINES]) + more
