"""The older release's own suite: what compiles, what is left out of it, and what a fix breaks in it."""

import itertools
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.recent.bench import TEST_SECONDS, Bench, Outcome
from pracrepair.eval.recent.declarations import Member, members_of
from pracrepair.eval.recent.fixes import is_reached
from pracrepair.eval.recent.manifest import Build, Reason, outer_classes
from pracrepair.eval.released.layout import TEST, as_text
from pracrepair.project.builds.class_patterns import USUAL_EXCLUDES, USUAL_INCLUDES, select_among, select_classes
from pracrepair.source.syntax import Outline
from pracrepair.source.test_ids import TestId

SUITE_SECONDS = 25
"""The slowest tests are left out until the others take no longer than this."""
_QUICK_SECONDS = 0.3
"""A test this quick stays, however long the suite is."""
_BATCH = 50


class Suite:
    def __init__(self, bench: Bench) -> None:
        """Compiles the suite, without the files that need more than the POM's plain dependencies."""
        self._bench, self._pair = bench, bench.pair
        self.uncompilable: set[str] = set()
        self.outcomes: dict[str, Outcome] = {}
        files = {path: data for path, data in self._pair.tests.old.items() if path.startswith(TEST)}
        while (compiled := bench.compile(files)).errors:
            broken = {error.path for error in compiled.errors} & files.keys()
            if not broken:
                cause = compiled.errors[0].message
                raise UsageError(f"The tests of {self._pair.old.coordinate} do not compile: {cause}")
            for path in broken:
                del files[path]
                (bench.project / path).unlink()
            self.uncompilable |= broken
        bench.keep_suite(compiled.classes)
        self._classes = compiled.classes
        self._patterns = (self._pair.build.includes or USUAL_INCLUDES, self._pair.build.excludes or USUAL_EXCLUDES)

    def run(self, watched: Collection[str], left_out: Collection[str]) -> None:
        """Runs the suite once, noting which methods of the watched classes each test reaches."""
        classes = select_classes([self._classes], *self._patterns)
        chosen = [name for name in classes if name not in left_out and "$" not in name]
        self.outcomes = self._bench.run(chosen, watched=watched, skipped=left_out)

    def build(self, known: Mapping[str, Reason]) -> Build:
        """The release's build with what the run has shown. `known` has the tests that were left out of the run."""
        left_out = {test: why for test, why in known.items() if self._pair.tests.path_of(test) in self._pair.tests.old}
        for test, outcome in self.outcomes.items():
            if outcome.status in ("slow", "host", "failed"):
                left_out.setdefault(self._removable(test), outcome.status)
        for test, outcome in sorted(self.outcomes.items(), key=lambda item: -item[1].seconds):
            if outcome.seconds < _QUICK_SECONDS or self._seconds(left_out) <= SUITE_SECONDS:
                break
            if "#" in test and self._removable(test) == test:
                left_out.setdefault(test, "slow")
        omitted = (*self._pair.build.omitted_files, *sorted(path.removeprefix(TEST) for path in self.uncompilable))
        return self._pair.build.model_copy(
            update={
                "omitted_files": omitted,
                "left_out": dict(sorted(left_out.items())),
                "suite_tests": sum(outcome.status == "passed" for outcome in self._kept(left_out).values()),
                "suite_seconds": round(self._seconds(left_out), 1),
            }
        )

    def would_run(self, test: str, left_out: Collection[str]) -> bool:
        """Whether the project's build would run this test of the newer release."""
        owner = TestId.parse(test).outer_class
        return owner not in left_out and bool(select_among([owner.replace(".", "/") + ".class"], *self._patterns))

    def broken_by(self, fix: Collection[str], fix_classes: Path, left_out: Collection[str]) -> Iterator[str]:
        """The tests that pass without the fix and not with it. Only those that reach the fix can be such."""
        changes = list(filter(None, map(self._pair.main.change, fix)))
        # Which tests would call an added override does not show in a run without it.
        overriding = outer_classes(c.member.reference for c in changes if not c.old and _may_override(c.member))

        def reaches(reached: Collection[str]) -> bool:
            return bool(overriding & outer_classes(reached)) or any(is_reached(c, reached) for c in changes)

        passed = {test: outcome for test, outcome in self._kept(left_out).items() if outcome.status == "passed"}
        reaching = [test for test, outcome in passed.items() if "#" in test and reaches(outcome.reached)]
        # In batches, so that a caller can stop early: a partial fix can make hundreds of tests hang.
        pending = iter(sorted(reaching))
        while batch := set(itertools.islice(pending, _BATCH)):
            failing = batch - self._bench.passing(batch, [fix_classes], 5 * TEST_SECONDS)
            yield from sorted(self._bench.passing(failing, [], 5 * TEST_SECONDS))

    def _kept(self, left_out: Collection[str]) -> dict[str, Outcome]:
        return {
            test: outcome
            for test, outcome in self.outcomes.items()
            if test not in left_out and TestId.parse(test).outer_class not in left_out
        }

    def _seconds(self, left_out: Collection[str]) -> float:
        return sum(outcome.seconds for outcome in self._kept(left_out).values())

    def _removable(self, test: str) -> str:
        """The test itself if an annotation in its class can disable it, or else the class."""
        source = as_text(self._pair.tests.old.get(self._pair.tests.path_of(test), b""))
        declared = members_of(Outline("", source)).values()
        if any(member.test_id == test and member.is_test and "@" in member.modifiers for member in declared):
            return test
        return TestId.parse(test).outer_class


def _may_override(member: Member) -> bool:
    return member.is_method and "private" not in member.modifiers
