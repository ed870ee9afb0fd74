"""What the review says of developers' own fixes: `python -m benchmarks.doubts SET --out FILE`.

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

from pracrepair.errors import PracRepairError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.datasets.recent import Recent
from pracrepair.eval.datasets.releases import Releases
from pracrepair.settings import Settings
from pracrepair.system.home import cached, home
from pracrepair.values.records import Changes, TestedWitness
from pracrepair.verdict.review import review
from pracrepair.verdict.witnesses.written_tests import witness_tests
from pracrepair.workspace.investigation import Investigation, investigating, starting_focus

SETTINGS = Settings(history=False)


def case_of(benchmark: Benchmark, bug: Bug) -> Case:
    def make(partial: Path) -> None:
        case = benchmark.produce(bug, partial)
        (partial / "case.json").write_text(case.model_dump_json(), encoding="utf-8")

    folder = cached(home() / "cases" / bug.id, make)
    return Case.model_validate_json((folder / "case.json").read_bytes()).model_copy(
        update={"project": folder / "project"}
    )


def borne_out(investigation: Investigation, changes: Changes, contrasts: Sequence[TestedWitness]) -> int:
    """How many of the witnesses' tests the project's own build sees pass with the patch and fail without it."""
    tests = witness_tests(investigation.project, investigation.choose_targets()[0], contrasts)
    if not tests:
        return 0
    name = f"{investigation.choose_targets()[0].partition('#')[0].rpartition('.')[0]}.{Path(min(tests)).stem}"
    patched, original = (investigation.project.build_and_test({**own, **tests}, [name]).report for own in (changes, {}))
    return len(patched.passing & {failure.id for failure in original.failures})


def measure(benchmark: Benchmark, bug: Bug, seconds: float, in_build: bool) -> dict:
    case = case_of(benchmark, bug)
    focus = starting_focus(case.project, SETTINGS, case.tests)
    with investigating(case.project, SETTINGS, case.tests, focus=focus) as investigation:
        prober, began = investigation.prober_for(investigation.choose_targets()), time.monotonic()
        seen = review(prober, case.fix, seconds)
        return {
            "id": bug.id,
            "seconds": time.monotonic() - began,
            "doubts": list(map(str, seen.doubts)),
            "checked": seen.checked,
            "witnesses": [str(contrast.witness) for contrast in seen.contrasts],
            "borne_out": borne_out(investigation, case.fix, seen.contrasts) if in_build else None,
        }


def totals(rows: Sequence[dict]) -> Iterator[str]:
    doubted, shown = (sum(bool(row[key]) for row in rows) for key in ("doubts", "witnesses"))
    yield f"Of {len(rows)} fixes, {doubted} draw a doubt and {shown} have a witness"
    yield f"Seconds for a review: median {statistics.median(row['seconds'] for row in rows):.1f}"
    if built := [row for row in rows if row["borne_out"] is not None]:
        witnesses = sum(len(row["witnesses"]) for row in built)
        yield f"Witnesses that the build bears out: {sum(row['borne_out'] for row in built)} of {witnesses}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("released", "development", "locked"))
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=SETTINGS.witness_time, help="for each review")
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
