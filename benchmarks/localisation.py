"""Where the faulty method ranks on the released bugs: `python -m benchmarks.localisation [--projects DIR] [ID ...]`.

Only the listed triggering test is given. A bug whose fix only adds a method counts as a miss.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.seeded_faults import seeded_faults
from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.eval.released import ReleasedBug, make_project, released_bug, released_bugs
from pracrepair.project.project import Project
from pracrepair.source.syntax import Method
from pracrepair.system.home import cached, home
from pracrepair.testing.coverage.measuring import SECONDS, measure_coverage
from tests.support.running import service_of


def position(project: Project, test: str, faulty: list[Method], seconds: float = SECONDS) -> int | None:
    suspects = rank(
        service_of(project), [test], measure_coverage(service_of(project), [test], seconds=seconds), history=False
    )
    wanted = {(method.path, method.line) for method in faulty}
    return next((n for n, suspect in enumerate(suspects, 1) if (suspect.path, suspect.line) in wanted), None)


def positions_in(bug: ReleasedBug, folder: Path, seeded: int) -> Iterator[int | None]:
    with Project.open(folder, with_tests=True) as project:
        if not seeded:
            yield position(project, bug.triggering_tests[0], list(map(project.sources.method, bug.faulty_methods)))
            return
        for faulty, method, test in islice(seeded_faults(project, measure_coverage(service_of(project))), seeded):
            yield position(faulty, test, [method], seconds=2)


def within(most: int, positions: list[int | None]) -> int:
    return sum(found is not None and found <= most for found in positions)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--projects", type=Path, default=home() / "released", help="where the projects are kept")
    parser.add_argument("--seeded", type=int, default=0, metavar="N", help="rank N seeded faults in place of each bug")
    arguments = parser.parse_args()
    groups: dict[str, list[int | None]] = {"with a published suite": [], "without": [], "all": []}
    for bug in list(map(released_bug, arguments.ids)) or released_bugs():
        folder = cached(arguments.projects / bug.id, lambda partial, bug=bug: make_project(bug, partial))
        found = list(positions_in(bug, folder, arguments.seeded))
        print(f"{bug.id:16}", *(place or "-" for place in found), flush=True)
        groups["with a published suite" if bug.has_suite else "without"] += found
        groups["all"] += found
    for name, positions in groups.items():
        counts = ", ".join(f"top {most}: {within(most, positions)}" for most in (1, 3, 5, 10))
        print(f"{name} ({len(positions)}): {counts}")
    everything = groups["all"]
    return within(1, everything) >= 0.5 * len(everything) and within(5, everything) >= 0.8 * len(everything)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
