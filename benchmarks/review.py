"""What `review` says of single commits: `python -m benchmarks.review CLONE --fixes A B --refactorings C D --out FILE`.

CLONE may be checked out at will. FILE gets a line of JSON for each commit, and a second run skips those.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from pracrepair.diagnosis.history.branch import files_at, merge_base
from pracrepair.source.patch_files import parse_patch
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.workspace.branch_review import BranchReview, review_branch
from pracrepair.workspace.patch_checks import changes_by
from pracrepair.workspace.workspace import Workspace


def borne_out(workspace: Workspace, review: BranchReview) -> int:
    """Counts the witnesses whose tests the project's build sees pass on the commit and fail on its parent."""
    if not review.tests_diff:
        return 0
    tests = changes_by(workspace, parse_patch(review.tests_diff, "The witnesses"))
    classes = [qualified_name(SourceFile(path, data, "utf-8", "test")) for path, data in tests.items()]
    versions = ({}, files_at(workspace.project, review.base))
    after, before = (workspace.project.build_and_test({**own, **tests}, classes).report for own in versions)
    return len(after.passing & {failure.id for failure in before.failures})


def measure(clone: Path, commit: str, *, is_fix: bool) -> dict:
    subprocess.run(["git", "-C", clone, "checkout", "--quiet", "--detach", commit], check=True)
    with Workspace.open(clone) as workspace:
        began = time.monotonic()
        workspace.refresh(with_tests=True)
        workspace.service.results.build_all()
        suite = time.monotonic() - began
        review = review_branch(workspace, merge_base(clone, f"{commit}^"))
        found = review.model_dump(exclude={"tests_diff"})
        return found | {"commit": commit, "is_fix": is_fix, "suite": suite, "borne_out": borne_out(workspace, review)}


def totals(rows: Sequence[dict]) -> Iterator[str]:
    for name, is_fix in (("fixes", True), ("refactorings", False)):
        own = [row for row in rows if row["is_fix"] == is_fix]
        yield f"Of {len(own)} {name}, {sum(bool(row['witnesses']) for row in own)} have a witness"
    witnesses = [witness for row in rows for witness in row["witnesses"]]
    yield f"Witnesses that the build bears out: {sum(row['borne_out'] for row in rows)} of {len(witnesses)}"
    if witnesses:
        yield f"Characters in a witness's call: median {statistics.median(len(one['call']) for one in witnesses)}"
    seconds = [row["seconds"] for row in rows]
    yield f"Seconds beyond the suite: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--fixes", nargs="*", default=[], help="commits that say that they change behaviour")
    parser.add_argument("--refactorings", nargs="*", default=[], help="commits that say that they do not")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.out.touch()
    rows = [json.loads(line) for line in arguments.out.read_text(encoding="utf-8").splitlines()]
    for commit in (*arguments.fixes, *arguments.refactorings):
        if commit not in (row["commit"] for row in rows):
            rows.append(measure(arguments.clone.resolve(), commit, is_fix=commit in arguments.fixes))
            with arguments.out.open("a", encoding="utf-8") as file:
                file.write(json.dumps(rows[-1]) + "\n")
    print(*totals(rows), sep="\n")


if __name__ == "__main__":
    main()
