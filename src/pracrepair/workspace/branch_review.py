"""What a working tree changes against its merge base: in its results, in its tests, and in what they reach."""

import re
import time
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from pydantic import Field

from pracrepair.diagnosis.history.branch import MergeBase, files_at
from pracrepair.diagnosis.history.undoing import kind_of
from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.project.builder import BuildResult
from pracrepair.source.layout import Layout, Module
from pracrepair.source.syntax import text_of
from pracrepair.source.test_ids import TestId
from pracrepair.system.progress import reporting
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.testing.expectations import Expectations, outer_class_of
from pracrepair.values.records import TestReport, TestResult
from pracrepair.values.weakenings import WeakenedTest, Weakening, WeakeningKind
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.unreached import Unreached, unreached_code
from pracrepair.verdict.weakening import changed_tests, enabled_tests
from pracrepair.verdict.witnesses.areas import Spot, changed_spots, spots_naming
from pracrepair.verdict.witnesses.explorer import LoadedVersion
from pracrepair.verdict.witnesses.versions import built_version, changed_packages, compiled_version
from pracrepair.workspace.green_changes import Findings, coverage_near, find_witnesses
from pracrepair.workspace.workspace import Workspace

_LEAST_SHARE = 0.6
"""The part of `witness_time` that is left for witnesses, however long the steps before them took."""
_REPEATS, _QUICK_SECONDS = 8, 0.5


class BranchReview(Findings):
    """The review of a working tree."""

    base: str
    """The merge base's hash."""
    branch: str
    newly_failing: tuple[str, ...] = ()
    diagnostics: str = ""
    """How the first of those tests fail."""
    weakened_tests: tuple[WeakenedTest, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    unmeasured_test_classes: int = 0
    """How many have no coverage, for want of time or since only the build runs them. They may reach more."""
    seconds: float = 0
    doubts: tuple[str, ...] = Field((), exclude=True)
    """Doubts are about patches, and no part of this result."""

    @property
    def has_harmed_tests(self) -> bool:
        return bool(self.newly_failing or self.weakened_tests)


def review_branch(workspace: Workspace, base: MergeBase) -> BranchReview:
    """Brings the workspace up to date, has the build run its tests, and compares it with the merge base."""
    began = time.monotonic()
    workspace.refresh(None, with_tests=True)
    with workspace.service.building:
        found = _Branch(workspace, base).review()
    return found.model_copy(update={"seconds": round(time.monotonic() - began, 1)})


class _Branch:
    """One review. The project is the working tree, and the merge base is a patch that undoes the branch."""

    def __init__(self, workspace: Workspace, base: MergeBase) -> None:
        self._workspace, self._base = workspace, base
        self._project, self._service = workspace.project, workspace.service
        layout = self._project.layout
        self._undoing = files_at(self._project, base.commit)
        self._kinds = {path: kind_of(layout, path) for path in self._undoing}
        self._java = {
            path: data for path, data in self._undoing.items() if path.endswith(".java") and layout.module_of(path)
        }
        self._revisions = [edit.reversed for edit in revisions(self._project.sources, self._java, layout)]
        self._edits = [edit for edit in self._revisions if edit.is_of_production]
        self._compiled: LoadedVersion | None = None
        self._tests = changed_tests(self._revisions)
        self._built: BuildResult | None = None
        self._flaky: set[str] = set()

    def review(self) -> BranchReview:
        sources = self._project.sources
        spots = changed_spots(sources, [edit for edit in self._edits if edit.before.data])
        is_java = set(self._kinds.values()) <= {"code", "test"}
        # This is done while the build runs the tests.
        self._compiled = compiled_version(self._service, self._java) if spots and is_java else None
        needs_classes = not is_java or bool(spots and not self._compiled)
        report = self._service.results.build_all()
        began = time.monotonic()
        idle, selected = self._idle_tests(report), _selected_classes(self._project.layout)
        if report.failures or idle or needs_classes:
            skipped = (test for test in idle if outer_class_of(test) in selected)
            self._build_the_base([*(failure.id for failure in report.failures), *skipped])
        weakened = (*self._tests.weakened, *self._no_longer_run(idle))
        failures = self._new_failures(report, needs_classes=needs_classes)
        failing = tuple(dict.fromkeys(failure.id for failure in failures))
        known = {spot.method for spot in spots}
        spots += [spot for spot in self._affected_otherwise(or_all=not spots) if spot.method not in known]
        found = BranchReview(
            base=self._base.commit,
            branch=self._base.branch,
            newly_failing=failing,
            diagnostics=Diagnostics(sources).describe(failures),
            weakened_tests=weakened,
        ).model_copy(update=self._behaviour(report, spots, failing, began))
        notes = self._notes(report, len(failing), has_spots=bool(spots))
        return found.model_copy(update={"checked": (*found.checked, *notes)})

    def _behaviour(
        self, report: TestReport, spots: Sequence[Spot], failing: Sequence[str], began: float
    ) -> dict[str, object]:
        """Finds the unreached code and the witnesses. What has passed since `began` is taken from their time."""
        workspace = self._workspace
        added = changed_spots(self._project.sources, [edit for edit in self._edits if not edit.before.data])
        if not spots and not added:
            return {}
        first = [*failing, *self._tests.updated, *self._tests.added]
        coverage = coverage_near(workspace, [*spots, *added], first)
        unmeasured = {*map(outer_class_of, report.passing)} - {*map(outer_class_of, coverage.passing)}
        unreached = tuple(unreached_code(self._edits, coverage)) if coverage.passing or not unmeasured else ()
        allowed = workspace.settings.witness_time
        seconds = max(allowed - (time.monotonic() - began), _LEAST_SHARE * allowed)
        with reporting(lambda: "Comparing the two versions on generated inputs"):
            findings = find_witnesses(
                workspace,
                coverage,
                spots,
                self._edits,
                self._undoing,
                seconds=seconds,
                first=first,
                earlier=self._earlier,
            )
        return {**dict(findings), "unreached": unreached, "unmeasured_test_classes": len(unmeasured)}

    def _earlier(self, module: Module) -> LoadedVersion | None:
        tested = self._built and self._built.tested
        return self._compiled or (built_version(module, tested, self._undoing) if tested else None)

    def _build_the_base(self, tests: Sequence[str] | None) -> None:
        """Builds the merge base with the classes that these tests were in, or with all for None."""
        if tests is not None:
            types = ((edit.before.outline.types, edit.after.outline.types) for edit in self._revisions)
            added = {name for old, new in types for name in {t.owner for t in new} - {t.owner for t in old}}
            tests = sorted({outer_class_of(self._former_id(test)) for test in tests} - added)
        with reporting(lambda: "Building the merge base"):
            self._built = self._service.build(self._undoing, tests)

    def _new_failures(self, report: TestReport, *, needs_classes: bool) -> list[TestResult]:
        """Returns the failures that the merge base does not have, and that are not seen to come and go."""

        def new_ones() -> list[TestResult]:
            before = Expectations(self._built.report if self._built else TestReport(), ())
            steady = (failure for failure in report.failures if failure.id not in self._flaky)
            return [f for f in steady if before.is_new(f.model_copy(update={"id": self._former_id(f.id)}))]

        failing = list(dict.fromkeys(failure.id for failure in new_ones()))
        passed, self._flaky = self._repeat(failing, report)
        if passing_alone := passed - self._flaky:
            with reporting(lambda: "Running the tests again"):
                self._flaky |= self._project.run_unpatched(()).passing & passing_alone
            # A test that fails only after others may have passed at the merge base for being run without them.
            if passing_alone - self._flaky:
                self._build_the_base(None)
            elif needs_classes:  # That run has replaced the merge base's copy.
                earlier = self._built
                self._build_the_base(())
                self._built = earlier
        return new_ones()

    def _repeat(self, failing: Sequence[str], report: TestReport) -> tuple[set[str], set[str]]:
        """Runs failing tests without the others. Returns those that pass, and those that pass after a failure."""
        seconds = sum(failure.seconds for failure in report.failures if failure.id in failing)
        passed, failed, flipped = set[str](), set[str](), set[str]()
        for _ in range((_REPEATS if seconds < _QUICK_SECONDS else 1) if failing else 0):
            passing = self._service.run(failing, route=self._service.route).report.passing.intersection(failing)
            passed |= passing
            flipped |= passing & failed
            failed |= set(failing) - passing
        return passed, flipped

    def _idle_tests(self, report: TestReport) -> dict[str, WeakenedTest]:
        """Lists the enabled tests that the build did not run, where the branch may be the cause."""
        ran = {result.id for result in report.results if result.status != "skipped"}
        inherited = {TestId.parse(test).method for test in ran}
        named = {self._tests.renamed.get(one.test, one.test) for one in self._tests.weakened} | {*self._tests.added}
        files = (file for file in self._project.sources if file.role == "test")
        is_rebuilt, selected = "build" in self._kinds.values(), _selected_classes(self._project.layout)
        how = str(Weakening(kind=WeakeningKind.NOT_RUN, subject="the build now skips it or leaves it out"))
        return {
            test: WeakenedTest(test=self._former_id(test), how=how, file=file.path, line=method.line)
            for file in files
            if file.path in self._undoing or is_rebuilt
            for test, method in enabled_tests(file).items()
            if is_rebuilt or outer_class_of(test) in selected or test in self._tests.renamed.values()
            if test not in ran and test not in named and outer_class_of(test) not in ran
            if not (method.name in inherited and re.search(r"\babstract class|\binterface\b", file.text))
        }

    def _no_longer_run(self, idle: dict[str, WeakenedTest]) -> list[WeakenedTest]:
        """Returns the idle tests that the merge base's build selects. If today's does too, they must pass there."""
        if not self._built or not self._built.tested:
            return []
        before, now = _selected_classes(self._built.tested), _selected_classes(self._project.layout)
        return [
            one
            for test, one in idle.items()
            if outer_class_of(one.test) in before
            if outer_class_of(test) not in now or one.test in self._built.report.passing
        ]

    def _affected_otherwise(self, *, or_all: bool) -> list[Spot]:
        """Lists the methods that name a changed library's class or a changed resource, or if none does, perhaps all."""
        tested = self._built and self._built.tested
        if not tested:
            return []
        files = [file for file in self._project.sources if file.role == "main"]
        packages = changed_packages(self._project.layout, tested)
        resources = {
            PurePosixPath(path).stem.partition("_")[0] for path, kind in self._kinds.items() if kind == "resource"
        }
        spots = []
        for file in files if packages or resources else ():
            imported = [text_of(node).split()[-1].rstrip(";") for node in file.outline.imports]
            uses = {name.rpartition(".")[2] for name in imported if re.sub(r"\.[A-Z*].*", "", name) in packages}
            is_loading = any(re.search(rf'"[^"\n]*{re.escape(name)}', file.text) for name in resources)
            named = spots_naming([file], uses) if uses - {"*"} and not is_loading else []
            if uses or is_loading:
                spots += named or [Spot(method) for method in file.outline.methods]
        has_other_input = or_all and (packages or resources or "other" in self._kinds.values())
        return spots or [Spot(method) for file in files if has_other_input for method in file.outline.methods]

    def _notes(self, report: TestReport, newly_failing: int, *, has_spots: bool) -> Iterator[str]:
        if not has_spots:
            yield "No input was varied, as nothing has changed in the production code that both versions have."
        failing = len({failure.id for failure in report.failures})
        failed_before = failing - newly_failing - len(self._flaky)
        older = f", and {failed_before} failed at the merge base too" if failed_before else ""
        yield f"The build ran {count(len(report.passing) + failing, 'test')}: {len(report.passing)} pass{older}."
        for test in sorted(self._flaky):
            yield f"{test} failed, and passed when it ran again. `pracrepair why --test` can look for the cause."
        if self._built and not self._built.compiled:
            error = self._built.diagnostics.partition("\n")[0]
            yield f"The merge base does not build, so nothing is known of how it behaves: {error}"

    def _former_id(self, test: str) -> str:
        return next((old for old, new in self._tests.renamed.items() if new == test), test)


def _selected_classes(layout: Layout) -> set[str]:
    return {outer_class_of(name) for module in layout.modules for name in module.tests.classes}
