"""Checking a mined bug against its entry, and a patch against the bug's further tests."""

from collections.abc import Iterator

from pracrepair.errors import EnvironmentFault
from pracrepair.eval.recent.bench import Bench
from pracrepair.eval.recent.fixes import Fixes
from pracrepair.eval.recent.manifest import RecentBug
from pracrepair.eval.released.layout import affected_files
from pracrepair.values.records import Changes

_REPEATS = 3
"""A test that fails or passes only by chance is no evidence."""
_PATIENT_SECONDS = 20
"""Ten times what a test needed when it was mined."""


def objections(bug: RecentBug, bench: Bench, fixes: Fixes) -> Iterator[str]:
    """Whatever contradicts the entry, on the buggy release, the fixed one, and the buggy one with the fix."""
    triggering, further = bench.compile_tests(bug.triggering_tests), bench.compile_tests(bug.further_tests)
    mended = fixes.classes(bug.fix)
    if triggering.errors or further.errors or not mended:
        yield f"the tests or the fix do not compile: {triggering.errors or further.errors}"
        return
    fixed = bench.pair.new
    for _ in range(_REPEATS):
        buggy = bench.run(bug.triggering_tests, [triggering.classes], limit=_PATIENT_SECONDS)
        if any(buggy[test].status != "failed" for test in bug.triggering_tests):
            yield f"a triggering test does not fail on {bug.buggy}"
            return
        if not buggy[bug.triggering_tests[0]].failure.startswith(bug.failure):
            yield f"the failure is another: {buggy[bug.triggering_tests[0]].failure}"
            return
        for name, first in {bug.fixed: (fixed.binary, *fixed.dependencies), "the developers' fix": (mended,)}.items():
            passing = bench.passing(bug.triggering_tests, [triggering.classes, *first], _PATIENT_SECONDS)
            if failing := set(bug.triggering_tests) - passing:
                yield f"{min(failing)} fails with {name}"
                return
    passing = bench.passing(bug.further_tests, [mended, further.classes], _PATIENT_SECONDS)
    yield from (f"{test} fails with the developers' fix" for test in bug.further_tests if test not in passing)


def failing_further_tests(bug: RecentBug, bench: Bench, changes: Changes) -> set[str]:
    """Returns the further tests that a patch fails, which are all of them if it does not compile."""
    tests = bench.compile_tests(bug.further_tests)
    if tests.errors:
        raise EnvironmentFault(f"The further tests of {bug.id} do not compile. Check the JDK.")
    patched = bench.compile(affected_files(bench.pair.main.old, changes))
    if patched.errors:
        return set(bug.further_tests)
    return set(bug.further_tests) - bench.passing(bug.further_tests, [patched.classes, tests.classes], _PATIENT_SECONDS)
