"""One project that holds every case for the tracer and its tools."""

from contextlib import contextmanager
from pathlib import Path

from pracrepair.project.project import Project
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.testing.tracer import Tracer
from tests.support.projects import dependency, maven_project
from tests.support.running import service_of

SAMPLES = Path(__file__).parent.parent / "instrumentation" / "samples" / "tracing"

_PARALLEL = "junit.jupiter.execution.parallel.enabled=true\njunit.jupiter.execution.parallel.mode.default=concurrent\n"
_SAVED = (
    "package demo;\r\nclass Saved {\r\n\tstatic int twice(String s) {\r\n"
    '\t\t/* é😀 */ int n = s.length();\tif (n > 0 && !s.equals("😀")) n *= 2;\treturn n;\r\n\t}\r\n}'
)


def sample_files(*names):
    return {
        f"src/{'test' if name.endswith('Test') else 'main'}/java/demo/{name}.java": (
            SAMPLES / f"{name}.java"
        ).read_bytes()
        for name in names
    }


def _long_method(name, statements):
    return f"static int {name}(int x) {{\n" + "x = x * 31 + 7;\n" * statements + "return x;\n}\n"


@contextmanager
def tracer_of(origin):
    with Project.open(origin) as project, service_of(project) as service:
        yield Tracer(service)


def cases_project(tmp_path_factory):
    """Always in the same folder, so that the session builds it once."""
    big = f"package demo; class Big {{\n{_long_method('medium', 2500)}{_long_method('huge', 7500)}}}"
    files = sample_files("Cases", "CasesTest", "Till", "Vault", "TillTest") | {
        "src/main/java/demo/Big.java": big,
        "src/main/java/demo/Saved.java": _SAVED,
        "src/test/resources/junit-platform.properties": _PARALLEL,
    }
    libraries = ["org.ow2.asm:asm:5.0.4", dependency("org.mockito:mockito-core:5.14.2", "test")]
    return maven_project(tmp_path_factory.getbasetemp() / "traced é", files, junit="5.10.2", dependencies=libraries)


def observed(project, service, test, method):
    """The lines of a method that coverage credits to a test, and the lines of its steps in that test's trace."""
    found = project.sources.method(method)
    covered = measure_coverage(service_of(project)).lines_of(test).get(found.path, ())
    trace = Tracer(service).trace([test], [found])[test]
    assert trace.notes == []
    inside = sorted(line for line in covered if found.first_line <= line <= found.last_line)
    return inside, [step.site.line for step in trace.steps]


def edited(tracer, name, *replacements):
    file = tracer.project.sources.file(name)
    data = file.data
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old.encode() in data
        data = data.replace(old.encode(), new.encode())
    return {file.path: data}


def mended_till(tracer):
    """The fix, two lines further down than the fault."""
    return edited(tracer, "Till.java", "price < 100", "price <= 100", "public class", "// one\n// two\npublic class")
