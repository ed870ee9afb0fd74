"""How soon the code graph answers in large code, against Maven's clean compile. code_graph.md has the method.

python -m benchmarks.code_graph                  on commons-math3 3.0
python -m benchmarks.code_graph PROJECT METHOD   on a Maven project of your own, which is not changed

Run it once beforehand, so that no download is timed.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PeakMemory, empty_home, timed
from pracrepair.eval.released import make_project, released_bug
from pracrepair.source.sources import Sources
from pracrepair.toolchain.launchers import installed
from pracrepair.tools.static_tools import get_callers_of_method, get_structure_of_method
from pracrepair.workspace.workspace import Workspace

LATER_QUESTIONS = 20


def run(*command: str | Path, cwd: Path) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def inspect(project: Path, method: str) -> None:
    run(sys.executable, "-m", "pracrepair", "inspect", ".", "get_callers_of_method", f"method={method}", cwd=project)


def edit(project: Path, sources: Sources, reference: str) -> None:
    """Adds a statement to the method that is asked about, and moves every line below it."""
    method = sources.method(reference)
    file = project / method.path
    data, start = file.read_bytes(), method.node.children[-1].start_byte + 1
    file.write_bytes(data[:start] + b"\n        Thread.yield();" + data[start:])


def later_answers(workspace: Workspace) -> None:
    """Asks about methods that are spread evenly over the production code."""
    graph = workspace.code_graph
    files = [file for file in graph.sources if file.role == "main" and file.outline.methods]
    methods = [file.outline.methods[-1] for file in files[:: len(files) // LATER_QUESTIONS or 1]]
    for tool in (get_callers_of_method, get_structure_of_method):
        seconds = [timed(tool, graph, method=f"{m.owner}#{m.signature}:{m.line}") for m in methods]
        print(f"later {tool.name}: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s")


def measure(project: Path, method: str) -> bool:
    compiled = shutil.copytree(project, project.with_name("compiled"))
    maven = timed(run, *installed("Maven"), "-B", "-q", "-o", "test-compile", cwd=compiled)
    print(f"Maven's clean compile: {maven:.1f} s")

    def ratio(what: str, seconds: float) -> float:
        print(f"{what}: {seconds:.1f} s, {seconds / maven:.2f} times", flush=True)
        return seconds / maven

    with empty_home():
        with PeakMemory() as peak:
            first = ratio("first answer", timed(inspect, project, method))
        print(f"peak memory of all processes: {peak.megabytes} MB")
        with Workspace.open(project) as workspace:
            workspace.warm_up()  # Our compiler is built once for all projects, which is not to be timed.
            sources = workspace.project.sources
        print(f"lines of Java: {sum(len(file.lines) for file in sources):,}")
        edit(project, sources, method)
        anew = ratio("after an edit, by a new command", timed(inspect, project, method))
        with Workspace.open(project) as workspace:

            def ask() -> None:
                workspace.refresh()
                get_callers_of_method(workspace.code_graph, method=method)

            ask()
            edit(project, workspace.project.sources, method)
            running = ratio("after an edit, in an open workspace", timed(ask))
            later_answers(workspace)
    return first <= 2 and max(anew, running) <= 0.5


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", nargs="?", type=Path)
    parser.add_argument("method", nargs="?", default="ArithmeticUtils#gcd(int, int)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "project")
        if args.project:
            shutil.copytree(args.project, copy, ignore=shutil.ignore_patterns(".git", "target"))
        else:
            make_project(released_bug("Math-22"), copy)
        sys.exit(0 if measure(copy, args.method) else 1)
