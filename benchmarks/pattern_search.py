"""Pattern search on the released bugs: given the triggering tests, no location and no model.

python -m benchmarks.pattern_search [--seconds 300] [--save FOLDER] [ID ...]

The time counts from the end of the project's first build and test run, and includes coverage and ranking.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.eval.released import make_project, passes_further_tests, released_bugs
from pracrepair.patterns.search import search
from pracrepair.project.project import Project
from pracrepair.source.diffs import unified_diff
from pracrepair.source.patching import changes_of
from pracrepair.system.home import cached, home
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.verdict.validation.validator import Validator
from tests.support.running import baseline_of, service_of


@dataclass(frozen=True)
class Row:
    has_suite: bool
    tried: int
    seconds: float
    explanation: str = ""
    """Of the best patch that passes the whole suite, if there is one."""
    passes_further: bool = False


def repair(bug, folder: Path, seconds: float, save: Path | None) -> Row:
    targets = bug.triggering_tests
    with Project.open(folder, with_tests=True) as project, service_of(project) as service:
        baseline_of(project)
        start = time.monotonic()
        coverage = measure_coverage(service_of(project), targets)
        suspects = rank(service_of(project), targets, coverage)
        validator = Validator(service, targets, coverage)
        left = seconds - (time.monotonic() - start)
        result = search(service, validator, coverage, suspects, targets, seconds=left)
        spent = time.monotonic() - start
        patches = [changes_of(project.sources, found.edits) for found in result.plausible]
        for number, changes in enumerate(patches if save else (), 1):
            (save / bug.id).mkdir(parents=True, exist_ok=True)
            (save / bug.id / f"{number}.diff").write_bytes(unified_diff(project.sources, changes))
        for found, changes in zip(result.plausible, patches, strict=True):
            if validator.judge(changes).outcome == "plausible":
                return Row(bug.has_suite, result.tried, spent, found.explanation, passes_further_tests(bug, changes))
        return Row(bug.has_suite, result.tried, spent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", metavar="ID", help="only these bugs")
    parser.add_argument("--seconds", type=float, default=300, help="for each bug")
    parser.add_argument("--save", type=Path, help="a folder for every plausible patch")
    parser.add_argument("--projects", type=Path, help="a folder that already holds each bug's project under its id")
    options = parser.parse_args()
    rows = []
    for bug in released_bugs():
        if bug.id in options.ids or not options.ids:
            folder = (options.projects or home() / "released") / bug.id
            cached(folder, lambda partial, bug=bug: make_project(bug, partial))
            rows.append(row := repair(bug, folder, options.seconds, options.save))
            outcome = "passes further tests" if row.passes_further else "plausible" if row.explanation else "none"
            print(f"{bug.id:15} {outcome:21} {row.tried:5} tried {row.seconds:4.0f} s  {row.explanation}", flush=True)
    for label, suites in (("With a published suite", [True]), ("Without", [False]), ("All", [True, False])):
        own = [row for row in rows if row.has_suite in suites]
        plausible, further = sum(bool(row.explanation) for row in own), sum(row.passes_further for row in own)
        print(f"{label}: {len(own)} bugs, {plausible} plausible, {further} pass the further tests")


if __name__ == "__main__":
    main()
