"""What a person with a debugger does besides reading a trace: step in, evaluate, look back, compare, and try."""

import re
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from pracrepair.errors import BadReference, EditRejected
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.trace_table import Step, Trace
from pracrepair.instrumentation.tracing.values import Value, look_up
from pracrepair.source.frames import FrameFiles, read_frame
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method
from pracrepair.tools import experiments
from pracrepair.tools.call_tree import CallTree, callers_of
from pracrepair.tools.definition import MethodName, Page, Tool
from pracrepair.tools.field_writes import get_last_writes
from pracrepair.tools.paging import paged
from pracrepair.tools.passing_run import nearness, parting_rows, similar_tests
from pracrepair.tools.runs import Number, Occurrence, Runs, TestName, Version, View, ran
from pracrepair.tools.trace_rows import history_rows
from pracrepair.tools.value_origin import methods_around, origin_rows

_FORCED_SECONDS = 20
_ORIGIN_EVENTS = 50_000
_COMPARED_INVOCATIONS = 30


@Tool
def get_call_tree(
    runs: Runs,
    method: Annotated[str | None, Field(description="Start at this Class#method; default: the whole test")] = None,
    invocation: Number = None,
    depth: Annotated[int, Field(ge=1, le=12)] = 3,
    test: TestName = None,
    version: Version = "original",
    page: Page = 1,
) -> str:
    """The project's methods that a test calls, nested, with arguments and results.
    #N is the invocation, with which get_execution_path steps in."""
    sources = runs.tracer.sources(runs.changes(version))
    chosen = sources.method(method) if method else None
    trace = runs.calls(test, version)
    tree = CallTree(trace)
    if not chosen:
        heading = [f"Calls of {text.run_name(trace)}, which {text.ending(trace.result)}", *text.remarks(trace)]
        return paged("\n".join(heading), tree.rows(tree.children[None], depth), page)
    view = View(trace, chosen, version, sources)
    roots = [one for one in view.chosen(invocation) if not one.is_lambda][-1:]
    callers = [text.method_name(caller.method) for root in roots for caller in callers_of(root)]
    way = [f"Called from {text.some(callers, 6).replace(', ', ' < ')}"] if callers else []
    which = "; the last" if view.total > 1 and not invocation else ""
    cut = trace.gap and not any(root.ended and root.ended < trace.gap for root in roots)
    advice = ["[Calls may be missing here. get_execution_path traces this method alone.]"] if cut else []
    return paged(view.heading(which), [*way, *tree.rows(roots, depth), *advice], page)


@Tool
def evaluate_expression(
    runs: Runs,
    method: MethodName,
    line: int,
    expression: Annotated[str, Field(description="Java, with the variables and methods in scope", max_length=2000)],
    invocation: Number = None,
    test: TestName = None,
    version: Version = "original",
    page: Page = 1,
) -> str:
    """The value of a Java expression just before each execution of a line, from a separate run."""
    experiments.check_expression(runs.tracer, expression)
    view = runs.view(method, test, version, line)
    experiments.check_variables(runs.tracer, expression, view.steps_at(line, invocation))
    site = min(view.sites_at(line), key=lambda site: site.kind != "loop")
    edited = experiments.with_evaluation(view.sources[site.path], site, expression)
    refusal, withheld = f"{expression} does not compile at line {line}", experiments.withheld_files(runs.tracer)
    tried = replace(view, trace=_experiment(runs, view, edited, refusal, withheld=withheld))
    histories = [
        (one.number, [_evaluated(step) for step in one.steps if step.site.text == experiments.SEEN])
        for one in tried.chosen(invocation)
    ]
    rows = list(history_rows(expression, histories)) or ["It was never evaluated."]
    if (tried.trace.result.status, tried.trace.result.exception) != (
        view.trace.result.status,
        view.trace.result.exception,
    ):
        rows.append(f"[The expression has side effects: with it the test {text.ending(tried.trace.result)}.]")
    where = "at the start of the body of" if site.kind in ("loop", "catch") else "before"
    return paged(view.heading(f"; {expression} {where} line {line}"), rows, page)


def _evaluated(step: Step) -> tuple[str, Value | None]:
    thrown = step.before.get(experiments.THROWN)
    return ("thrown", thrown) if thrown and not thrown.is_null else ("", step.before.get(experiments.VALUE))


def _experiment(
    runs: Runs, view: View, edited: bytes, refusal: str, timeout: float = 60, withheld: set[str] | None = None
) -> Trace:
    changes = {**runs.changes(view.version), view.method.path: edited}
    test = view.trace.test
    try:
        return ran(
            runs.tracer.trace([test], [view.method], changes, timeout=timeout, case=view.trace.case, withheld=withheld),
            test,
        )
    except EditRejected as error:
        # javac's lines and excerpts are those of a file that the model never saw.
        reasons = re.findall(r"error: (.*)(?:\n\s*symbol: (.*))?", str(error))
        said = "; ".join(dict.fromkeys(" ".join(", ".join(filter(None, reason)).split()) for reason in reasons))
        raise BadReference(f"{refusal}: {said}.") from error


@Tool
def force_branch(
    runs: Runs,
    method: MethodName,
    line: int,
    occurrence: Occurrence = None,
    invocation: Number = None,
    always: Annotated[bool, Field(description="At every execution, instead of one")] = False,
    test: TestName = None,
    version: Version = "original",
) -> str:
    """Run the test again with the condition of an if or a loop going the other way, and say whether it then passes."""
    view = runs.view(method, test, version, line)
    site = next((site for site in view.sites_at(line) if site.condition), None)
    if not site or not site.condition:
        lines = text.some([str(other.line) for other in view.trace.sites[view.method] if other.condition], 30)
        raise BadReference(f"Line {line} has no if or loop condition. The lines that have one: {lines or 'none'}.")
    step, which = view.step_at(line, invocation, occurrence, only=site)
    execution = [other for other in view.trace.steps if other.site is site].index(step) + 1
    edited = experiments.with_branch_forced(view.sources[site.path], site.condition, None if always else execution)
    tried = _experiment(runs, view, edited, f"The condition at line {line} cannot be forced", _FORCED_SECONDS)
    outcomes = [other.outcome for other in tried.steps if other.site.rank == site.rank]
    if not always and (step.outcome is None or outcomes[execution - 1 : execution] != [not step.outcome]):
        raise BadReference(f"That execution of line {line} cannot be singled out. Try another, or always=true.")
    forced = "negated at every execution" if always else f"forced to {text.truth(not step.outcome)} ({which})"
    before, after = text.ending(view.trace.result), text.ending(tried.result)
    verdict = f"still {after}" if before == after else f"{after}; otherwise it {before}"
    return f"{text.statement(site)} {forced}: {text.run_name(tried)} {verdict}"


@Tool
def get_value_origin(
    runs: Runs,
    method: Annotated[str | None, Field(description="Class#method; default: where the test fails")] = None,
    line: Number = None,
    variable: Annotated[str | None, Field(description="Default: all that the statement uses")] = None,
    occurrence: Occurrence = None,
    invocation: Number = None,
    test: TestName = None,
    version: Version = "original",
) -> str:
    """Where a value at a statement came from: the chain of writes, arguments, results and branches before it."""
    changes = runs.changes(version)
    sources = runs.tracer.sources(changes)
    if bool(method) != bool(line):
        raise BadReference("Give both method and line, or neither to start where the test fails.")
    calls = runs.calls(test, version)
    chosen, line = (sources.method(method, line), line) if method and line else _failure_place(sources, calls)
    traces = runs.tracer.trace([calls.test], methods_around(calls, chosen), changes, events=_ORIGIN_EVENTS)
    view = View(ran(traces, calls.test), chosen, version, sources)
    step, which = view.step_at(line, invocation, occurrence)
    if variable and not look_up(step.before, variable):
        names = text.some([*step.before, *(name for name, _ in step.before.get("this", Value("null")).parts)], 30)
        raise BadReference(f"{variable} has no value before line {line}. Choose from {names or 'none'}.")
    rows = origin_rows(view.trace, step, variable) or ["It uses no recorded value."]
    return "\n".join([view.heading(), f"{text.statement(step.site)} ({which})", *rows])


def _failure_place(sources: Sources, trace: Trace) -> tuple[Method, int]:
    files = FrameFiles(sources)
    for frame in filter(None, map(read_frame, trace.result.stack.splitlines())):
        if frame.line and (path := files.path_of(frame)) and (method := sources[path].outline.method_at(frame.line)):
            return method, frame.line
    raise BadReference(f"The test {text.ending(trace.result)}, at no line of the project. Give method and line.")


@Tool
def compare_with_passing_run(runs: Runs, method: MethodName, invocation: Number = None, test: TestName = None) -> str:
    """The most similar invocation of a method in a passing test, and where the failing one parts from it."""
    view = runs.view(method, test, "original")
    failing = [one for one in view.chosen(invocation) if not one.is_lambda][-_COMPARED_INVOCATIONS:]
    if not failing:
        return view.heading()
    tests = similar_tests(runs.coverage(), view.trace.test, view.method) if runs.coverage else []
    traces = runs.tracer.trace(tests, [view.method], events=2000).values() if tests else ()
    passing = {
        one: trace
        for trace in traces
        for one in trace.invocations[:_COMPARED_INVOCATIONS]
        if not trace.result.broken and not one.is_lambda
    }
    if not passing:
        return f"{view.heading()}\nNo passing test is known to call it."
    pairs = [(one, max(passing, key=partial(nearness, one))) for one in reversed(failing)]
    # Of several failing invocations, the one least like any passing one is the likeliest to be wrong.
    mine, theirs = min(pairs, key=lambda pair: nearness(*pair)[::2])
    rows = [
        f"Failing: invocation {mine.number}, {text.call(mine, 60)} {text.result_of(mine, 80)}",
        f"Nearest of {text.count(len(tests), 'passing test')}: {text.run_name(passing[theirs])}, "
        f"invocation {theirs.number}, {text.call(theirs, 60)} {text.result_of(theirs, 80)}",
    ]
    return "\n".join([view.heading(), *rows, *parting_rows(mine, theirs)])


DEBUGGER_TOOLS: tuple[Tool[Runs], ...] = (
    get_call_tree,
    evaluate_expression,
    get_value_origin,
    get_last_writes,
    compare_with_passing_run,
    force_branch,
)
