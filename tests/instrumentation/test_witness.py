"""The tracer against the JDK's debugger interface, which steps through classes that plain `javac -g` compiled."""

import re
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

import pytest

from pracrepair.system import process
from pracrepair.toolchain.jdk import QUICK_START, Jdk
from tests.support.build_tools import jdk_home
from tests.support.projects import maven_project
from tests.support.tracing import SAMPLES, sample_files, tracer_of

WITNESS = Path(__file__).parent / "witness" / "Witness.java"
NO_DEBUG = "<debug>false</debug><debuglevel>none</debuglevel><compilerArgs><arg>-g:none</arg></compilerArgs>"
NO_STATEMENT = re.compile(r"\s*(}|};|} else {|}, \"helper\"\);|.*// stop)")
"""A debugger also stops at closing braces, and on the lines that the samples mark: there a statement resumes."""


def stepped(jdk, name, folder):
    """The stops of each invocation as (line, locals), by thread."""
    quick = [f"-J{flag}" for flag in QUICK_START]
    sources = [SAMPLES / f"{name}.java", WITNESS]
    compiled = process.run([jdk.program("javac"), *quick, "-g", "-d", folder, *sources], timeout=300)
    assert compiled.status == 0, compiled.output
    command = [jdk.program("java"), *QUICK_START, "-cp", folder, "Witness", folder, f"demo.{name}"]
    finished = process.run(command, timeout=600)
    assert finished.status == 0, finished.output
    invocations, running = defaultdict(list), {}
    for row in finished.output.splitlines():
        thread, depth, method, offset, line, *variables = row.split("\t")
        if offset == "0":
            running[thread, depth] = []
            if method != "<clinit>":  # The samples have only those that javac writes for enums.
                invocations[thread].append(running[thread, depth])
        running[thread, depth].append(
            (int(line), dict(v.split("=", 1) for v in variables if "$" not in v.split("=")[0]))
        )
    return {thread: list(map(first_on_each_line, stops)) for thread, stops in invocations.items()}


def first_on_each_line(stops):
    return [stop for index, stop in enumerate(stops) if not index or stops[index - 1][0] != stop[0]]


def as_jdi_prints(value):
    if value.is_null or value.type == "boolean":
        return str(value)
    return value.type if value.scalar is None or value.type.startswith("demo.") else str(value.scalar)


def traced(trace):
    invocations = defaultdict(list)
    for invocation in trace.invocations:
        stops = [
            (
                step.site.line,
                {name: as_jdi_prints(v) for name, v in step.before.items() if name not in ("this", "total")},
            )
            for step in invocation.steps
        ]
        invocations[invocation.thread].append(first_on_each_line(stops))
    return invocations


def without_other_stops(stops, ours, lines):
    """The debugger's stops, less those on lines that may have one where we record no step."""
    kept = []
    for stop in stops:
        if ours[len(kept) : len(kept) + 1] == [stop] or not NO_STATEMENT.fullmatch(lines[stop[0] - 1]):
            kept.append(stop)
    return kept


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("version", "names"), [(17, ["Forms"]), pytest.param(25, ["Forms", "Recent"], marks=pytest.mark.slow)]
)
def test_lines_and_locals_equal_what_a_debugger_sees_even_if_the_build_has_no_debug_information(
    version, names, tmp_path, monkeypatch
):
    jdk = Jdk(jdk_home(version))
    monkeypatch.setenv("JAVA_HOME", str(jdk.home))
    runs = "".join(
        f"@org.junit.Test public void run{n}() throws Exception {{ {n}.main(new String[0]); }}" for n in names
    )
    files = sample_files(*names) | {
        "src/test/java/demo/RunTest.java": f"package demo; public class RunTest {{ {runs} }}"
    }
    disagreements = []
    with tracer_of(maven_project(tmp_path / "project", files, release=version, compiler=NO_DEBUG)) as tracer:
        for name in names:
            file, test = tracer.project.sources.file(f"{name}.java"), f"demo.RunTest#run{name}"
            trace = tracer.trace([test], file.outline.methods)[test]
            assert trace.result.status == "passed"
            ours, theirs = traced(trace), stepped(jdk, name, tmp_path / name)
            assert ours.keys() == theirs.keys()
            assert len(trace.steps) > (300 if name == "Forms" else 25)
            for thread, invocations in theirs.items():
                # Constructors and accessors that javac writes itself begin on the line of their class.
                written = [stops for stops in invocations if stops[0][0] not in {t.line for t in file.outline.types}]
                for stops, steps in zip(written, ours[thread], strict=True):
                    seen = without_other_stops(stops, steps, file.lines)
                    disagreements += [(name, *pair) for pair in zip_longest(steps, seen) if pair[0] != pair[1]][:1]
    assert not disagreements, "\n".join(map(str, disagreements))
