"""The requests, calls of repositories and SQL statements of a failing test. Exchanges.java records them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pracrepair.instrumentation.agent import HELPERS, JAVA_SOURCES
from pracrepair.project.project import Project
from pracrepair.source.sources import Sources, qualified_name
from pracrepair.source.syntax import Method
from pracrepair.system.home import cached, digest
from pracrepair.testing.jvm.frameworks import find_frameworks
from pracrepair.testing.jvm.runner import Limits, tests_by_module
from pracrepair.testing.observations import ORIGINAL, Conditions, Probe
from pracrepair.testing.service import TestService
from pracrepair.toolchain.agent import ASM, BOOT, Agent
from pracrepair.toolchain.java_tool import JSON_WRITER, JavaTool
from pracrepair.values.records import Record, TestReport, TestResult

RUNTIME = JavaTool("exchange-runtime", JAVA_SOURCES / "exchange-runtime", provided=(BOOT,), shared=(JSON_WRITER,))
PROBES = JavaTool("exchange-probes", JAVA_SOURCES / "exchange-probes", ASM, provided=(RUNTIME, BOOT))
_AGENT = Agent(RUNTIME, PROBES, "pracrepair.exchanging.Transformer", HELPERS)
_SECONDS = 120


class Exchange(Record):
    kind: Literal["request", "repository", "sql"]
    subject: str
    """A request's method and address, the name of a repository's method, or a statement's text."""
    depth: int
    """How many exchanges it lies within."""
    values: tuple[str, ...]
    """A request's body, a method's arguments, or the values bound to a statement. Strings are in single quotes."""
    result: str
    """A response's status and body, or what a method returned."""
    rows: int | None
    """How many rows a statement changed, or how many of its rows were read."""
    thrown: str
    owner: str
    """The class that declares a repository's method."""
    parameters: tuple[str, ...]
    caller: str
    """The project's method that called a repository, as `pkg.Class#name`."""

    def method_in(self, sources: Sources) -> Method | None:
        """Finds the repository's method, if the project declares it."""
        files = (sources[declared.path] for declared in sources.types(self.owner)) if self.owner else ()
        named = [m for file in files for m in file.outline.methods if (m.owner, m.name) == (self.owner, self.subject)]
        return next((method for method in named if method.parameters == self.parameters), next(iter(named), None))


class Exchanged(NamedTuple):
    """How a test failed, and its last exchanges in order. Both are empty if it passed."""

    failures: Sequence[TestResult] = ()
    exchanges: Sequence[Exchange] = ()


def record_exchanges(service: TestService, test: str) -> Exchanged:
    """Runs the unpatched test, unless it can have no exchanges or is known to hang. The result is kept by content."""
    project = service.project
    known = service.results.known().by_test().get(test, [])
    if not _may_have_any(project, test) or any(result.ends_the_run for result in known):
        return Exchanged()

    def record(folder: Path) -> None:
        packages = {qualified_name(file).rpartition(".")[0] for file in project.sources}
        probe = Probe(_AGENT, {"packages": " ".join(sorted(packages))}, folder, from_the_start=False)
        report = service.run([test], ORIGINAL, Conditions(Limits(_SECONDS)), probe).report
        (folder / "report.json").write_text(report.model_dump_json(), encoding="utf-8")

    folder = cached(project.scratch / "exchanges" / digest(PROBES.jar().parent.name, project.fingerprint, test), record)
    lines = (line for file in folder.glob("output/exchanges.jsonl") for line in file.read_bytes().splitlines())
    report = TestReport.model_validate_json((folder / "report.json").read_bytes())
    return Exchanged(report.failures, list(map(Exchange.model_validate_json, lines)))


def _may_have_any(project: Project, test: str) -> bool:
    modules = (module for module, _ in tests_by_module(project.layout, [test], {}))
    found = [find_frameworks(module.tests.class_path) for module in modules]
    return any(one.has_contexts or one.has_driver for one in found)
