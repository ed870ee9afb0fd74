"""Whole libraries, with javac's attributed trees as the witness. Run with -s to see the figures."""

import os
from collections import defaultdict
from pathlib import Path

import pytest

from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.eval.released import make_project, released_bug
from pracrepair.project.project import Project
from pracrepair.system import process
from pracrepair.toolchain.jdk import QUICK_START, tool_jdk


def ask_javac(project, folder):
    """The methods by file and offset, and for each of them the places that call it."""
    [module] = project.layout.modules
    (folder / "files").write_text("\n".join(file.path for file in project.sources))
    jars = os.pathsep.join(str(path) for path in module.tests.class_path if path.suffix == ".jar")
    options = ["--release", "8", "-proc:none", "-nowarn", "-encoding", module.encoding, "-cp", jars]
    witness = [tool_jdk().program("java"), *QUICK_START, Path(__file__).with_name("CallWitness.java")]
    finished = process.run([*witness, folder / "files", folder / "rows", *options], cwd=project.root, timeout=600)
    assert finished.status == 0 and "error:" not in finished.output, finished.output
    methods, calls = {}, defaultdict(list)
    for kind, path, start, *rest in (row.split("\t") for row in (folder / "rows").read_text().splitlines()):
        if kind == "method":
            methods[path, int(start)] = rest[0]
        else:
            calls[path, int(start)].append((rest[0], int(rest[1])))
    return methods, calls


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.parametrize("bug", ["Compress-21", "Lang-4"])
def test_every_method_is_found_and_99_percent_of_its_calls(bug, tmp_path):
    make_project(released_bug(bug), tmp_path / "project")
    with Project.open(tmp_path / "project") as project, CodeGraph(project) as graph:
        graph.start()
        methods, calls = ask_javac(project, tmp_path)
        ours = {(method.path, method.start): method for file in graph.sources for method in file.outline.methods}
        assert len(methods) > 1000
        assert methods.keys() <= ours.keys()

        missed, unsure, direct, wrong = [], 0, 0, []
        for place in methods:
            method = ours[place]
            assert method in graph.sources.methods(f"{method.owner}#{method.signature}")
            if place in calls:
                callers = graph.callers(method)
                sure = {(caller.path, caller.line) for caller in callers if caller.certain and not caller.through}
                listed = {(caller.path, caller.line) for caller in callers}
                missed += [(str(method), *call) for call in calls[place] if call not in listed]
                unsure += sum(call in listed and call not in sure for call in calls[place])
                direct += len(sure)
                wrong += [(str(method), *call) for call in sure - set(calls[place])]

    total = sum(map(len, calls.values()))
    print(
        f"\n{bug}: {len(methods)} of {len(methods)} methods; {total - len(missed)} of {total} call sites "
        f"({1 - len(missed) / total:.2%}), {unsure} of them only as possible or indirect; "
        f"javac disputes {len(wrong)} of the {direct} lines that are listed as direct calls"
    )
    assert len(missed) <= total / 100, missed[:50]
    assert len(wrong) <= direct / 100, wrong[:50]
