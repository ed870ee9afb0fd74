"""A model's slips in a whole run, with the real tools and the real build."""

import pytest

from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint, tool_calls
from tests.support.projects import junit_class, main_class, maven_project
from tests.support.shop import FIRST_EDIT, HYPOTHESIS, SECOND_EDIT, debugger, shop_project

pytestmark = pytest.mark.jvm


def patch(*edits):
    return {"explanation": "Move the bounds.", "edits": edits}


@pytest.mark.slow
def test_an_unknown_tool_an_empty_edit_and_a_bad_second_edit_get_advice_and_a_new_import_compiles(tmp_path):
    replies = [
        tool_calls(("get_runtime_value", {"method": "Packer#boxes"})),
        HYPOTHESIS,
        patch(FIRST_EDIT | {"new": FIRST_EDIT["old"]}),
        patch(FIRST_EDIT, SECOND_EDIT | {"old": "if (free <= 2) {"}),
        patch(FIRST_EDIT, SECOND_EDIT | {"new": "!Objects.equals(free, 3)", "imports": ["java.util.Objects"]}),
    ]
    with Endpoint(replies) as server:
        flags = "--variant", "react", "--verbose"
        ran = pracrepair("fix", shop_project(tmp_path), *flags, "--model", "m", "--base-url", server.url)
    said = [request["messages"][-1]["content"] for request in server.requests]
    assert said[1] == "Error: There is no tool get_runtime_value. Did you mean get_runtime_values?"
    assert "the patch changes nothing" in said[3]
    assert "15|         if (free < 2) {" in said[4]
    assert (ran.code, "+import java.util.Objects;" in ran.text, ran.stderr.count("Verdict: ")) == (0, True, 1)


@pytest.mark.slow
def test_a_deleted_branch_an_early_return_and_a_special_case_do_not_keep_the_true_fix_out(tmp_path):
    branch = "if (items >= 5) return 0;"
    files = main_class("Fee", f"static int of(int items) {{ {branch} return 3; }}")
    files |= junit_class("FeeTest", "@Test public void seven() { assertEquals(3, Fee.of(7)); }")
    bounds = "@Test public void bound() { assertEquals(3, Fee.of(9)); assertEquals(0, Fee.of(10)); }"
    [further] = junit_class("FeeFurtherTest", bounds).values()
    offered = iter(
        ["", f"if (items > 0) return 3; {branch}", f"if (items == 7) return 3; {branch}", "if (items >= 10) return 0;"]
    )
    replies = {
        "patch": lambda _: patch({"path": "Fee.java", "old": branch, "new": next(offered)}),
        "write_tests": {"source": further},
        "judge_tests": {"reason": "Ten items travel free.", "sound": ["bound"]},
    }
    with Endpoint(lambda request: debugger(request, **replies)) as server:
        ran = pracrepair(
            "fix",
            maven_project(tmp_path, files),
            "--questions",
            0,
            "--verbose",
            "--model",
            "m",
            "--base-url",
            server.url,
        )
    assert ran.stderr.count("Verdict: plausible") == 4
    assert (ran.code, "if (items >= 10) return 0;" in ran.text) == (0, True)
