"""Proves that each bug is what its manifest says: `python -m benchmarks.prove_bugs [--recent] [--maven] [ID ...]`."""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from pracrepair.eval.recent import proof
from pracrepair.eval.recent.bench import open_bench
from pracrepair.eval.recent.fixes import Fixes
from pracrepair.eval.recent.manifest import Manifest, RecentBug, outer_classes, packaged_manifest, read_manifest
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.recent.suite import Suite
from pracrepair.eval.released import ReleasedBug, developers_fix, make_project, released_bug, released_bugs
from pracrepair.eval.released.assembly import class_in
from pracrepair.eval.released.junit import failing_tests
from pracrepair.eval.released.layout import write_files
from pracrepair.system import process
from pracrepair.toolchain.jdk import QUICK_START

Verdict = tuple[str, list[str]]
"""A bug's id, and the objections to it."""


def objections(bug: ReleasedBug, project: Path) -> Iterator[str]:
    """Whatever contradicts the manifest, on the buggy release, the fixed one, and the buggy one with the fix."""
    # A published suite may hold tests that fail for other reasons. Any other class must pass whole once mended.
    tests = [test if bug.has_suite else test.partition("#")[0] for test in bug.triggering_tests]
    further = class_in(bug.further_tests)
    buggy = failing_tests(bug, tests, project=project)
    if not all(test in buggy for test in bug.triggering_tests):
        yield f"a triggering test does not fail on {bug.buggy}; failures: {buggy}"
        return
    if not is_listed_failure(bug, buggy[bug.triggering_tests[0]]):
        yield f"the failure is another: {buggy[bug.triggering_tests[0]]}"
    if not any(test.startswith(further) for test in buggy):
        yield "no further test notices the bug"
    mended = {
        bug.fixed: failing_tests(bug, tests, project=project, version=bug.fixed),
        "the developers' fix": failing_tests(bug, tests, project=project, changes=developers_fix(bug)),
    }
    for version, failures in mended.items():
        yield from (f"{test} fails with {version}: {failure}" for test, failure in failures.items())


def is_listed_failure(bug: ReleasedBug | RecentBug, failure: str) -> bool:
    return " ".join(failure.split()).startswith(" ".join(bug.failure.split()))


def maven_test(project: Path, *arguments: str) -> process.Finished:
    return process.run(
        [shutil.which("mvn") or "mvn", "-B", "-q", "test", *arguments],
        cwd=project,
        env={"MAVEN_OPTS": " ".join((*QUICK_START, os.environ.get("MAVEN_OPTS", "")))},
        timeout=1800,
    )


def maven_objections(bug: ReleasedBug | RecentBug, project: Path) -> Iterator[str]:
    """The project's own build must compile everything and see the first triggering test fail."""
    finished = maven_test(project, f"-Dtest={bug.triggering_tests[0]}")
    reports = map(ElementTree.parse, project.glob("target/surefire-reports/TEST-*.xml"))
    failures = [e.text or "" for report in reports for tag in ("failure", "error") for e in report.iter(tag)]
    if not any(is_listed_failure(bug, failure) for failure in failures):
        yield f"Maven does not report the failure:\n{finished.output[:3000]}"


def project_objections(bug: RecentBug, pair: Pair, suite: bool) -> Iterator[str]:
    """Maven must see the failure and, with `suite`, pass every test once the developers' fix is in."""
    with tempfile.TemporaryDirectory() as folder:
        project = pair.make_project(bug.triggering_tests, Path(folder))
        yield from maven_objections(bug, project)
        if suite:
            write_files(pair.main.files(bug.fix), project)
            finished = maven_test(project)
            if finished.status != 0:
                yield f"Maven's whole suite fails with the developers' fix:\n{finished.output[-3000:]}"


def released_verdicts(names: Sequence[str], maven: bool) -> Iterator[Verdict]:
    for bug in [released_bug(name) for name in names] or released_bugs():
        with tempfile.TemporaryDirectory() as folder:
            project = make_project(bug, Path(folder))
            yield bug.id, [*objections(bug, project), *(maven_objections(bug, project) if maven else ())]


def recent_verdicts(manifest: Manifest, names: Sequence[str], maven: bool, suite: bool) -> Iterator[Verdict]:
    """The bugs of one pair of releases share a JVM, and one run of the older release's suite."""
    chosen = [manifest.bug(name) for name in names] or manifest.bugs
    for _, group in itertools.groupby(chosen, lambda bug: (bug.artifact, bug.buggy, bug.fixed)):
        bugs = list(group)
        with open_bench(Pair.of(bugs[0], manifest)) as bench:
            fixes = Fixes(bench)
            own = Suite(bench) if suite else None
            if own:
                own.run(outer_classes(member for bug in bugs for member in bug.fix), bench.pair.build.left_out)
            for bug in bugs:
                found = list(proof.objections(bug, bench, fixes))
                if own and (mended := fixes.classes(bug.fix)):
                    broken = own.broken_by(bug.fix, mended, bench.pair.build.left_out)
                    found += [f"the fix breaks {test}" for test in broken if test not in bug.triggering_tests]
                if maven:
                    found += project_objections(bug, bench.pair, suite)
                yield bug.id, found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--maven", action="store_true", help="also build each project with Maven")
    parser.add_argument("--recent", action="store_true", help="the recent bugs, in place of the released ones")
    parser.add_argument("--data", type=Path, metavar="FILE", help="the bugs that the miner wrote to this file")
    parser.add_argument("--suite", action="store_true", help="also check that a mined bug's fix breaks no other test")
    arguments = parser.parse_args()
    unexplained: set[str] = set()
    if arguments.recent or arguments.data:
        manifest = read_manifest(arguments.data) if arguments.data else packaged_manifest()
        verdicts = recent_verdicts(manifest, arguments.ids, arguments.maven, arguments.suite)
        if not arguments.data:  # An objection names tests, which nobody who works on the product may learn.
            unexplained = {bug.id for bug in manifest.only("locked").bugs}
    else:
        verdicts = released_verdicts(arguments.ids, arguments.maven)
    proven, total = 0, 0
    for name, found in verdicts:
        reasons = [] if name in unexplained else found
        print(f"{name}: {'not proven' if found else 'proven'}", *reasons, sep="\n  ", flush=True)
        proven += not found
        total += 1
    print(f"{proven} of {total} proven")
    return proven < total


if __name__ == "__main__":
    sys.exit(main())
