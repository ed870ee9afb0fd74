"""A workspace under seeded edits to bodies, constants, signatures, tests and resources, and deletions.

python -m benchmarks.edit_sequences agreement   its results after each of 200 sequences, against a clean Maven build
python -m benchmarks.edit_sequences memory      its memory over 500 edits

Exits with 1 if a result differs, or if memory passes 2 GB or grows by a fifth after the first fifth of the edits.
"""

import argparse
import itertools
import logging.handlers
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import empty_home, resident_megabytes
from pracrepair.workspace.workspace import Workspace
from tests.support.mill import BROKEN, Mill, clean_results, play, save, workspace_results

SEQUENCES_OF_A_COMMAND = 10
"""Then the workspace is closed, and the next one has only what is on disk."""


def agreement(folder: Path, count: int) -> bool:
    project = save(folder / "mill", Mill(0).files())
    log = logging.handlers.BufferingHandler(sys.maxsize)
    logging.getLogger("pracrepair").addHandler(log)
    logging.getLogger("pracrepair").setLevel(logging.INFO)
    played = []
    for first in range(0, count, SEQUENCES_OF_A_COMMAND):
        with Workspace.open(project) as workspace:
            played += [play(seed, project, workspace) for seed in range(count)[first:][:SEQUENCES_OF_A_COMMAND]]
    mills, kinds, ours = zip(*played, strict=True)
    theirs = clean_results(list(mills), folder / "clean", "-o")
    differing = [seed for seed in range(count) if ours[seed] != theirs[seed]]
    for seed in differing:
        print(f"seed {seed}, {kinds[seed]}: {sorted(ours[seed].items() ^ theirs[seed].items())}")
    builds = Counter(record.getMessage() for record in log.buffer if " anew" in record.getMessage())
    print(f"Edits: {dict(Counter(itertools.chain(*kinds)))}. Further builds: {dict(builds) or 'none'}")
    print(f"{count - len(differing)} of {count} sequences agree; {theirs.count(BROKEN)} end in a compile error")
    return not differing


def memory(folder: Path, count: int) -> bool:
    project = save(folder / "mill", Mill(0).files())
    sizes = []
    with Workspace.open(project) as workspace:
        workspace_results(workspace)
        for number in range(count):
            if number % 5 == 0:  # Or deletions would leave nothing to run.
                mill = Mill(number)
            mill.edit()
            save(project, mill.files())
            workspace_results(workspace)
            sizes.append(resident_megabytes())
    fifths = [round(statistics.median(sizes[n * count // 5 : (n + 1) * count // 5])) for n in range(5)]
    print(f"{count} edits: the median of each fifth is {fifths} MB, and the peak {max(sizes)} MB")
    return max(sizes) < 2048 and fifths[-1] < 1.2 * fifths[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("agreement", "memory"))
    parser.add_argument("--count", type=int)
    args = parser.parse_args()
    measure, usual_count = (agreement, 200) if args.measure == "agreement" else (memory, 500)
    with tempfile.TemporaryDirectory() as scratch, empty_home():
        sys.exit(0 if measure(Path(scratch), args.count or usual_count) else 1)
