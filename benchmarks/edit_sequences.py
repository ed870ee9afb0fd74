"""A workspace under seeded edits to bodies, constants, signatures, tests, resources, data files and shared state.

python -m benchmarks.edit_sequences agreement   its results after each of 500 sequences, against Maven and Gradle
python -m benchmarks.edit_sequences stale       verdicts after 200 sequences of edits and partial builds, against Maven
python -m benchmarks.edit_sequences memory      its memory over 500 edits

Exits with 1 if a result differs, or if memory passes 2 GB or grows by a fifth after the first fifth of the edits.
"""

import argparse
import contextlib
import logging.handlers
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.measuring import empty_home, resident_megabytes
from pracrepair.toolchain.launchers import PROGRAMS, ToolName
from pracrepair.workspace.workspace import Workspace
from tests.support import stale_builds
from tests.support.edit_sequences import Player
from tests.support.mill import BROKEN, Mill, clean_results, save, workspace_results

SEQUENCES_OF_A_COMMAND = 10
"""Then the workspace is closed, and the next one has only what is on disk."""
COPIES_OF_A_BUILD = 50
"""One clean build judges this many sequences, each in a copy of its own, so that the tool starts only once."""


def agreement(folder: Path, seeds: range, tool: ToolName) -> bool:
    log = _recorded_log()
    played, theirs = [], []
    with contextlib.closing(Player(folder / "mill", tool)) as player:
        for seed in seeds:
            played.append(player.play(seed))
            if len(played) % SEQUENCES_OF_A_COMMAND == 0:
                player.end_command()
        for first in range(0, len(played), COPIES_OF_A_BUILD):
            theirs += player.clean_results(played[first:][:COPIES_OF_A_BUILD], folder / f"clean{first}")
    differing = 0
    for seed, ours, clean in zip(seeds, played, theirs, strict=True):
        if ours.results != clean:
            differing += 1
            print(f"seed {seed}, {ours.kinds}: {sorted(ours.results.items() ^ clean.items())}")
    builds = Counter(record.getMessage() for record in log.buffer if " anew" in record.getMessage())
    kinds = Counter(kind for one in played for kind in one.kinds)
    print(f"Edits of {len(kinds)} kinds: {dict(kinds)}. Further builds: {dict(builds) or 'none'}")
    print(f"{tool}: {len(seeds) - differing} of {len(seeds)} agree; {theirs.count(BROKEN)} end in a compile error")
    return not differing


def stale(folder: Path, count: int) -> bool:
    log = _recorded_log()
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


def _recorded_log() -> logging.handlers.BufferingHandler:
    log = logging.handlers.BufferingHandler(sys.maxsize)
    logging.getLogger("pracrepair").addHandler(log)
    logging.getLogger("pracrepair").setLevel(logging.DEBUG)
    return log


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("agreement", "stale", "memory"))
    parser.add_argument("--count", type=int, help="of sequences or edits; for agreement, under each tool")
    parser.add_argument("--first", type=int, default=0, help="the first seed, for agreement")
    parser.add_argument("--tool", choices=PROGRAMS, help="the only build tool, for agreement")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, empty_home():
        if args.measure == "agreement":
            seeds = range(args.first, args.first + (args.count or 500))
            outcomes = [
                agreement(Path(scratch, tool), seeds, tool) for tool in ([args.tool] if args.tool else PROGRAMS)
            ]
        elif args.measure == "stale":
            outcomes = [stale(Path(scratch), args.count or 200)]
        else:
            outcomes = [memory(Path(scratch), args.count or 500)]
    sys.exit(0 if all(outcomes) else 1)
