"""The three tools that read a trace."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from pracrepair.errors import BadReference
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.instrumentation.tracing.trace_table import Invocation
from pracrepair.instrumentation.tracing.values import Value, look_up
from pracrepair.testing.coverage.failing_runs import failing_runs
from pracrepair.tools.definition import MethodName, Page, Tool
from pracrepair.tools.failing_path import telling_calls
from pracrepair.tools.paging import paged
from pracrepair.tools.runs import Number, Occurrence, Runs, TestName, Version, View
from pracrepair.tools.trace_rows import ROW_WIDTH, history_rows, path_rows, step_row

_ROWS_FOR_ALL = 50
"""The number of rows up to which the paths of all invocations are shown at once."""
_LISTED_INVOCATIONS = 8
_LAMBDAS = 4

Variable = Annotated[str, Field(description="A local or field, or a part of one: node.next.size, buf[3], list.size()")]


@Tool
def get_execution_path(
    runs: Runs,
    method: MethodName,
    invocation: Number = None,
    test: TestName = None,
    version: Version = "original",
    page: Page = 1,
) -> str:
    """The statements that a method ran in a test, with branch outcomes, changed values and its result.
    Works for any method of the project."""
    view = runs.view(method, test, version)
    chosen = view.chosen(invocation)
    rows = [row for one in chosen[:_ROWS_FOR_ALL] for row in _invocation_rows(view, one)]
    if len(chosen) < 2 or len(rows) <= _ROWS_FOR_ALL:
        return paged(view.heading(), rows, page)
    own = [one for one in chosen if not one.is_lambda] or chosen
    shown = _most_telling(runs, view, own)
    others = [f"{_introduction(view, one)}; {text.result_of(one, 60)}" for one in own if one is not shown]
    if len(others) > _LISTED_INVOCATIONS:
        half = _LISTED_INVOCATIONS // 2
        others[half:-half] = [f"[{len(others) - 2 * half} more; get_runtime_values lists a variable over all]"]
    lambdas = [one for one in chosen if one.is_lambda and one.number == shown.number and one is not shown]
    rows = _invocation_rows(view, shown)
    rows += [f"[{text.count(len(lambdas) - _LAMBDAS, 'earlier run')} of its lambdas]"] if lambdas[_LAMBDAS:] else []
    rows += [row for one in lambdas[-_LAMBDAS:] for row in _invocation_rows(view, one)]
    which = "the last" if shown is own[-1] else "the one nearest the failure"
    heading = view.heading(f"; {which} in full, any other with invocation=N" if others else "")
    return paged(heading, [*others, *rows], page)


def _most_telling(runs: Runs, view: View, invocations: Sequence[Invocation]) -> Invocation:
    """Returns the invocation that the failure depends on most directly, or else the last."""
    service, method = runs.tracer.service, view.method
    failures = [failure for failure in service.results.known().failures if failure.id == view.trace.test]
    if len(invocations) > 1 and failures and view.version == "original" and view.trace.test in runs.targets:
        calls = failing_runs(service, failures[:1])[view.trace.test].calls
        inside = (c for c in calls if c.place.path == method.path and method.line <= c.place.line <= method.last_line)
        own = [c for c in inside if not c.is_lambda and c.total == view.total and c.distance is not None]
        for call in telling_calls(own, {})[:1]:
            return next((one for one in invocations if one.number == call.number), invocations[-1])
    return invocations[-1]


def _introduction(view: View, invocation: Invocation) -> str:
    words = [f"{'A lambda in invocation' if invocation.is_lambda else 'Invocation'} {invocation.number}"]
    if invocation.thread != view.invocations[0].thread or invocation.thread != "main":
        words.append(f"on thread {text.shorten(invocation.thread, 40)}")
    if caller := view.caller_of(invocation):
        words.append(f"from {caller}")
    return ": ".join(filter(None, (" ".join(words), text.arguments(invocation))))


def _invocation_rows(view: View, invocation: Invocation) -> list[str]:
    return [_introduction(view, invocation), *path_rows(invocation.steps), text.result_of(invocation)]


@Tool
def get_runtime_values(
    runs: Runs,
    method: MethodName,
    variable: Variable,
    line: Annotated[Number, Field(description="Only the value after each execution of this line")] = None,
    invocation: Number = None,
    test: TestName = None,
    version: Version = "original",
    page: Page = 1,
) -> str:
    """The values that one variable takes in a method, in order. The variable `return` gives the results."""
    view = runs.view(method, test, version, line)
    sites = view.sites_at(line) if line else None
    if line:
        view.steps_at(line, invocation)
    histories = [(one.number, list(_history(one, variable, sites))) for one in view.chosen(invocation)]
    if histories and not any(history for _, history in histories):
        raise _unknown_variable(view, variable, line)
    rows = history_rows(variable, histories)
    return paged(view.heading(f"; {variable}{f' after line {line}' if line else ''}"), rows, page)


def _history(invocation: Invocation, variable: str, sites: Sequence[Site] | None) -> Iterator[tuple[str, Value | None]]:
    if variable == "return":
        if result := invocation.returned or invocation.thrown:
            yield "" if invocation.returned else "thrown", result
        return
    last = look_up(invocation.arguments, variable)
    if last and not sites:
        yield "at entry", last
    for step in invocation.steps:
        if step.follows_gap:
            yield "", None
        value = look_up(step.after, variable)
        if sites and step.site in sites and (value := value or look_up(step.before, variable)):
            yield "", value
        elif not sites and value and (value != last or variable in step.site.writes):
            yield f"line {step.site.line}", value
        last = value


def _unknown_variable(view: View, variable: str, line: int | None) -> BadReference:
    steps = view.steps_at(line, None) if line else [step for one in view.invocations for step in one.steps]
    states = [state for step in steps for state in (step.before, step.after)]
    holder = variable.rpartition(".")[0] or "this"
    inner = next((value for state in states if (value := look_up(state, holder))), None)
    names = [] if "." in variable and inner else [name for state in states for name in state]
    names += (
        [f"{holder}.{label}".removeprefix("this.") for label, _ in inner.parts] if inner and inner.size is None else []
    )
    choices = text.some(list(dict.fromkeys(names)), 30) or "none"
    return BadReference(
        f"No value of {variable} was recorded{f' at line {line}' if line else ''}. Choose from {choices}."
    )


@Tool
def get_state_at_statement(
    runs: Runs,
    method: MethodName,
    line: int,
    occurrence: Occurrence = None,
    invocation: Number = None,
    test: TestName = None,
    version: Version = "original",
    page: Page = 1,
) -> str:
    """Every variable and field in scope just before one execution of a statement, and what it then did."""
    view = runs.view(method, test, version, line)
    step, which = view.step_at(line, invocation, occurrence)
    values = [(name, value) for name, value in step.before.items() if name != "this"]
    if holder := step.before.get("this"):
        values += [(f"this.{name}", value) for name, value in holder.parts]
    rows = [f"{name} = {value.show(ROW_WIDTH)}" for name, value in values] or ["no variables"]
    return paged(f"{view.heading()}\n{step_row(step)}\nBefore it ({which}):", rows, page)


TRACE_TOOLS: tuple[Tool[Runs], ...] = (get_execution_path, get_runtime_values, get_state_at_statement)
