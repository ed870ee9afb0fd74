"""`run_tests` over MCP after an edit to one method of a plain library, against Maven after the same edit.

python -m benchmarks.edit_speed [LIBRARY ...]    lean and small by default

Exits with 1 if `run_tests` is not 50 times as fast as the Maven command that gives the same answer.
"""

import argparse
import os
import random
import re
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
"""Twice this, and our own edits, are even numbers, so that the bug is back when the harmless edits begin."""

_METHOD_START = re.compile(
    rb"^ +(?:public|protected|private) (?:static )?[\w<>\[\]]+ \w+\(.*\)[\w ,]* \{", re.MULTILINE
)


def edits(project: Path, library: Seeded) -> Iterator[bool]:
    """Mends the bug and brings it back in turn, and yields whether it is mended. No text comes twice."""
    text = library.wrong
    for number in count():
        is_mended = number % 2 == 0
        new = (library.right if is_mended else library.wrong).replace(" ", " " * (number + 2), 1)
        library.rewrite(project, text, new)
        text = new
        yield is_mended


def harmless_edits(project: Path) -> Iterator[bool]:
    """Adds a statement that does nothing to one method after another, chosen at random. The bug stays."""
    chance, files = random.Random(0), sorted(project.glob("src/main/java/**/*.java"))
    while True:
        methods = [(file, found.end()) for file in files for found in _METHOD_START.finditer(file.read_bytes())]
        file, start = chance.choice(methods)
        text = file.read_bytes()
        file.write_bytes(text[:start] + b" Thread.currentThread();" + text[start:])
        yield False


async def ours(project: Path, library: Seeded, editing: Iterator[bool]) -> list[float]:
    """Returns the median seconds after an edit to the bug, with no test named and with one, and to any method."""
    arguments = ["-m", "pracrepair", "mcp", str(project)]
    medians = []
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        await client.call_tool("run_tests", {})
        for named, source in (({}, editing), ({"test": library.target}, editing), ({}, harmless_edits(project))):
            seconds, ran = [], []
            for is_mended in islice(source, OUR_EDITS):
                start = time.perf_counter()
                run = (await client.call_tool("run_tests", named)).structured_content
                seconds.append(time.perf_counter() - start)
                ran.append(run["ran"])
                assert any(test.endswith(library.target) for test in run["failing"]) != is_mended, run
            print(f"Tests run: {ran}; milliseconds: {[round(1000 * s) for s in seconds]}")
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
        medians = anyio.run(ours, project, library, editing)
    rows = list(zip(("the bug's method", "one test of it", "any method"), medians, (suite, target, suite), strict=True))
    for what, own, mavens in rows:
        print(f"{name}, {what}: {mavens / own:.0f} times as fast, {own:.3f} s against {mavens:.1f} s")
    return all(mavens / own >= AIM for _, own, mavens in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", default=["lean", "small"])
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(name, Path(scratch, name)) for name in parser.parse_args().libraries]
    sys.exit(0 if all(results) else 1)
