"""A workspace under seeded edits to bodies, constants, signatures, tests, resources, data files and shared state.

python -m benchmarks.edit_sequences agreement   its results after each of 200 sequences, against a clean Maven build
python -m benchmarks.edit_sequences stale       verdicts after 200 sequences of edits and partial builds, likewise
python -m benchmarks.edit_sequences memory      its memory over 500 edits

Exits with 1 if a result differs, or if memory passes 2 GB or grows by a fifth after the first fifth of the edits.
"""

import argparse
import contextlib
import itertools
import logging.handlers
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import empty_home, resident_megabytes
from pracrepair.workspace.workspace import Workspace
from tests.support import stale_builds
from tests.support.mill import BROKEN, Mill, WideMill, clean_results, play, save, workspace_results

SEQUENCES_OF_A_COMMAND = 10
"""Then the workspace is closed, and the next one has only what is on disk."""


def agreement(folder: Path, count: int) -> bool:
    project = save(folder / "mill", WideMill(0).files())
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


def stale(folder: Path, count: int) -> bool:
    log = logging.handlers.BufferingHandler(sys.maxsize)
    logging.getLogger("pracrepair").addHandler(log)
    logging.getLogger("pracrepair").setLevel(logging.INFO)
    played = []
    for seed in range(count):
        with empty_home() if seed % 2 else contextlib.nullcontext():  # Half have the workspace of earlier ones.
            played.append(stale_builds.play(seed, folder / "mill"))
    clean = clean_results([mill for one in played for mill in (one.before, one.after)], folder / "clean", "-o")
    differing = [seed for seed, one in enumerate(played) if not one.agrees(*clean[2 * seed : 2 * seed + 2])]
    for seed in differing:
        print(f"seed {seed}: {played[seed].verdict} for {played[seed].targets}")
    taken = sum(record.getMessage().startswith("Taking the classes") for record in log.buffer)
    print(f"Verdicts: {dict(Counter(one.verdict[:20] for one in played))}. The user's classes were taken {taken} times")
    print(f"{count - len(differing)} of {count} sequences agree")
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
    parser.add_argument("measure", choices=("agreement", "stale", "memory"))
    parser.add_argument("--count", type=int)
    args = parser.parse_args()
    measure, usual_count = {"agreement": (agreement, 200), "stale": (stale, 200), "memory": (memory, 500)}[args.measure]
    with tempfile.TemporaryDirectory() as scratch, empty_home():
        sys.exit(0 if measure(Path(scratch), args.count or usual_count) else 1)
