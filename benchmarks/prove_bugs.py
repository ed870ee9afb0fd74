"""Proves that each released bug is what the manifest says: `python -m benchmarks.prove_bugs [--maven] [ID ...]`."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pracrepair import process
from pracrepair.eval.released import ReleasedBug, developers_fix, make_project, released_bug, released_bugs
from pracrepair.eval.released.assembly import class_in
from pracrepair.eval.released.junit import failing_tests
from pracrepair.toolchain.jdk import QUICK_START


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


def is_listed_failure(bug: ReleasedBug, failure: str) -> bool:
    return " ".join(failure.split()).startswith(" ".join(bug.failure.split()))


def maven_objections(bug: ReleasedBug, project: Path) -> Iterator[str]:
    """The project's own build must compile everything and see the first triggering test fail."""
    finished = process.run(
        [shutil.which("mvn") or "mvn", "-B", "-q", "test", f"-Dtest={bug.triggering_tests[0]}"],
        cwd=project,
        env={"MAVEN_OPTS": " ".join((*QUICK_START, os.environ.get("MAVEN_OPTS", "")))},
        timeout=1800,
    )
    reports = map(ElementTree.parse, project.glob("target/surefire-reports/TEST-*.xml"))
    failures = [e.text or "" for report in reports for tag in ("failure", "error") for e in report.iter(tag)]
    if not any(is_listed_failure(bug, failure) for failure in failures):
        yield f"Maven does not report the failure:\n{finished.output[:3000]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--maven", action="store_true", help="also build each project with Maven")
    arguments = parser.parse_args()
    bugs = [released_bug(name) for name in arguments.ids] or released_bugs()
    proven = 0
    for bug in bugs:
        with tempfile.TemporaryDirectory() as folder:
            project = make_project(bug, Path(folder))
            found = [*objections(bug, project), *(maven_objections(bug, project) if arguments.maven else ())]
        print(f"{bug.id}: {'not proven' if found else 'proven'}", *found, sep="\n  ", flush=True)
        proven += not found
    print(f"{proven} of {len(bugs)} proven")
    return proven < len(bugs)


if __name__ == "__main__":
    sys.exit(main())
