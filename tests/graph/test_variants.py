"""Each variant withholds exactly what it should."""

import pytest

from pracrepair.tools.static_tools import STATIC_TOOLS
from pracrepair.tools.trace_tools import TRACE_TOOLS
from tests.support.shop import task_of

STATIC = {tool.name for tool in STATIC_TOOLS}
TWELVE = STATIC | {tool.name for tool in TRACE_TOOLS}
QUESTIONS = {"ask", "answer", "hypothesize", "patch"}


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("variant", "tasks", "tools", "traces", "status"),
    [
        pytest.param("direct", {"patch"}, set(), False, "unrepaired", marks=pytest.mark.slow),
        pytest.param("feedback-only", {"patch"}, set(), False, "plausible", marks=pytest.mark.slow),
        pytest.param("no-context", QUESTIONS, set(), False, "plausible", marks=pytest.mark.slow),
        pytest.param("no-traces", QUESTIONS, STATIC, False, "plausible", marks=pytest.mark.slow),
        pytest.param("chain-of-thought", {"hypothesize", "patch"}, set(), True, "plausible", marks=pytest.mark.slow),
        pytest.param("react", {"hypothesize", "patch"}, TWELVE, True, "plausible", marks=pytest.mark.slow),
        ("paper", QUESTIONS, TWELVE, True, "plausible"),
    ],
)
def test_a_variant_gets_its_own_steps_tools_and_feedback(repair, variant, tasks, tools, traces, status):
    result, server = repair(variant=variant, attempts=1)
    assert result["status"] == status
    assert set(map(task_of, server.requests)) == tasks
    assert {tool["function"]["name"] for request in server.requests for tool in request.get("tools", ())} == tools
    everything = "\n".join(server.prompts)
    assert ("free=1" in everything, "How it changed the run" in everything) == (traces, traces)
    assert ("Outcome: a target test still fails" in everything) == (variant != "direct")
    assert ("# Trace of the failing run" in everything) == (variant == "chain-of-thought")
    assert "free < 3" not in everything
    assert (result["doubts"], result["tests_diff"]) == ([], "")


def test_the_paper_has_nine_static_tools_and_twelve_in_all():
    assert (len(STATIC), len(TWELVE)) == (9, 12)
