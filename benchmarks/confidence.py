"""What witnesses say of real fixes and of the search's patches: `python -m benchmarks.confidence SET --out FILE`.

SET is `released`, `development` or `locked`. FILE gets a line of JSON for each bug, and a second run skips those.
Only totals are printed, so that the locked half stays unread.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from pracrepair import trust
from pracrepair.errors import PracRepairError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.datasets.recent import Recent
from pracrepair.eval.datasets.releases import Releases
from pracrepair.eval.ground_truth import GroundTruth
from pracrepair.eval.judge import compare_with_fix
from pracrepair.home import cached, home
from pracrepair.nodes.search_patterns import PROPOSED
from pracrepair.patterns.choosing import Chooser
from pracrepair.patterns.costs import COSTS
from pracrepair.patterns.search import Repair, search
from pracrepair.records import Changes, Contrast
from pracrepair.settings import Settings
from pracrepair.source.patching import changes_of
from pracrepair.trust.examination import examine
from pracrepair.witnesses.written_tests import witness_tests
from pracrepair.workspace.investigation import starting_focus
from pracrepair.workspace.workbench import Workbench

SETTINGS = Settings(history=False)
JUDGE_SECONDS = 6


def case_of(benchmark: Benchmark, bug: Bug) -> Case:
    def make(partial: Path) -> None:
        case = benchmark.produce(bug, partial)
        (partial / "case.json").write_text(case.model_dump_json(), encoding="utf-8")

    folder = cached(home() / "cases" / bug.id, make)
    return Case.model_validate_json((folder / "case.json").read_bytes()).model_copy(
        update={"project": folder / "project"}
    )


def reviewed(bench: Workbench, changes: Changes, rivals: Sequence[Changes] = ()) -> tuple[dict, Sequence[Contrast]]:
    began = time.monotonic()
    seen = examine(bench.prober_for(bench.targets), changes, rivals, SETTINGS.witness_time)
    seconds = time.monotonic() - began
    review = trust.review(bench.project, bench.validator, bench.tracer, bench.coverage, bench.targets, changes)
    doubts = [*seen.doubts, *review.doubts]
    row = {"doubts": doubts, "high": bool(seen.grounds and not doubts), "seconds": seconds, "summary": seen.summary}
    return row | {"witnesses": [str(contrast.witness) for contrast in seen.contrasts]}, seen.contrasts


def reviewed_as_chosen(bench: Workbench, patches: Sequence[Changes], cost: float) -> dict:
    """The first patch, which has this cost, among its rivals."""
    best, *others = patches[:PROPOSED]
    row, _ = reviewed(bench, best, [other for other in others if not bench.draws_a_doubt(other)])
    return row | {"high": row["high"] and cost < COSTS.convincing}


def borne_out(bench: Workbench, changes: Changes, contrasts: Sequence[Contrast]) -> int:
    """How many of the witnesses' tests the project's own build sees pass with the patch and fail without it."""
    tests = witness_tests(bench.project, bench.targets[0], contrasts)
    if not tests:
        return 0
    name = f"{bench.targets[0].partition('#')[0].rpartition('.')[0]}.{Path(min(tests)).stem}"
    patched, original = (bench.project.build_and_test({**own, **tests}, [name]).report for own in (changes, {}))
    return len(patched.passing & {failure.id for failure in original.failures})


def is_right(benchmark: Benchmark, bug: Bug, case: Case, bench: Workbench, changes: Changes) -> bool | None:
    if GroundTruth(case).is_identical(changes):
        return True
    outcome = compare_with_fix(bench.workspace, case.tests, case.fix, changes, seconds=JUDGE_SECONDS).outcome
    if outcome == "differs" or benchmark.passes_further_tests(bug, changes) is False:
        return False
    return True if outcome == "agrees" else None


def passing_patches(bench: Workbench, seconds: float) -> tuple[Sequence[Repair], float]:
    """With the time that choosing among them took."""
    chooser = Chooser(bench.prober_for(bench.targets), SETTINGS.witness_time, bench.draws_a_doubt)
    parts = bench.project, bench.worker, bench.validator, bench.tracer, bench.coverage
    found = search(*parts, bench.suspects, bench.targets, seconds=seconds, chooser=chooser)
    return found.plausible, SETTINGS.witness_time - chooser.seconds_left


def measure(benchmark: Benchmark, bug: Bug, seconds: float, in_build: bool) -> dict:
    case = case_of(benchmark, bug)
    focus = starting_focus(case.project, SETTINGS, case.tests)
    with Workbench(case.project, SETTINGS, case.tests, focus=focus) as bench:
        rank = GroundTruth(case).rank([(suspect.path, suspect.line) for suspect in bench.suspects])
        repairs, choosing_seconds = passing_patches(bench, seconds)
        patches = [changes_of(bench.project.sources, repair.edits) for repair in repairs]
        row = {"id": bug.id, "rank": rank, "choosing_seconds": choosing_seconds}
        row["chosen"] = reviewed_as_chosen(bench, patches, repairs[0].cost) if patches else None
        row["fix"], contrasts = reviewed(bench, case.fix)
        row["borne_out"] = borne_out(bench, case.fix, contrasts) if in_build else None
        row["patches"] = [
            {
                "explanation": repair.explanation,
                "cost": repair.cost,
                "right": is_right(benchmark, bug, case, bench, own),
            }
            for repair, own in zip(repairs, patches, strict=True)
        ]
    return row


def totals(rows: Sequence[dict]) -> Iterator[str]:
    ranks = [row["rank"] for row in rows if row["rank"]]
    yield f"{len(rows)} bugs. Faulty method first: {ranks.count(1)}; in the top five: {sum(r <= 5 for r in ranks)}"
    fixes = [row["fix"] for row in rows]
    doubted, shown = (sum(bool(fix[key]) for fix in fixes) for key in ("doubts", "witnesses"))
    yield f"Developers' fixes with a doubt: {doubted}; with a witness: {shown}; high: {sum(f['high'] for f in fixes)}"
    if built := [row for row in rows if row["borne_out"] is not None]:
        witnesses = sum(len(row["fix"]["witnesses"]) for row in built)
        yield f"Witnesses that the build bears out: {sum(row['borne_out'] for row in built)} of {witnesses}"
    patched = [row for row in rows if row["patches"]]
    for name, right in (("Right", True), ("Wrong", False), ("Undecided", None)):
        own = [row["chosen"] for row in patched if row["patches"][0]["right"] is right]
        doubted, high = sum(bool(one["doubts"]) for one in own), sum(one["high"] for one in own)
        yield f"{name} patches: {len(own)}; with a doubt: {doubted}; high: {high}"
    by_chance = sum(statistics.mean(patch["right"] is True for patch in row["patches"]) for row in patched)
    at_best = sum(any(patch["right"] for patch in row["patches"]) for row in patched)
    yield f"Right by a random choice among the same passing patches: {by_chance:.1f}; by the best choice: {at_best}"
    if times := [row["choosing_seconds"] + row["chosen"]["seconds"] for row in patched]:
        yield f"Seconds for witnesses in a repair: median {statistics.median(times):.1f}, most {max(times):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("released", "development", "locked"))
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=60, help="for each search")
    parser.add_argument("--in-build", action="store_true", help="run the witnesses of the fixes in the real build")
    arguments = parser.parse_args()
    benchmark = Releases() if arguments.set == "released" else Recent(split=arguments.set)
    arguments.out.touch()
    rows = [json.loads(line) for line in arguments.out.read_text(encoding="utf-8").splitlines()]
    for bug in benchmark.bugs():
        if bug.id in (row["id"] for row in rows) or (arguments.ids and bug.id not in arguments.ids):
            continue
        try:
            rows.append(measure(benchmark, bug, arguments.seconds, arguments.in_build))
        except PracRepairError as error:
            print(f"{bug.id} is left out: {type(error).__name__}", file=sys.stderr)
            continue
        with arguments.out.open("a", encoding="utf-8") as file:
            file.write(json.dumps(rows[-1]) + "\n")
    print(*totals(rows), sep="\n")


if __name__ == "__main__":
    main()
