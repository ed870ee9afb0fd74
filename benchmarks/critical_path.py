"""What a developer or an agent waits for in a tree that was just built, against Maven's own incremental runs there.

python -m benchmarks.critical_path [lean] [small] [slow] [modules] [--rounds N]

All but `lean` need Maven 3.9. Exits with 1 if a median is over its limit.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import anyio
from mcp import Client, StdioServerParameters

import pracrepair
from benchmarks.measuring import empty_home
from benchmarks.seeded_libraries import LIBRARIES, Seeded
from pracrepair.system import process
from pracrepair.toolchain.launchers import installed
from tests.support import shop
from tests.support.endpoint import Endpoint, prompt_of, tool_calls

THINKING_SECONDS = 10
EDITS = 6
PRACREPAIR = [sys.executable, "-m", "pracrepair"]


class Compared(NamedTuple):
    ours: float
    mavens: float
    limit: float


def maven(project: Path, *flags: str) -> float:
    start = time.perf_counter()
    finished = process.run([*installed("Maven"), "-B", "test", *flags], cwd=project, timeout=1800)
    assert "Tests run:" in finished.output and "SurefireBooterForkException" not in finished.output, finished.tail()
    return time.perf_counter() - start


def maven_on_target(project: Path, library: Seeded, *flags: str) -> float:
    return maven(project, f"-Dtest={library.target}", "-Dsurefire.failIfNoSpecifiedTests=false", *flags)


def command(*arguments: object, code: int = 0) -> str:
    done = subprocess.run([*PRACREPAIR, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    print(done.stderr, file=sys.stderr)
    return done.stdout


class KnowingModel:
    """Reads the faulty method, and then knows the fix. It notes when it was first asked."""

    def __init__(self, library: Seeded, project: Path, seconds: float) -> None:
        self._library, self._file, self._seconds = library, library.file(project), seconds
        self.first_asked = self.spent = 0.0

    def __call__(self, request: dict) -> object:
        self.first_asked = self.first_asked or time.perf_counter()
        time.sleep(self._seconds)
        self.spent += self._seconds
        library = self._library
        if shop.task_of(request) == "write_tests":
            package = self._file.parent.as_posix().partition("src/main/java/")[2].replace("/", ".")
            check = f"org.junit.jupiter.api.Assertions.assertNotNull({self._file.stem}.class);"
            name = library.target.partition("Test#")[0] + "FurtherTest"
            further = f"package {package};\nclass {name} {{ @org.junit.jupiter.api.Test void loads() {{ {check} }} }}"
            return {"objections": []} if "Review these outcomes" in prompt_of(request) else {"source": further}
        if request["messages"][-1]["role"] != "tool":
            return tool_calls(("get_code_of_method", {"method": library.method}))
        return shop.conclusion({"path": self._file.name, "old": library.wrong, "new": library.right})


def repair(project: Path, library: Seeded, thinking_seconds: float) -> tuple[float, float, float]:
    """The seconds until the first request, those until the end, and the model's among them."""
    model = KnowingModel(library, project, thinking_seconds)
    with empty_home(), Endpoint(model) as endpoint:
        start = time.perf_counter()
        diff = command("fix", project, "--model", "scripted", "--base-url", endpoint.url, "--test", library.target)
        end = time.perf_counter()
    assert library.right in diff, diff
    return model.first_asked - start, end - start, model.spent


async def edit_loop(project: Path, library: Seeded) -> tuple[list[float], list[float]]:
    """The seconds of `run_tests` and of a trace, over MCP, as the bug is mended and brought back in turn."""
    arguments = [*PRACREPAIR[1:], "mcp", str(project)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    runs, traces = [], []
    async with Client(server) as client:
        await client.call_tool("run_tests", {})
        text = library.wrong
        for number in range(EDITS):
            is_mended = number % 2 == 0
            # Each text is new, so that nothing stored can answer.
            new = (library.right if is_mended else library.wrong).replace(" ", " " * (number + 2), 1)
            library.rewrite(project, text, new)
            text = new
            start = time.perf_counter()
            run = (await client.call_tool("run_tests", {})).structured_content
            runs.append(time.perf_counter() - start)
            assert any(test.endswith(library.target) for test in run["failing"]) != is_mended, run
            start = time.perf_counter()
            trace = await client.call_tool("get_execution_path", {"method": library.method, "test": library.target})
            traces.append(time.perf_counter() - start)
            assert not trace.is_error and "nvocation" in trace.content[0].text, trace
        library.rewrite(project, text, library.wrong)
    return runs, traces


def one_round(project: Path, library: Seeded) -> dict[str, Compared]:
    library.rewrite(project, library.wrong, library.right)
    suite = maven(project, "-o", "-Dmaven.test.failure.ignore")
    library.rewrite(project, library.right, library.wrong)
    edited = maven_on_target(project, library, "-o")
    unchanged = maven_on_target(project, library, "-o")
    first, whole, _ = repair(project, library, 0)
    _, waited, models = repair(project, library, THINKING_SECONDS)
    with empty_home():
        runs, traces = anyio.run(edit_loop, project, library)
    return {
        "first request": Compared(first, unchanged, 1 / 3 if unchanged >= 10 else 1.2),
        "whole repair, the model answering at once": Compared(whole, unchanged + suite, 1.0 if suite >= 30 else 1.5),
        f"whole repair, {THINKING_SECONDS} s a reply": Compared(waited, models + suite, 1.15),
        "run_tests after an edit": Compared(statistics.median(runs), edited, 0.1),
        "trace after that edit": Compared(statistics.median(traces), edited, 1 / 3),
    }


def measure(name: str, folder: Path, rounds: int) -> bool:
    library = LIBRARIES[name]
    project = library.make(folder)
    maven(project, "-Dmaven.test.failure.ignore")  # This and the first repair do all downloads.
    repair(project, library, 0)
    measured = defaultdict(list)
    for _ in range(rounds):
        for what, compared in one_round(project, library).items():
            measured[what].append(compared)
    holds = True
    for what, each_round in measured.items():
        ours, mavens, limit = map(statistics.median, zip(*each_round, strict=True))
        holds &= ours / mavens <= limit
        print(f"{name}, {what}: {ours / mavens:.2f} times, {ours:.2f} s against {mavens:.1f} s (at most {limit:.2f})")
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", default=list(LIBRARIES))
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    compileall.compile_dir(Path(pracrepair.__file__).parent, quiet=1)  # As pip does.
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(name, Path(scratch, name), args.rounds) for name in args.libraries]
    sys.exit(0 if all(results) else 1)
