"""The verdict, the trace diff, the witnesses and the doubts for a patch that someone else wrote."""

import functools
import re
from collections.abc import Sequence

from pracrepair.errors import EditRejected, UsageError
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.source.diffs import readable_diff
from pracrepair.source.patch_files import FilePatch, apply_patch
from pracrepair.source.patching import is_all_java
from pracrepair.testing.trace_diff import describe_trace_diff
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.values.records import Changes, Confidence, Outcome, Record, Verdict, Witness
from pracrepair.values.weakenings import WeakenedTest
from pracrepair.verdict.review import review
from pracrepair.verdict.revision import Revision, revisions
from pracrepair.verdict.validation.validator import Validator
from pracrepair.verdict.weakening import ChangedTests, changed_tests
from pracrepair.verdict.witnesses.areas import changed_spots
from pracrepair.verdict.witnesses.written_tests import witness_tests
from pracrepair.workspace.green_changes import Findings, coverage_near, find_witnesses
from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.workspace import Workspace

_GREEN = "No test fails without the patch, so the tests show only that it breaks none."


class PatchCheck(Record):
    """All that `check` says of one patch."""

    patch: str
    verdict: Outcome
    targets: tuple[str, ...] = ()
    diagnostics: str = ""
    trace_diff: str = ""
    confirmed: bool = False
    checked: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    confidence: Confidence = "low"
    """The confidence in the patch. It is never high, since `check` has no judge that knows the intent."""
    witnesses: tuple[Witness, ...] = ()
    weakened_tests: tuple[WeakenedTest, ...] = ()
    tests_diff: str = ""
    """The witnesses as tests."""
    seconds: float = 0.0
    """What the verdict took, without the trace diff and the doubts."""


def changes_by(workspace: Workspace, patch: list[FilePatch]) -> Changes:
    names = (re.sub(r"^[ab]/", "", name) for file in patch for name in (file.old, file.new))
    return apply_patch(workspace.files.sources_named(names), workspace.project.layout, patch, of_tests_too=True)


class PatchChecker:
    """Judges patches against the failing tests, or where none fails, against those that pass."""

    def __init__(self, investigation: Investigation, *, quick: bool = False) -> None:
        investigation.know_all_results()
        self._investigation = investigation
        self._quick = quick
        self._validator = functools.cache(investigation.validator_for)
        self._causes: list[tuple[str, ...]] = []
        try:
            investigation.reproduce_unsteady()
            self._causes = [tuple(group) for group in investigation.find_causes()]
        except UsageError:
            known = investigation.service.results.known()
            if known.failures or not known.passing:
                raise

    def check(self, name: str, patch: list[FilePatch]) -> PatchCheck:
        workspace, project = self._investigation.workspace, self._investigation.project
        try:
            changes = changes_by(workspace, patch)
        except EditRejected as error:
            return PatchCheck(patch=name, verdict="compilation", diagnostics=f"Not applied: {error}")
        edits = revisions(project.sources, changes, project.layout)
        tests = changed_tests(edits)
        targets, verdict = self._judge(changes, tests)
        is_weakened = verdict.outcome == "weakened"
        explained = not self._quick and verdict.outcome != "compilation" and is_all_java(changes)
        traced = [] if is_weakened else [*(f.id for f in verdict.failures if f.id not in tests.added), *targets][:1]
        traced = [test for test in traced if explained and test not in tests.renamed]
        found = Findings()
        if (is_weakened or verdict.outcome == "plausible") and workspace.settings.trust and explained:
            found = self._reviewed(targets, changes, [edit for edit in edits if edit.is_of_production])
        reproductions = self._investigation.reproductions
        updated = (Doubt(kind=DoubtKind.UPDATES_TARGET, subject=test) for test in targets if test in tests.updated)
        doubts = (*map(str, updated), "" if targets else reproductions.told_of(reproductions.searched), *found.doubts)
        return PatchCheck(
            patch=name,
            verdict=verdict.outcome,
            targets=targets,
            diagnostics=verdict.diagnostics,
            trace_diff="".join(describe_trace_diff(workspace.tracer, test, changes) for test in traced),
            confirmed=verdict.confirmed,
            checked=(
                *verdict.proof,
                *([_GREEN] if verdict.outcome == "plausible" and not targets else []),
                *found.checked,
            ),
            doubts=tuple(filter(None, doubts)),
            witnesses=found.witnesses,
            weakened_tests=tuple(tests.weakened) if is_weakened else (),
            tests_diff=found.tests_diff,
            seconds=round(verdict.seconds, 4),
        )

    def _reviewed(self, targets: tuple[str, ...], changes: Changes, edits: Sequence[Revision]) -> Findings:
        workspace, project = self._investigation.workspace, self._investigation.project
        seconds = workspace.settings.witness_time
        if not edits:
            return Findings()
        if not targets:
            spots = changed_spots(project.sources, [edit.reversed for edit in edits])
            return find_witnesses(workspace, coverage_near(workspace, spots), spots, edits, changes, seconds=seconds)
        seen = review(self._investigation.prober_for(targets), changes, seconds)
        tests = witness_tests(project, targets[0], seen.contrasts)
        return Findings(
            checked=seen.checked,
            doubts=tuple(map(str, seen.doubts)),
            witnesses=tuple(contrast.witness for contrast in seen.contrasts),
            tests_diff=readable_diff(project.sources, tests, repository_prefix(project.origin)),
        )

    def _judge(self, changes: Changes, tests: ChangedTests) -> tuple[tuple[str, ...], Verdict]:
        """Judges a patch against the cause that it does something for, when tests fail for several."""
        weakened = Verdict(outcome="weakened", diagnostics="\n".join(map(str, tests.weakened)))
        if not self._causes:
            return (), weakened if tests.weakened else Validator(self._investigation.service, ()).confirm(changes)
        coverage = self._investigation.measure_coverage()
        touched = [group for group in self._causes if any(changes.keys() & coverage.lines_of(t).keys() for t in group)]
        sources = self._investigation.project.sources
        is_far = is_all_java(changes) and all(
            path in sources.files and sources[path].role == "main" for path in changes
        )
        first = None
        for targets in touched or self._causes[: 1 if is_far else None]:
            validator = self._validator(targets)
            # The fix of a flaky test may rightly check in another way, which its proof takes into account.
            verdict = weakened if tests.weakened and not validator.proves else validator.judge(changes)
            if verdict.outcome == "plausible" and not (verdict.confirmed or self._quick):
                confirmed = validator.confirm(changes)
                verdict = confirmed.model_copy(update={"seconds": verdict.seconds + confirmed.seconds})
            if verdict.mended or verdict.outcome in ("plausible", "compilation"):
                return targets, verdict
            first = first or (targets, verdict)
        assert first
        return first
