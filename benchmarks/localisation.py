"""Where the faulty method ranks, and whether a first request has its code: `python -m benchmarks.localisation SET`.

localisation.md has the method and the figures.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.seeded_faults import seeded_faults
from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.eval.benchmark import Case
from pracrepair.eval.ground_truth import GroundTruth
from pracrepair.eval.recent.manifest import HALVES, packaged_manifest
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.released import make_project, released_bug, released_bugs
from pracrepair.nodes.locate import KEPT
from pracrepair.project.project import Project
from pracrepair.prompts.briefing import Briefing
from pracrepair.source.syntax import Method
from pracrepair.state import State
from pracrepair.system.home import cached, home
from pracrepair.testing.coverage.measuring import SECONDS, measure_coverage
from pracrepair.workspace.investigation import QUICK_COVERAGE_SECONDS
from tests.support.running import service_of

Places = Sequence[tuple[str, int]]


class Result(NamedTuple):
    bug: str
    position: int | None
    is_shown: bool
    characters: int
    """The length of the production code that the first request lists."""


def measure(
    bug: str, project: Project, tests: Sequence[str], position_in: Callable[[Places], int | None], seconds: float
) -> Result:
    service = service_of(project)
    for earlier in project.scratch.glob("latest-coverage-*"):  # Another bug's passing tests would help this one.
        earlier.unlink()
    suspects = rank(service, tests, measure_coverage(service, tests, seconds=seconds), history=False)
    briefing = Briefing(State(project=".", suspects=suspects[:KEPT]), project.sources)
    shown = [*briefing.code, *briefing.partners]
    position = position_in([(suspect.path, suspect.line) for suspect in suspects])
    is_shown = position_in([(code.declaration.path, code.declaration.line) for code in shown]) is not None
    return Result(bug, position, is_shown, sum(len(code.code) for code in shown))


def position_of(faulty: Sequence[Method], places: Places) -> int | None:
    wanted = {(method.path, method.line) for method in faulty}
    return next((position for position, place in enumerate(places, 1) if place in wanted), None)


def released(ids: Sequence[str], projects: Path, seeded: int) -> Iterator[Result]:
    for bug in list(map(released_bug, ids)) or released_bugs():
        with Project.open(cached(projects / bug.id, partial(make_project, bug)), with_tests=True) as project:
            if not seeded:
                faulty = list(map(project.sources.method, bug.faulty_methods))
                yield measure(bug.id, project, bug.triggering_tests[:1], partial(position_of, faulty), SECONDS)
                continue
            for seeded_project, method, test in islice(
                seeded_faults(project, measure_coverage(service_of(project))), seeded
            ):
                yield measure(bug.id, seeded_project, [test], partial(position_of, [method]), 2)


def recent(half: str, ids: Sequence[str], projects: Path) -> Iterator[Result]:
    """All bugs of one release share a project, which has the triggering tests of them all."""
    manifest = packaged_manifest()
    of_the_half = sorted((bug for bug in manifest.bugs if bug.half == half), key=lambda bug: (bug.artifact, bug.buggy))
    for (artifact, version), group in groupby(of_the_half, lambda bug: (bug.artifact, bug.buggy)):
        bugs = list(group)
        if not (chosen := [bug for bug in bugs if not ids or bug.id in ids]):
            continue
        pair = Pair.of(bugs[0], manifest)
        tests = {test for bug in bugs for test in bug.triggering_tests}
        folder = cached(projects / f"{artifact.partition(':')[2]}-{version}-{half}", partial(pair.make_project, tests))
        with Project.open(folder) as project:
            for bug in chosen:
                truth = GroundTruth(Case(project=folder, tests=bug.triggering_tests, fix=pair.main.files(bug.fix)))
                yield measure(bug.id, project, bug.triggering_tests, truth.rank, QUICK_COVERAGE_SECONDS)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("released", *HALVES))
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--projects", type=Path, default=home() / "released", help="where the projects are kept")
    parser.add_argument("--seeded", type=int, default=0, metavar="N", help="rank N seeded faults for each released bug")
    arguments = parser.parse_args()
    if arguments.set == "released":
        measured = released(arguments.ids, arguments.projects, arguments.seeded)
    else:
        measured = recent(arguments.set, arguments.ids, arguments.projects)
    results = []
    for result in measured:
        print(f"{result.bug:16} {result.position or '-':>4} {'shown' if result.is_shown else ''}", flush=True)
        results.append(result)
    if not results:
        parser.error(f"{arguments.set} has none of these bugs")
    within = {most: sum((result.position or most + 1) <= most for result in results) for most in (1, 3, 5, 10)}
    shown = sum(result.is_shown for result in results)
    print(f"Of {len(results)}:", ", ".join(f"top {most}: {count}" for most, count in within.items()))
    print(f"In the first request: {shown}, among {statistics.median(r.characters for r in results):.0f} characters")
    return within[1] >= 0.65 * len(results) and shown >= 0.7 * len(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
