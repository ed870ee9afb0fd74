"""A doubt about a changed result shows where the two values differ."""

import json

import pytest

from pracrepair.instrumentation.tracing.trace_table import Invocation, Trace
from pracrepair.instrumentation.tracing.values import Value
from pracrepair.records import TestResult
from pracrepair.source.syntax import Outline
from pracrepair.trust.behaviour import changed_runs

[METHOD] = Outline("A.java", "class A { Object f() { return null; } }").methods


def returning(value):
    call = Invocation(METHOD, 1, "main", 0, ended=1, returned=Value(json.dumps(value)))
    result = TestResult(id="T#t", status="passed")
    return {"T#t": Trace("T#t", result, [call], sites={METHOD: []})}


def text(content):
    return {"k": "string", "t": "java.lang.String", "v": content, "n": len(content)}


def context(depth):
    return {"k": "object", "t": "a.Context", "n": 2, "p": ["name", text("long " * 10), "depth", depth]}


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (context(1), context(2), "returns with result.depth as 2 and not 1"),
        (text("-" * 50 + "a"), text("-" * 50 + "b"), 'returns ...----------b" where before it returns ...----------a"'),
        (1, {"k": "primitive", "t": "long", "v": "1"}, "returns 1 (long) where before it returns 1 (int)"),
    ],
)
def test_values_that_look_alike_are_told_apart(before, after, said):
    assert changed_runs(returning(before), returning(after)) == {"T#t": f"A#f() {said}"}
