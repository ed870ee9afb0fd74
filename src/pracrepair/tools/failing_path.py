"""The end of a failing run, as the first request shows it: the last calls, and the first suspect's last statements."""

import contextlib
from collections.abc import Sequence

from pracrepair.errors import BadReference, EditRejected
from pracrepair.instrumentation.tracing import trace_text as text
from pracrepair.tools.call_tree import CallTree
from pracrepair.tools.paging import clip
from pracrepair.tools.runs import Runs, View, ran
from pracrepair.tools.trace_rows import path_rows
from pracrepair.values.records import Suspect

_LAST_CALLS = 4
_CALL_ROWS = 20
_DEEPEST = 8
_STATEMENT_ROWS = 12
_WIDTH = 220


def failing_path(runs: Runs, suspects: Sequence[Suspect]) -> str:
    """Describes the failing run's last calls and statements. Empty if the test cannot be traced."""
    rows: list[str] = []
    with contextlib.suppress(BadReference, EditRejected):
        rows += _last_calls(runs)
        for suspect in suspects[:1]:
            rows += _last_statements(runs, suspect)
    return "\n".join(clip(row, _WIDTH) for row in rows)


def _last_calls(runs: Runs) -> list[str]:
    trace = runs.calls(None, "original")
    if not trace.result.broken:
        raise BadReference("The traced test does not fail.")
    tree, sources = CallTree(trace), runs.tracer.sources({})
    calls = tree.children[None]
    failed = [call for call in calls if call.thrown][-1:] or calls[-1:]
    if failed and sources[failed[0].method.path].role == "test":
        calls = tree.children[failed[0]]
    if not calls:
        return []
    for depth in range(_DEEPEST, 0, -1):
        rows = list(tree.rows(calls[-_LAST_CALLS:], depth))
        if len(rows) <= _CALL_ROWS:
            break
    return [f"The last calls of {text.run_name(trace)}:", *rows]


def _last_statements(runs: Runs, suspect: Suspect) -> list[str]:
    sources, test = runs.tracer.sources({}), runs.test(None)
    method = sources[suspect.path].outline.method_at(suspect.line) if suspect.path in sources.files else None
    if not method:
        return []
    view = View(ran(runs.tracer.trace([test], [method], {}), test), method, "original", sources)
    if not view.invocations:
        return []
    last = max(view.invocations, key=lambda one: (not one.is_lambda, one.order))
    rows = list(path_rows(last.steps))
    if rows[_STATEMENT_ROWS:]:
        rows[:-_STATEMENT_ROWS] = [f"[{text.count(len(rows) - _STATEMENT_ROWS, 'earlier row')}]"]
    return [f"Invocation {last.number} of {view.total}, {text.call(last)}:", *rows, text.result_of(last)]
