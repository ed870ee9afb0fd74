"""What a patch did to a method's run, put down while the traces are at hand, so that a report needs no project."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isfinite

from pracrepair.errors import BadReference, EditRejected
from pracrepair.instrumentation.tracing import trace_text
from pracrepair.instrumentation.tracing.alignment import align, pair_invocations, pair_sites
from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace, same_method
from pracrepair.source.patching import changed_methods
from pracrepair.source.syntax import Method
from pracrepair.testing.tracer import Tracer
from pracrepair.values.records import Changes, Record

_METHODS = 3
_ROWS = 60
_ROWS_BEFORE_THE_FIRST_DIFFERENCE = 8
_POINTS = 80


class SourceLine(Record):
    number: int
    text: str
    runs: int
    values: tuple[str, ...]
    """What the line's first executions decided or wrote."""


class Cell(Record):
    statement: str
    effect: str


class Row(Record):
    before: Cell | None
    after: Cell | None

    @property
    def differs(self) -> bool:
        return not self.before or not self.after or self.before.effect != self.after.effect


class Series(Record):
    variable: str
    before: tuple[float, ...]
    after: tuple[float, ...]


class Exhibit(Record):
    method: str
    lines: tuple[SourceLine, ...]
    invocation: int = 0
    """The first invocation that the patch alters, to which the rows and the series belong."""
    rows: tuple[Row, ...] = ()
    rows_in_all: int = 0
    series: Series | None = None


class Exhibits(Record):
    test: str
    methods: tuple[Exhibit, ...] = ()


def exhibits(tracer: Tracer, test: str, changes: Changes) -> Exhibits:
    sources = tracer.sources()
    methods = changed_methods(sources, changes)
    try:
        old, new = (tracer.trace([test], methods, version).get(test) if methods else None for version in ({}, changes))
    except (BadReference, EditRejected):
        old = new = None
    if not old or not new:
        return Exhibits(test=test)
    return Exhibits(test=test, methods=tuple(_exhibit(m, sources[m.path].lines, old, new) for m in methods[:_METHODS]))


def _exhibit(method: Method, text: Sequence[str], old: Trace, new: Trace) -> Exhibit:
    lines = tuple(
        _source_line(n, text[n - 1], old.at(method.path, n)) for n in range(method.first_line, method.last_line + 1)
    )
    origins = pair_sites(_sites(old, method), _sites(new, method))
    for one, other in pair_invocations(old.of(method), new.of(method)):
        if not one or not other:
            continue
        rows = [Row(before=_cell(a), after=_cell(b)) for a, b in align(one.steps, other.steps, origins)]
        if (first := next((n for n, row in enumerate(rows) if row.differs), None)) is not None:
            start = max(first - _ROWS_BEFORE_THE_FIRST_DIFFERENCE, 0) if len(rows) > _ROWS else 0
            return Exhibit(
                method=str(method),
                lines=lines,
                invocation=one.number,
                rows=tuple(rows[start : start + _ROWS]),
                rows_in_all=len(rows),
                series=_series(one, other),
            )
    return Exhibit(method=str(method), lines=lines)


def _sites(trace: Trace, method: Method) -> list[Site]:
    return [site for traced, sites in trace.sites.items() if same_method(traced, method) for site in sites]


def _effect(step: Step) -> str:
    thrown = f"throws {step.thrown.show(80)}" if step.thrown else ""
    written = trace_text.listing(trace_text.changes(step.before, step.after), 3, 40)
    returned = step.invocation.returned
    result = f"returns {returned.show(60)}" if returned and step.site.text.startswith("return") else ""
    return " ".join(filter(None, (trace_text.decision(step), written, thrown, result)))


def _cell(step: Step | None) -> Cell | None:
    return Cell(statement=trace_text.statement(step.site), effect=_effect(step)) if step else None


def _source_line(number: int, text: str, steps: list[Step]) -> SourceLine:
    runs = max(Counter(step.site for step in steps).values(), default=0)
    return SourceLine(number=number, text=text, runs=runs, values=tuple(filter(None, map(_effect, steps[:8]))))


def _series(old: Invocation, new: Invocation) -> Series | None:
    """Returns the values of the most often written number that the patch alters."""
    before, after = list(_numbers(old)), list(_numbers(new))
    for name, _ in Counter(name for name, _ in before + after).most_common():
        one, other = (tuple(value for written, value in run if written == name)[:_POINTS] for run in (before, after))
        if one != other and len(one) + len(other) > 2:
            return Series(variable=name, before=one, after=other)
    return None


def _numbers(invocation: Invocation) -> Iterator[tuple[str, float]]:
    for step in invocation.steps:
        for name, value in trace_text.changes(step.before, step.after):
            if isinstance(value.scalar, int | float) and not isinstance(value.scalar, bool) and isfinite(value.scalar):
                yield name, value.scalar
