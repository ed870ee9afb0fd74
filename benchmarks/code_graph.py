"""How soon the code graph answers on commons-compress 1.6: `python -m benchmarks.code_graph`.

The jars are at hand and nothing of the project is cached. The time includes copying and compiling the project.
A rehearsal fetches the jars first; `--warm` skips it.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import PeakMemory, clean_maven_test, empty_home, timed
from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.eval.released import make_project, released_bug
from pracrepair.project.project import Project
from pracrepair.settings import Settings
from pracrepair.tools.static_tools import get_callers_of_method, get_def_use_of_variable, get_structure_of_method
from pracrepair.workspace.workspace import Workspace
from tests.support.running import baseline_of

METHOD = "SevenZOutputFile#writeBits"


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
    origin = make_project(released_bug("Compress-21"), scratch / "compress")
    if "--warm" not in sys.argv:
        with empty_home(), Project.open(origin, with_tests=True) as project, CodeGraph(project) as graph:
            graph.wait()
            baseline_of(project)
    maven = clean_maven_test(origin, "-o")
    print(f"one clean mvn -o test: {maven:.1f} s")

    with empty_home(), PeakMemory() as peak:
        start = time.perf_counter()
        with Workspace(origin, Settings()) as workspace:  # As `inspect` does.
            workspace.start_neo4j()
            workspace.refresh()
            graph = workspace.code_graph
            opened = time.perf_counter() - start
            answer = get_callers_of_method(graph, method=METHOD)
            first = time.perf_counter() - start
            assert "in writeFileEmptyStreams" in answer, answer
            print(
                f"first answer: {first:.1f} s, of which {opened:.1f} s to open the project; {first / maven:.2f} times"
            )
            later_answers(graph)
        print(f"peak memory of all processes: {peak.megabytes} MB")
        with Project.open(origin) as project, CodeGraph(project) as graph:
            print(f"first answer from a cached graph: {timed(get_callers_of_method, graph, method=METHOD):.1f} s")
    return first <= 3 * maven


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
