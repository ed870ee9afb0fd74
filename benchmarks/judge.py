"""Whether the judge accepts real fixes and rejects wrong patches: `python -m benchmarks.judge [ID ...]`.

A fix is compared with itself, so only what differs from run to run could make the judge reject it. The wrong patches
are those of wrong_patches.json, which fail further tests, and those of subtly_wrong_patches.json, which pass them.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pracrepair.eval.judge.comparison import compare_with_fix
from pracrepair.eval.released import ReleasedBug, developers_fix, make_project, released_bugs
from pracrepair.source.patching import changes_of
from pracrepair.system.home import cached, home
from pracrepair.values.records import Edit
from pracrepair.workspace.workspace import Workspace

WRONG = json.loads(Path(__file__).with_name("wrong_patches.json").read_text(encoding="utf-8"))
"""For each bug, the first patches that the search found plausible, and that fail the bug's further tests."""
SUBTLY_WRONG = json.loads(Path(__file__).with_name("subtly_wrong_patches.json").read_text(encoding="utf-8"))


def outcomes(bug: ReleasedBug, folder: Path) -> Iterator[tuple[str, str]]:
    fix = developers_fix(bug)
    with Workspace.open(folder) as workspace:
        workspace.refresh()
        sources = workspace.project.sources
        known = [*WRONG.get(bug.id, ()), *SUBTLY_WRONG.get(bug.id, ())]
        wrong = (changes_of(sources, [Edit(**edit) for edit in edits]) for edits in known)
        for kind, patch in [("real", fix), *(("wrong", changes) for changes in wrong)]:
            found = compare_with_fix(workspace, bug.triggering_tests, fix, patch)
            figures = f"{found.reached} of {found.programs} programs reach the change"
            print(f"{bug.id:15} {kind:5} {found.outcome:9} {figures}", *found.difference.splitlines()[1:], flush=True)
            yield kind, found.outcome


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--projects", type=Path, default=home() / "released", help="where the projects are kept")
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str]] = Counter()
    for bug in released_bugs():
        if bug.id in arguments.ids or not arguments.ids:
            folder = cached(arguments.projects / bug.id, lambda partial, bug=bug: make_project(bug, partial))
            counts.update(outcomes(bug, folder))
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind:5} {outcome:9} {count}")
    return not counts["real", "differs"] and not counts["wrong", "agrees"]


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
