"""How often the review doubts wrong patches and real fixes: `python -m benchmarks.trust [--verify] [ID ...]`.

wrong_patches.json holds, for each bug, the first patches that pattern search found plausible and that fail the bug's
further tests. `--verify` establishes both facts again.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from pracrepair.eval.released import ReleasedBug, developers_fix, make_project, passes_further_tests, released_bugs
from pracrepair.home import cached, home
from pracrepair.instrumentation.coverage.measuring import measure_coverage
from pracrepair.instrumentation.jvm.worker import Worker
from pracrepair.instrumentation.tracing.tracer import Tracer
from pracrepair.project.project import Project
from pracrepair.records import Edit
from pracrepair.source.patching import changes_of
from pracrepair.trust import review
from pracrepair.validation.validator import Validator

WRONG = json.loads(Path(__file__).with_name("wrong_patches.json").read_text(encoding="utf-8"))


def flags(bug: ReleasedBug, folder: Path, verify: bool) -> Iterator[tuple[str, bool]]:
    targets = bug.triggering_tests
    with Project.open(folder, with_tests=True) as project, Worker(project) as worker:
        coverage = measure_coverage(project, targets)
        validator = Validator(project, worker, targets, coverage)
        wrong = (changes_of(project.sources, [Edit(**edit) for edit in edits]) for edits in WRONG.get(bug.id, ()))
        for kind, changes in [("real", developers_fix(bug)), *(("wrong", changes) for changes in wrong)]:
            if verify and kind == "wrong":
                assert validator.judge(changes).outcome == "plausible", f"a patch for {bug.id} fails the tests"
                assert not passes_further_tests(bug, changes), f"a patch for {bug.id} is not known to be wrong"
            start = time.monotonic()
            found = review(project, validator, Tracer(project, worker), coverage, targets, changes)
            figures = f"{time.monotonic() - start:4.1f} s, {len(found.unneeded_hunks)} unneeded"
            print(f"{bug.id:15} {kind:5} {figures}", *found.doubts, flush=True)
            yield kind, bool(found.doubts)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--projects", type=Path, default=home() / "released", help="where the projects are kept")
    parser.add_argument("--verify", action="store_true")
    arguments = parser.parse_args()
    flagged: dict[str, list[bool]] = {"wrong": [], "real": []}
    for bug in released_bugs():
        if bug.id in arguments.ids or not arguments.ids:
            folder = cached(arguments.projects / bug.id, lambda partial, bug=bug: make_project(bug, partial))
            for kind, doubted in flags(bug, folder, arguments.verify):
                flagged[kind].append(doubted)
    wrong, real = flagged.values()
    print(f"Doubted: {sum(wrong)} of {len(wrong)} wrong patches, {sum(real)} of {len(real)} real fixes")
    return len(wrong) >= 20 and sum(wrong) >= 0.7 * len(wrong) and sum(real) <= 0.1 * len(real)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
