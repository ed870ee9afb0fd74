"""`run_tests` over MCP after an edit to one method of a plain library, against Maven after the same edit.

python -m benchmarks.edit_speed [LIBRARY ...]    lean and small by default

Exits with 1 if `run_tests` is not 50 times as fast as the Maven command that gives the same answer.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.critical_path import maven, maven_on_target
from benchmarks.measuring import empty_home
from benchmarks.seeded_libraries import LIBRARIES, Seeded

AIM = 50
OUR_EDITS = 20
MAVENS_EDITS = 3


def edits(project: Path, library: Seeded) -> Iterator[bool]:
    """Mends the bug and brings it back in turn, and yields whether it is mended. No text comes twice."""
    text = library.wrong
    for number in count():
        is_mended = number % 2 == 0
        new = (library.right if is_mended else library.wrong).replace(" ", " " * (number + 2), 1)
        library.rewrite(project, text, new)
        text = new
        yield is_mended


async def ours(project: Path, library: Seeded, editing: Iterator[bool]) -> list[float]:
    """Returns the median seconds with no test named, and with the target's class named."""
    arguments = ["-m", "pracrepair", "mcp", str(project)]
    medians = []
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        await client.call_tool("run_tests", {})
        for named in ({}, {"test": library.target.partition("#")[0]}):
            seconds = []
            for is_mended in islice(editing, OUR_EDITS):
                start = time.perf_counter()
                run = (await client.call_tool("run_tests", named)).structured_content
                seconds.append(time.perf_counter() - start)
                assert any(test.endswith(library.target) for test in run["failing"]) != is_mended, run
            print(f"{named or 'With no name'}: ran {run['ran']} tests; ms: {[round(1000 * s) for s in seconds]}")
            medians.append(statistics.median(seconds))
    return medians


def measure(name: str, folder: Path) -> bool:
    library = LIBRARIES[name]
    project = library.make(folder)
    maven(project, "-Dmaven.test.failure.ignore")
    editing = edits(project, library)

    def after_edits(run: Callable[[], float]) -> float:
        return statistics.median(run() for _ in islice(editing, MAVENS_EDITS))

    suite = after_edits(lambda: maven(project, "-o", "-Dmaven.test.failure.ignore"))
    target = after_edits(lambda: maven_on_target(project, library, "-o", "-Dmaven.test.failure.ignore"))
    with empty_home():
        selected, named = anyio.run(ours, project, library, editing)
    print(f"{name}, the suite: {suite / selected:.0f} times as fast, {selected:.3f} s against {suite:.1f} s")
    print(f"{name}, one test: {target / named:.0f} times as fast, {named:.3f} s against {target:.1f} s")
    return min(suite / selected, target / named) >= AIM


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", default=["lean", "small"])
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(name, Path(scratch, name)) for name in parser.parse_args().libraries]
    sys.exit(0 if all(results) else 1)
