"""Where the faulty method ranks on the released bugs: `python benchmarks/localisation.py [--projects DIR] [ID ...]`.

Only the listed triggering test is given. A bug whose fix only adds a method counts as a miss.
"""

import argparse
import sys
from pathlib import Path

from pracrepair.eval.released import ReleasedBug, make_project, released_bug, released_bugs
from pracrepair.home import cached, home
from pracrepair.instrumentation.coverage import measure_coverage
from pracrepair.localisation.ranking import rank
from pracrepair.project.project import Project


def position(bug: ReleasedBug, folder: Path) -> int | None:
    targets = bug.triggering_tests[:1]
    with Project.open(folder, with_tests=True) as project:
        faulty = {(method.path, method.line) for method in map(project.sources.method, bug.faulty_methods)}
        suspects = rank(project, targets, measure_coverage(project, targets), history=False)
    return next((n for n, suspect in enumerate(suspects, 1) if (suspect.path, suspect.line) in faulty), None)


def within(most: int, positions: list[int | None]) -> int:
    return sum(found is not None and found <= most for found in positions)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--projects", type=Path, default=home() / "released", help="where the projects are kept")
    arguments = parser.parse_args()
    groups: dict[str, list[int | None]] = {"with a published suite": [], "without": [], "all": []}
    for bug in list(map(released_bug, arguments.ids)) or released_bugs():
        found = position(bug, cached(arguments.projects / bug.id, lambda folder, bug=bug: make_project(bug, folder)))
        print(f"{bug.id:16} {found or '-':>3}", flush=True)
        groups["with a published suite" if bug.has_suite else "without"].append(found)
        groups["all"].append(found)
    for name, positions in groups.items():
        counts = ", ".join(f"top {most}: {within(most, positions)}" for most in (1, 3, 5, 10))
        print(f"{name} ({len(positions)}): {counts}")
    everything = groups["all"]
    return within(1, everything) >= 0.5 * len(everything) and within(5, everything) >= 0.8 * len(everything)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
