"""The verdict, the trace diff, the witnesses and the doubts for a patch that someone else wrote."""

import functools
import re

from pracrepair.errors import EditRejected
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.source.diffs import readable_diff
from pracrepair.source.patch_files import FilePatch, apply_patch
from pracrepair.source.patching import is_all_java
from pracrepair.testing.trace_diff import describe_trace_diff
from pracrepair.values.records import Changes, Confidence, Outcome, Record, Verdict, Witness
from pracrepair.verdict.review import review
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.validation.validator import Validator
from pracrepair.verdict.weakening import changed_tests
from pracrepair.verdict.witnesses.written_tests import witness_tests
from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.workspace import Workspace


class PatchCheck(Record):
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
    tests_diff: str = ""
    """The witnesses as tests."""
    seconds: float = 0.0
    """What the verdict took, without the trace diff and the doubts."""

    def __str__(self) -> str:
        judge = ", by the project's own build" if self.confirmed else ""
        notes = [f"Witness: {witness}" for witness in self.witnesses]
        notes += [*(f"Checked: {line}" for line in self.checked), *(f"Doubt: {line}" for line in self.doubts)]
        heading = f"{self.patch}: {self.verdict} ({self.seconds:.2f} s{judge})"
        return "\n".join(filter(None, [heading, self.diagnostics, self.trace_diff, *notes])) + "\n"


def changes_by(workspace: Workspace, patch: list[FilePatch]) -> Changes:
    names = (re.sub(r"^[ab]/", "", name) for file in patch for name in (file.old, file.new))
    return apply_patch(workspace.files.sources_named(names), workspace.project.layout, patch, of_tests_too=True)


class PatchChecker:
    def __init__(self, investigation: Investigation, *, quick: bool = False) -> None:
        investigation.know_all_results()
        self._investigation = investigation
        self._quick = quick
        self._causes = [tuple(group) for group in investigation.find_causes()]
        self._validator = functools.cache(investigation.validator_for)

    def check(self, name: str, patch: list[FilePatch]) -> PatchCheck:
        investigation = self._investigation
        try:
            changes = changes_by(investigation.workspace, patch)
        except EditRejected as error:
            return PatchCheck(patch=name, verdict="compilation", diagnostics=f"Not applied: {error}")
        project = investigation.project
        if weakened := changed_tests(revisions(project.sources, changes, project.layout)).weakened:
            return PatchCheck(patch=name, verdict="weakened", diagnostics="\n".join(map(str, weakened)))
        targets, verdict = self._judge(changes)
        validator: Validator = self._validator(targets)
        seconds = verdict.seconds
        if verdict.outcome == "plausible" and not (verdict.confirmed or self._quick):
            verdict = validator.confirm(changes)
            seconds += verdict.seconds
        traced = verdict.failures[0].id if verdict.failures else targets[0]
        explained = not self._quick and verdict.outcome != "compilation" and is_all_java(changes)
        checked = PatchCheck(
            patch=name,
            verdict=verdict.outcome,
            targets=targets,
            diagnostics=verdict.diagnostics,
            trace_diff=describe_trace_diff(investigation.workspace.tracer, traced, changes) if explained else "",
            confirmed=verdict.confirmed,
            seconds=round(seconds, 4),
        )
        if verdict.outcome == "plausible" and investigation.workspace.settings.trust and explained:
            return checked.model_copy(update=self._reviewed(targets, changes))
        return checked

    def _reviewed(self, targets: tuple[str, ...], changes: Changes) -> dict[str, object]:
        investigation, project = self._investigation, self._investigation.project
        seen = review(investigation.prober_for(targets), changes, investigation.workspace.settings.witness_time)
        tests = witness_tests(project, targets[0], seen.contrasts)
        return {
            "checked": seen.checked,
            "doubts": tuple(map(str, seen.doubts)),
            "witnesses": tuple(contrast.witness for contrast in seen.contrasts),
            "tests_diff": readable_diff(project.sources, tests, repository_prefix(project.origin)),
        }

    def _judge(self, changes: Changes) -> tuple[tuple[str, ...], Verdict]:
        """Judges a patch against the cause that it does something for, when tests fail for several."""
        touched = [
            group
            for group in self._causes
            if any(changes.keys() & self._investigation.measure_coverage().lines_of(test).keys() for test in group)
        ]
        first = None
        for targets in touched or self._causes[: 1 if is_all_java(changes) else None]:
            verdict = self._validator(targets).judge(changes)
            if verdict.mended or verdict.outcome in ("plausible", "compilation"):
                return targets, verdict
            first = first or (targets, verdict)
        assert first
        return first
