"""What a developer or an agent waits for, against Maven on the same project.

python -m benchmarks.critical_path [small] [slow] [modules] [--rounds N]

Needs Maven 3.9. Run `make demo` first, so that no download is timed. Exits with 1 if a median is over its limit.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.measuring import empty_home, timed
from benchmarks.seeded_libraries import LIBRARIES, Seeded
from pracrepair import process
from pracrepair.toolchain.launchers import installed
from tests.support import shop
from tests.support.endpoint import Endpoint, error, tool_calls

LIMITS = {
    "first request, with --test": 1.5,
    "first request, from the last reports": 1.5,
    "whole repair, with a model": 1.25,
    "whole repair, keyless": 1.25,
    "run_tests after an edit": 0.1,
    "trace after that edit": 1 / 3,
    "second command: test": 0.5,
    "second command: locate": 0.5,
}
LONG_SUITE_SECONDS = 30
"""The limit for a whole repair holds where the suite takes this long."""
EDITS = 6
PRACREPAIR = [sys.executable, "-m", "pracrepair"]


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


class InstantModel:
    """Reads the faulty method, and then knows the fix. It notes when it was first asked."""

    def __init__(self, library: Seeded, project: Path) -> None:
        self._library, self._file = library, library.file(project)
        self.first_asked = 0.0

    def __call__(self, request: dict) -> object:
        self.first_asked = self.first_asked or time.perf_counter()
        library = self._library
        if "tools" in request and request["messages"][-1]["role"] != "tool":
            return tool_calls(("get_code_of_method", {"method": library.method}))
        edit = {"path": self._file.name, "old": library.wrong, "new": library.right}
        package = self._file.parent.as_posix().partition("src/main/java/")[2].replace("/", ".")
        check = f"org.junit.jupiter.api.Assertions.assertNotNull({self._file.stem}.class);"
        name = library.target.partition("Test#")[0] + "FurtherTest"
        further = f"package {package};\nclass {name} {{ @org.junit.jupiter.api.Test void loads() {{ {check} }} }}"
        return shop.debugger(
            request,
            hypothesize=shop.HYPOTHESIS | {"places": [library.method]},
            patch={"explanation": "Mend the comparison.", "edits": [edit]},
            write_tests={"source": further},
        )


def repair_with_model(project: Path, library: Seeded, *flags: str) -> tuple[float, float]:
    """The seconds until the first request, and until the end."""
    model = InstantModel(library, project)
    with empty_home(), Endpoint(model) as endpoint:
        start = time.perf_counter()
        diff = command("fix", project, "--model", "instant", "--base-url", endpoint.url, *flags)
        end = time.perf_counter()
    assert library.right in diff, diff
    return model.first_asked - start, end - start


def first_request(project: Path, *flags: str) -> float:
    """The seconds until a request comes. It is refused, which ends the run."""
    asked = []

    def refuse(_: dict) -> object:
        asked.append(time.perf_counter())
        return error(401, "No key")

    with empty_home(), Endpoint(refuse) as endpoint:
        start = time.perf_counter()
        command("fix", project, "--model", "absent", "--base-url", endpoint.url, *flags, code=3)
    return asked[0] - start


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


def one_round(project: Path, library: Seeded, built: Path) -> tuple[dict[str, tuple[float, float]], float]:
    """For each measure our seconds and Maven's, and the seconds of the whole suite. `built` is Maven's own copy."""
    shutil.copytree(project, built)
    clean = maven_on_target(built, library, "-o")
    unchanged = maven_on_target(built, library, "-o")
    from_reports = first_request(built)
    library.rewrite(built, library.wrong, library.right)
    edited = maven_on_target(built, library, "-o")
    for folder in built.glob("**/target/surefire-reports"):
        shutil.rmtree(folder.parent)
    suite = maven(built, "-o", "-Dmaven.test.failure.ignore")
    shutil.rmtree(built)

    named = ["--test", library.target]
    from_name, with_model = repair_with_model(project, library, *named)
    with empty_home():
        keyless = timed(command, "fix", project, "--model", "none", "--guess", *named)
    with empty_home():
        command("locate", project, *named)
        second_locate = timed(command, "locate", project, *named)
        second_test = timed(command, "test", project, *named, code=1)
        runs, traces = anyio.run(edit_loop, project, library)
    ours = [from_name, from_reports, with_model, keyless]
    ours += [statistics.median(runs), statistics.median(traces), second_test, second_locate]
    mavens = [clean, clean, clean + suite, clean + suite, edited, edited, unchanged, unchanged]
    print(f"  run_tests {json.dumps([round(seconds, 2) for seconds in runs])}", flush=True)
    return dict(zip(LIMITS, zip(ours, mavens, strict=True), strict=True)), suite


def download(project: Path, library: Seeded) -> None:
    """So that none is timed. Surefire fetches its provider only for a module in which a test runs."""
    of_each_module = [min(root.rglob("*Test.java"), key=os.path.getsize) for root in project.glob("**/src/test/java")]
    tests = ",".join(file.stem for file in of_each_module)
    maven(project, f"-Dtest={tests}", "-Dsurefire.failIfNoSpecifiedTests=false", "-Dmaven.test.failure.ignore")
    with empty_home():
        command("test", project, "--test", library.target, code=1)
        command("locate", project, "--test", library.target)


def measure(name: str, folder: Path, rounds: int) -> bool:
    library = LIBRARIES[name]
    project = library.make(folder)
    download(shutil.copytree(project, folder / "downloads"), library)
    return report(name, project, library, folder, rounds)


def report(name: str, project: Path, library: Seeded, folder: Path, rounds: int) -> bool:
    pairs = defaultdict(list)
    for _ in range(rounds):
        measured, suite = one_round(project, library, folder / "built")
        for what, pair in measured.items():
            pairs[what].append(pair)
    print(f"{name}: mvn -o test takes {suite:.0f} s")
    holds = True
    for what, limit in LIMITS.items():
        ours, mavens = (statistics.median(side) for side in zip(*pairs[what], strict=True))
        applies = suite >= LONG_SUITE_SECONDS or not what.startswith("whole")
        holds &= ours / mavens <= limit or not applies
        bound = f"at most {limit:.2f}" if applies else "no limit for so short a suite"
        print(f"  {what}: {ours / mavens:.2f} times, {ours:.2f} s against {mavens:.1f} s ({bound})", flush=True)
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", default=list(LIBRARIES))
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(name, Path(scratch, name), args.rounds) for name in args.libraries]
    sys.exit(0 if all(results) else 1)
