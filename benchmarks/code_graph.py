"""How soon the code graph answers on commons-compress 1.6: `python benchmarks/code_graph.py`.

The jars are at hand and nothing of the project is cached. The time includes copying and compiling the project.
A rehearsal fetches the jars first; `--warm` skips it.
"""

import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from pracrepair import process
from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.eval.released import make_project, released_bug
from pracrepair.home import home
from pracrepair.project.project import Project
from pracrepair.tools.static_tools import get_callers_of_method, get_def_use_of_variable, get_structure_of_method

METHOD = "SevenZOutputFile#writeBits"


def timed(work, *arguments, **keywords) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def maven_test(folder: Path, *flags: str) -> None:
    finished = process.run([shutil.which("mvn"), "-B", *flags, "test"], cwd=folder, timeout=1800)
    assert "Tests run:" in finished.output, finished.tail()


def watch_memory(peaks: list[int]) -> None:
    while True:
        with suppress(psutil.Error):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            peaks.append(sum(member.memory_info().rss for member in family))
        time.sleep(0.5)


def use_empty_home(folder: Path, tools: Path) -> None:
    folder.mkdir()
    (folder / "tools").symlink_to(tools, target_is_directory=True)
    os.environ["PRACREPAIR_HOME"] = str(folder)


def later_answers(graph: CodeGraph) -> None:
    methods = [f"{m.owner}#{m.signature}" for m in graph.sources.file("SevenZOutputFile.java").outline.methods]
    for name, tool in (
        ("callers", get_callers_of_method),
        ("structure, loading the body", get_structure_of_method),
        ("structure again", get_structure_of_method),
    ):
        seconds = [timed(tool, graph, method=method) for method in methods]
        print(f"{name}: median {statistics.median(seconds) * 1000:.0f} ms, most {max(seconds) * 1000:.0f} ms")
    print(f"def-use: {timed(get_def_use_of_variable, graph, method=METHOD, variable='shift') * 1000:.0f} ms")


def main(scratch: Path) -> bool:
    origin = scratch / "compress"
    make_project(released_bug("Compress-21"), origin)
    tools = home() / "tools"
    if "--warm" not in sys.argv:  # Fetches and builds whatever is not yet at hand.
        use_empty_home(scratch / "rehearsal", tools)
        with Project.open(origin, with_tests=True) as project, CodeGraph(project) as graph:
            graph.wait()
            project.baseline()
    maven = timed(maven_test, shutil.copytree(origin, scratch / "by maven"), "-o")

    use_empty_home(scratch / "home", tools)
    peaks: list[int] = []
    threading.Thread(target=watch_memory, args=(peaks,), daemon=True).start()
    start = time.perf_counter()
    with Project.open(origin) as project, CodeGraph(project) as graph:
        opened = time.perf_counter() - start
        answer = get_callers_of_method(graph, method=METHOD)
        first = time.perf_counter() - start
        assert "in writeFileEmptyStreams" in answer, answer
        print(f"one clean mvn -o test: {maven:.1f} s")
        print(f"first answer: {first:.1f} s, of which {opened:.1f} s to open the project; {first / maven:.2f} times")
        later_answers(graph)
    print(f"peak memory of all processes: {max(peaks) >> 20} MB")
    with Project.open(origin) as project, CodeGraph(project) as graph:
        print(f"first answer from a cached graph: {timed(get_callers_of_method, graph, method=METHOD):.1f} s")
    return first <= 3 * maven


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
