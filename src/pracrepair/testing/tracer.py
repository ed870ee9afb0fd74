"""Running tests with the tracing agent. What a run wrote is kept by content."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pracrepair.errors import BadReference, EditRejected, EnvironmentFault
from pracrepair.instrumentation.agent import HELPERS, JAVA_SOURCES, VALUES
from pracrepair.instrumentation.tracing.trace_plan import Plan
from pracrepair.instrumentation.tracing.trace_reader import AgentLog, Recording, TraceReader, recordings_in
from pracrepair.instrumentation.tracing.trace_table import Trace, same_method
from pracrepair.instrumentation.tracing.values import DEPTH
from pracrepair.project.project import Project
from pracrepair.source.masking import SECRET_NAMES, holds_secret_word, letters
from pracrepair.source.sources import SourceFile, Sources, qualified_name
from pracrepair.source.syntax import Method
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import cached, digest
from pracrepair.testing.jvm.compilation import Compilation
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Conditions, Probe, Route, Version
from pracrepair.testing.service import TestService
from pracrepair.toolchain.agent import ASM, BOOT, Agent
from pracrepair.toolchain.java_tool import CLASS_VERSION, JSON_WRITER, JavaTool
from pracrepair.values.records import Changes, Record, TestReport, TestResult

log = logging.getLogger(__name__)

TRACE_RUNTIME = JavaTool(
    "trace-runtime", JAVA_SOURCES / "trace-runtime", provided=(BOOT,), shared=(JSON_WRITER, VALUES)
)
TRACE_AGENT = JavaTool(
    "trace-agent", JAVA_SOURCES / "trace-agent", ASM, provided=(TRACE_RUNTIME, BOOT), shared=(CLASS_VERSION,)
)
_AGENT = Agent(TRACE_RUNTIME, TRACE_AGENT, "pracrepair.tracing.TraceAgent", HELPERS)

_LEVELS = {
    "VALUES": "",
    "STATEMENTS": "its statements are recorded without values",
    "CALLS": "only its calls and results are recorded",
    "NOTHING": "it is not traced",
}
_LINKAGE_ERRORS = re.compile(r"java\.lang\.(VerifyError|ClassFormatError)")
_TIMEOUT = 60
_CALL_EVENTS = 60_000


class _Stored(Record):
    report: TestReport
    level: str
    ranges: bool
    """Whether javac wrote its range tables."""


@dataclass(frozen=True)
class _Request:
    tests: Sequence[str]
    plan: Plan
    changes: Changes
    timeout: float
    settings: dict[str, str]


@dataclass(frozen=True)
class Tracer:
    service: TestService
    masked: Sequence[str] = SECRET_NAMES
    hidden: Callable[[str], bool] = field(default=lambda _: False)
    """Files to hide beside the project's hidden ones. None of them is traced.

    The objects of their classes show only their type."""

    @property
    def project(self) -> Project:
        return self.service.project

    def trace(
        self,
        tests: Sequence[str],
        methods: Sequence[Method],
        changes: Changes | None = None,
        *,
        timeout: float = _TIMEOUT,
        events: int = 10_000,
        case: str = "",
        withheld: Collection[str] | None = None,
    ) -> dict[str, Trace]:
        """Trace the methods, which may be of either version, in one JVM. A test that did not run is absent.

        Each test keeps its first `events` and its last thousand. Of a parameterized test we keep
        `case`, or else the first case that fails. `withheld` is for changes that evaluate an expression: it can read
        no credential, nothing outside the project, and no file with one of these names.
        """
        sources = self.sources(changes)
        found = filter(None, (counterpart(sources, method) for method in methods))
        chosen = sorted(set(found), key=lambda method: (method.path, method.start))
        plan = Plan((sources[method.path], method) for method in chosen)
        settings = {"events": str(events), "depth": str(DEPTH), "called": "", "case": case}
        if withheld is not None:
            modules = self.project.layout.modules
            readable = [self.project.root, self.project.scratch, *(p for m in modules for p in m.tests.class_path)]
            settings["readable"] = "\n".join(dict.fromkeys(map(str, readable)))
            settings["withheld"] = "\n".join(sorted(withheld))
            settings["own.temporary"] = str(bool(self.project.protection))
        return self._traces(_Request(tests, plan, changes or {}, timeout, settings), sources)

    def trace_calls(self, test: str, changes: Changes | None = None) -> dict[str, Trace]:
        """The invocations of all of the project's methods, with arguments and results but no steps."""
        sources = self.sources(changes)
        settings = {"events": str(_CALL_EVENTS), "depth": "2", "case": ""}
        settings["called"] = " ".join(name.replace(".", "/") for file in sources for name in _top_level_classes(file))
        traces = self._traces(_Request([test], Plan([]), changes or {}, _TIMEOUT, settings), sources)
        for trace in traces.values():
            # Here the agent cannot know whose a lambda is, and so could not number it with its method.
            counts: Counter[Method] = Counter()
            for invocation in trace.before_gap(trace.invocations):
                counts[invocation.method] += not invocation.is_lambda
                invocation.number = max(1, counts[invocation.method])
        return traces

    def sources(self, changes: Changes | None = None) -> Sources:
        """The files of one version that may be traced."""
        files = dict(self.project.sources.files)
        for path, data in (changes or {}).items():
            if path in files:
                files[path] = files[path].with_data(data)
            elif module := self.project.layout.module_of(path):
                is_main = self.project.layout.is_production_code(path)
                files[path] = SourceFile(path, data, module.encoding, "main" if is_main else "test")
        return Sources(files.values()).hiding(self.hidden).visible

    @property
    def hidden_files(self) -> list[SourceFile]:
        return [file for file in self.project.sources.hiding(self.hidden) if file.hidden]

    @property
    def masking(self) -> dict[str, str]:
        """The settings that tell an agent what no value may show."""
        return {
            "masked": " ".join(filter(None, map(letters, self.masked))),
            "opaque": " ".join(name for file in self.hidden_files for name in _top_level_classes(file)),
        }

    def is_masked(self, name: str) -> bool:
        return holds_secret_word(name, self.masked)

    def _traces(self, request: _Request, sources: Sources) -> dict[str, Trace]:
        settings = request.settings | {"plan": request.plan.text} | self.masking
        changed = (part for item in sorted(request.changes.items()) for part in item)
        tools = (tool.jar().parent.name for tool in (TRACE_RUNTIME, TRACE_AGENT))
        conditions = repr(self.service.results.imposed), str(request.timeout)
        key = digest(*tools, *settings.values(), *conditions, " ".join(request.tests), *changed)
        folder = cached(self.project.scratch / "traces" / key, lambda partial: self._run(request, settings, partial))
        stored = _Stored.model_validate_json((folder / "run.json").read_bytes())
        reading = _Reading(folder / "output", request, stored, sources)
        traces = {test: trace for test in request.tests if (trace := reading.trace(test))}
        for trace in traces.values() if not request.changes else ():
            self._compare_with_baseline(trace)
        return traces

    def _run(self, request: _Request, settings: dict[str, str], folder: Path) -> None:
        unlinkable = _linkage_failures(self.service.results.known())
        names = sorted({str(scope.method) for scope in request.plan.scopes})
        log.debug("Tracing %s in %d test(s)", ", ".join(names[:3]) or "the calls", len(request.tests))
        compilation, ranges = self._compile(request)
        version, conditions = Version(compilation, protected=bool(request.changes)), Conditions(Limits(request.timeout))
        route = Route.NEW_JVM if "withheld" in settings else None  # That rewrites classes of the JDK for good.
        for level in _LEVELS:
            probe = Probe(_AGENT, settings | {"level": level}, folder, from_the_start=not settings["called"])
            report = self.service.run(request.tests, version, conditions, probe, route=route).report
            # Our own invalid bytecode must never be taken for the bug.
            if _linkage_failures(report) <= unlinkable:
                break
        if report.results and not AgentLog.read(probe.output).loaded:
            said = report.results[0].message[:1000]
            raise EnvironmentFault(
                f"The tracing agent did not load in the test JVM. Check the JVM arguments of the build.\n{said}".strip()
            )
        stored = _Stored(report=report, level=level, ranges=ranges)
        (folder / "run.json").write_text(stored.model_dump_json(), encoding="utf-8")

    def _compile(self, request: _Request) -> tuple[Compilation | None, bool]:
        traced = sorted({scope.method.path for scope in request.plan.scopes} - set(request.changes))
        if woven := next(filter(self.service.project.is_woven, request.changes), None):
            raise BadReference(f"The build weaves code into {woven}, so it can be traced only without the patch.")
        if not traced and not request.changes:
            return None, True
        # With -Xjcov javac crashes on some switches over patterns.
        for flags in (["-Xjcov"], []):
            compilation = self.service.compile(request.changes, also=traced, flags=flags)
            if compilation.ok:
                return compilation, bool(flags)
        if request.changes:
            raise EditRejected(f"The changed code does not compile.\n{compilation.diagnostics}")
        raise BadReference(
            f"{', '.join(traced)} cannot be traced, since it compiles only in the project's own build. "
            f"Trace a caller in another file.\n{compilation.diagnostics}"
        )

    def _compare_with_baseline(self, trace: Trace) -> None:
        usual = [result for result in self.service.results.known().results if result.id == trace.result.id]
        if usual and any(result.broken for result in usual) != trace.result.broken:
            now, otherwise = ("failed", "passes") if trace.result.broken else ("passed", "fails")
            trace.notes.append(f"The test {now} while traced alone, but {otherwise} in the build.")


class _Reading:
    """A reader of the traces that one run wrote."""

    def __init__(self, folder: Path, request: _Request, stored: _Stored, sources: Sources) -> None:
        self._request = request
        self._stored = stored
        self._sources = sources
        self._log = AgentLog.read(folder)
        self._recordings = list(recordings_in(folder))
        self._files: dict[str, SourceFile] = {}

    def trace(self, test: str) -> Trace | None:
        result = self._result(test)
        if not result:
            return None
        own = [recording for recording in self._recordings if recording.test == result.id]
        own = [recording for recording in own if recording.case == result.case] or own
        trace = self._read(test, result, own[-1] if own and result.broken else own[0] if own else None)
        around = (r for r in reversed(self._recordings) if r.test in ("", TestId.parse(result.id).owner))
        for recording in around if not trace.invocations else ():
            if (setup := self._read(test, result, recording)).invocations:
                setup.notes.append("These calls were made around the test, in its class's setup or teardown.")
                return setup
        return trace

    def _result(self, test: str) -> TestResult | None:
        owner, name = TestId.parse(test)
        results = [result for result in self._stored.report.results if result.id == test]
        results = results or [
            result
            for result in self._stored.report.results
            if result.id == owner or (not name and result.id.startswith((f"{owner}#", f"{owner}$")))
        ]
        wanted = self._request.settings["case"]
        return min(results, key=lambda r: (not wanted or r.case != wanted, not r.broken), default=None)

    def _read(self, test: str, result: TestResult, recording: Recording | None) -> Trace:
        plan = self._request.plan
        trace = Trace(test, result, notes=self._notes())
        for scope in plan.scopes:
            trace.sites.setdefault(scope.method, []).extend(scope.sites)
        if recording:
            reader = TraceReader(trace, plan, self._log, self._find_method)
            reader.read(recording)
            if recording.test and not reader.finished and result.status in ("passed", "failed", "error"):
                trace.notes.append("The trace breaks off early: the disk may be full.")
        return trace

    def _notes(self) -> list[str]:
        notes = [f"{name} could not be instrumented: {why}." for name, why in self._log.failures.items()]
        for number, level in self._log.levels.items():
            if level != "VALUES":
                why = "takes no probes that the JVM accepts" if level == self._stored.level else "is too large"
                notes.append(f"{self._request.plan.scopes[number].method} {why}, so {_LEVELS[level]}.")
        if not self._stored.ranges:
            notes.append("javac gave no statement ranges for this code, so a line shows only its first statement.")
        return list(dict.fromkeys(notes))

    def _find_method(self, owner: str, name: str, line: int) -> Method | None:
        if not self._files:
            self._files = {name: file for file in self._sources for name in _top_level_classes(file)}
        file = self._files.get(owner.partition("$")[0])
        methods = [m for m in reversed(file.outline.methods) if m.first_line <= line <= m.last_line] if file else []
        if name == "<init>":  # An anonymous class's constructor lies inside another method.
            return next((m for m in methods if "constructor" in m.node.type and m.owner == owner), None)
        return next((m for m in methods if m.name == name or name.startswith("lambda$")), None)


def counterpart(sources: Sources, method: Method) -> Method | None:
    """The method in another version of its file, even if its parameters changed."""
    methods = sources[method.path].outline.methods if method.path in sources.files else []
    named = [other for other in methods if (other.owner, other.name) == (method.owner, method.name)]
    return next((other for other in named if same_method(other, method)), named[0] if len(named) == 1 else None)


def _linkage_failures(report: TestReport) -> set[str]:
    return {result.id for result in report.failures if _LINKAGE_ERRORS.search(result.exception + result.stack)}


def _top_level_classes(file: SourceFile) -> list[str]:
    """Finds a file's top-level classes by a search of its text, which is much quicker than parsing every file."""
    package, dot, own = qualified_name(file).rpartition(".")
    names = re.findall(r"^(?:\w+ +)*(?:class|interface|enum|record) +(\w+)", file.text, re.MULTILINE)
    return [package + dot + name for name in dict.fromkeys([own, *names])]
