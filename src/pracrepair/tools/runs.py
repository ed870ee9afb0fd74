"""The runs that the dynamic tools look into, and how a tool's arguments select one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from pracrepair.errors import BadReference, UsageError
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.failing import tests_named
from pracrepair.testing.tracer import Tracer
from pracrepair.values.records import Changes
from pracrepair.verdict.validation.further_tests import FurtherTestClass

Version = Literal["original", "patched"]
TestName = Annotated[str | None, Field(description="Default: the first failing test")]
Number = Annotated[int | None, Field(ge=1)]
Occurrence = Annotated[int | None, Field(ge=1, description="Which execution of the line; default: the last")]


@dataclass
class Runs:
    tracer: Tracer
    targets: Sequence[str]
    patched: Changes | None = None
    """The latest patch that compiled."""
    coverage: Callable[[], Coverage] | None = None
    """The source of coverage, which is called only when a passing test has to be found."""
    hidden: Callable[[str], bool] = field(default=lambda _: False)
    """Files that the user keeps from the model: they are neither traced nor shown."""
    further: FurtherTestClass | None = None
    """Tests that the project does not have, and that can be traced like its own."""

    def __post_init__(self) -> None:
        already, also = self.tracer.hidden, self.hidden
        self.tracer = replace(self.tracer, hidden=lambda path: already(path) or also(path))

    def changes(self, version: Version) -> Changes:
        if version == "patched" and not self.patched:
            raise BadReference("There is no patched version yet. Use version=original.")
        own = self.patched if self.patched and version == "patched" else {}
        return {**own, **self.further.as_changes} if self.further else own

    def test(self, name: str | None) -> str:
        """Finds the one test that a name means. Of several that fit the name, a target is preferred."""
        if not name and self.targets:
            return self.targets[0]
        if not name:
            raise BadReference("No test fails. Name the test to look into, as Class#method.")
        if name in self.targets:
            return name
        if self.further and (further := self.further.test_named(name)):
            return further
        try:
            matches = tests_named(self.tracer.service, name)
        except UsageError as error:
            failing = text.some([text.short_name(target) for target in self.targets], 8) or "none"
            raise BadReference(f"{error} Failing: {failing}.") from None
        matches = [test for test in matches if test in self.targets] or matches
        if len(matches) > 1:
            raise BadReference(f"{name} is several tests. Choose from {text.some(matches, 8)}.")
        return matches[0]

    def calls(self, test: str | None, version: Version) -> Trace:
        name = self.test(test)
        return ran(self.tracer.trace_calls(name, self.changes(version)), name)

    def view(self, method: str, test: str | None, version: Version, line: int | None = None) -> "View":
        changes = self.changes(version)
        sources = self.tracer.sources(changes)
        chosen, name = sources.method(method, line), self.test(test)
        if not chosen.node.child_by_field_name("body") and chosen.name != "<clinit>":
            raise BadReference(f"{chosen} has no body. Name a method that implements it.")
        return View(ran(self.tracer.trace([name], [chosen], changes), name), chosen, version, sources)


def ran(traces: dict[str, Trace], test: str) -> Trace:
    if test not in traces:
        raise BadReference(f"{text.short_name(test)} did not run. Name another test.")
    return traces[test]


@dataclass(frozen=True)
class View:
    """One method in one run."""

    trace: Trace
    method: Method
    version: Version
    sources: Sources

    @cached_property
    def invocations(self) -> list[Invocation]:
        return self.trace.of(self.method)

    @property
    def total(self) -> int:
        """The number of invocations, including those that were dropped."""
        return max((invocation.number for invocation in self.invocations), default=0)

    def heading(self, more: str = "") -> str:
        subject = f"{self.method} in {text.run_name(self.trace)}{', patched' if self.version == 'patched' else ''}"
        calls = text.count(self.total, "invocation") if self.total else "never called"
        return "\n".join([f"{subject}: {calls}{more}", *text.remarks(self.trace)])

    def chosen(self, number: int | None) -> list[Invocation]:
        found = [invocation for invocation in self.invocations if number in (None, invocation.number)]
        if number and not found and self.total:
            kept = _ranges([invocation.number for invocation in self.invocations])
            raise BadReference(f"The trace has no invocation {number} of {self.method}. Choose from {kept}.")
        return found

    def sites_at(self, line: int) -> list[Site]:
        """Returns the sites that begin on the line, or else the innermost that spans it."""
        sites = self.trace.sites.get(self.method, [])
        around = sorted((site for site in sites if site.line < line <= site.last_line), key=lambda site: site.start)
        if found := [site for site in sites if site.line == line] or around[-1:]:
            return found
        lines = _ranges([site.line for site in sites]) or "none"
        raise BadReference(f"{self.method} has no statement at line {line}. Its statements begin at lines {lines}.")

    def steps_at(self, line: int, invocation: int | None, only: Site | None = None) -> list[Step]:
        """Returns the executions of a line, or raises BadReference if there are none."""
        sites = [only] if only else self.sites_at(line)
        steps = [step for chosen in self.chosen(invocation) for step in chosen.steps]
        if found := sorted((step for step in steps if step.site in sites), key=lambda step: step.order):
            return found
        if not self.total:
            raise BadReference(f"{text.run_name(self.trace)} never calls {self.method}. Name another method or test.")
        others = _ranges([step.invocation.number for step in self.trace.steps if step.site in sites])
        lines = _ranges([step.site.line for step in steps]) or "none"
        advice = f"It runs in invocation {others}" if others else f"The lines that run are {lines}"
        raise BadReference(f"Line {line} does not run{f' in invocation {invocation}' if invocation else ''}. {advice}.")

    def step_at(
        self, line: int, invocation: int | None, occurrence: int | None, only: Site | None = None
    ) -> tuple[Step, str]:
        """The step meant, and the words that say which it is."""
        steps = self.steps_at(line, invocation, only)
        if occurrence and occurrence > len(steps):
            raise BadReference(
                f"There is no occurrence {occurrence}: line {line} runs {text.count(len(steps), 'time')}."
            )
        step = steps[(occurrence or len(steps)) - 1]
        which = f"occurrence {occurrence or len(steps)} of {len(steps)}"
        return step, f"{which}{'' if invocation else ','} in invocation {step.invocation.number}"

    def caller_of(self, invocation: Invocation) -> str:
        """Returns the calling line, or nothing unless it lies in a file that may be shown."""
        owner, line = invocation.caller or ("", 0)
        name = owner.rpartition(".")[2].partition("$")[0]
        return f"{name}.java:{line}" if name in self._file_names else ""

    @cached_property
    def _file_names(self) -> set[str]:
        return {PurePosixPath(path).stem for path in self.sources.files}


def _ranges(numbers: Sequence[int]) -> str:
    spans: list[list[int]] = []
    for number in sorted(set(numbers)):
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    return text.some([str(low) if low == high else f"{low}-{high}" for low, high in spans], 30)
