"""Checks our verdicts against Defects4J's: `python -m benchmarks.defects4j_agreement --data DIR --out FILE`.

On bugs drawn by a seed, exactly the triggering tests must fail, and the developers' fix must be plausible.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pracrepair.errors import PracRepairError
from pracrepair.eval.benchmark import Benchmark, Bug, Case
from pracrepair.eval.datasets.defects4j import Defects4J
from pracrepair.eval.evaluation import choose_bugs
from pracrepair.eval.released import released_bugs
from pracrepair.system.home import digest
from pracrepair.values.records import Record
from pracrepair.verdict.validation.validator import Validator
from pracrepair.workspace.workspace import Workspace

EACH_PROJECT = 2


class Finding(Record):
    """One line of the output file."""

    id: str
    outcome: Literal["agrees", "differs", "unavailable"]
    """A bug is unavailable if Defects4J itself cannot check it out or compile it."""
    detail: str
    seconds: int


def shuffled(bugs: Iterable[Bug], seed: int) -> list[Bug]:
    """By a hash, so that the order of two bugs depends neither on the others nor on the version of Python."""
    return sorted(bugs, key=lambda bug: digest(f"{seed} {bug.id}"))


def first_draw(bugs: Iterable[Bug], seed: int) -> list[Bug]:
    """One bug of each project, and then a second of each."""
    counts: Counter[str] = Counter()
    turns: dict[Bug, int] = {}
    for bug in shuffled(bugs, seed):
        counts[bug.group] += 1
        turns[bug] = counts[bug.group]
    return sorted((bug for bug in turns if turns[bug] <= EACH_PROJECT), key=lambda bug: (turns[bug], bug.group))


def further_draw(bugs: Sequence[Bug], seed: int, count: int) -> list[Bug]:
    """From the bugs that are neither among the released ones nor in the first draw."""
    taken = {bug.id for bug in released_bugs()} | {bug.id for bug in first_draw(bugs, seed)}
    return [bug for bug in shuffled(bugs, seed) if bug.id not in taken][:count]


def check(benchmark: Benchmark, bug: Bug) -> Finding:
    began = time.monotonic()

    def finding(outcome: Literal["agrees", "differs", "unavailable"], detail: str) -> Finding:
        return Finding(id=bug.id, outcome=outcome, detail=detail, seconds=round(time.monotonic() - began))

    with tempfile.TemporaryDirectory() as folder:
        try:
            case = benchmark.produce(bug, Path(folder))
        except PracRepairError as error:
            return finding("unavailable", str(error))
        try:
            tests, difference = compare(case)
            difference = difference or benchmark.objection(bug, case.fix)
        except PracRepairError as error:
            return finding("differs", str(error))
    if difference:
        return finding("differs", difference)
    return finding("agrees", f"{len(case.tests)} of {tests} tests fail")


def compare(case: Case) -> tuple[int, str | None]:
    """How many tests our build runs, and the first point in which we differ from Defects4J."""
    with Workspace.open(case.project) as workspace:
        workspace.refresh(with_tests=True)
        baseline = workspace.service.results.build_all()
        tests = len(baseline.results)
        failing, triggering = {failure.id for failure in baseline.failures}, set(case.tests)
        if failing != triggering:
            return tests, f"Also failing: {sorted(failing - triggering)}. Not failing: {sorted(triggering - failing)}."
        validator = Validator(workspace.service, case.tests)
        # A repair asks the warm JVMs first, and the build afterwards.
        for judge in (validator.judge_targets, validator.confirm):
            verdict = judge(case.fix)
            if verdict.outcome != "plausible":
                return tests, f"The verdict on the developers' fix is {verdict.outcome}: {verdict.diagnostics}"
    return tests, None


def stored_findings(file: Path) -> dict[str, Finding]:
    lines = file.read_text(encoding="utf-8").splitlines() if file.is_file() else []
    return {finding.id: finding for finding in map(Finding.model_validate_json, lines)}


def check_all(benchmark: Benchmark, bugs: Sequence[Bug], out: Path) -> bool:
    """Whether all agree. A bug that agreed in an earlier run is not checked again."""
    findings = stored_findings(out)
    for bug in bugs:
        if bug.id not in findings or findings[bug.id].outcome != "agrees":
            findings[bug.id] = check(benchmark, bug)
            with out.open("a", encoding="utf-8") as file:
                file.write(findings[bug.id].model_dump_json() + "\n")
        found = findings[bug.id]
        print(f"{bug.id:20} {found.outcome:12} {found.seconds:5} s  {' '.join(found.detail.split())[:200]}", flush=True)
    agreeing = sum(findings[bug.id].outcome == "agrees" for bug in bugs)
    print(f"{agreeing} of {len(bugs)} agree")
    return agreeing == len(bugs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="an initialised Defects4J")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--without", nargs="+", default=[], metavar="ID", help="never draw these; `Lang-*` is a pattern"
    )
    parser.add_argument("--bugs", nargs="+", metavar="ID", help="check these instead of drawing")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--out", type=Path, metavar="FILE", help="gets a line of JSON for each bug")
    task.add_argument("--further", type=int, metavar="N", help="only print N other bugs, for `pracrepair eval`")
    arguments = parser.parse_args()
    try:
        benchmark = Defects4J(arguments.data, None)
        if arguments.bugs and arguments.out:
            return not check_all(benchmark, choose_bugs(benchmark, arguments.bugs), arguments.out)
        left_out = choose_bugs(benchmark, arguments.without) if arguments.without else []
        bugs = [bug for bug in benchmark.bugs() if bug not in left_out]
    except PracRepairError as error:
        parser.error(str(error))
    if arguments.out:
        return not check_all(benchmark, first_draw(bugs, arguments.seed), arguments.out)
    print(*(bug.id for bug in further_draw(bugs, arguments.seed, arguments.further)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
