"""Whatever a model does, the run ends within its budgets and the rules hold."""

import itertools

import pytest

from tests.support.endpoint import prompt_of, tool_calls
from tests.support.shop import FIRST_EDIT, HALF_PATCH, HYPOTHESIS, WHOLE_PATCH, debugger, task_of

pytestmark = pytest.mark.jvm


def test_endless_questions_and_one_patch_for_ever_end_with_the_budgets(repair):
    numbers = itertools.count()

    def new_question(_):
        return {"action": "ask", "kind": "why", "question": f"Why {next(numbers)}?"}

    budgets = {"questions": 2, "refinements": 1, "attempts": 2}
    result, server = repair(lambda r: debugger(r, ask=new_question, patch=HALF_PATCH), variant="no-context", **budgets)
    assert (result["status"], result["reason"]) == ("unrepaired", "none of the 4 patches passes the tests")
    one_round = ["ask", "answer", "ask", "answer", "hypothesize", "patch"]
    assert list(map(task_of, server.requests)) == one_round * 4
    assert "# Patch 1" in server.prompts[6]
    assert server.prompts[12] == server.prompts[0], "a new attempt starts from the original context"


def test_patches_to_tests_build_files_and_other_folders_are_never_applied(repair):
    paths = ["PackerTest.java", "pom.xml", "../elsewhere/Other.java"]
    cheats = [
        {"explanation": "Green.", "edits": [FIRST_EDIT, {"path": path, "old": "15", "new": "20"}]} for path in paths
    ]
    result, server = repair(cheats, variant="feedback-only", refinements=1, attempts=1)
    assert (result["status"], result["diff"]) == ("unrepaired", "")
    assert "PackerTest.java is test code" in server.prompts[1]
    assert "no Java file pom.xml" in server.prompts[2]
    assert "Not applied: The project has no Java file ../elsewhere/Other.java" in server.prompts[3]


def test_a_test_that_is_itself_wrong_gets_no_patch(repair):
    verdict = HYPOTHESIS | {"root_cause": "The test contradicts the documentation.", "test_is_wrong": True}
    result, server = repair([verdict], questions=0)
    assert (result["status"], result["diff"], len(server.requests)) == ("unrepaired", "", 1)
    assert result["reason"] == "the evidence points at the test, not the code: The test contradicts the documentation."


def test_a_cost_cap_ends_the_run_with_what_was_found(repair):
    result, server = repair(variant="no-context", input_price=0, output_price=1000, max_cost=0.07)
    assert server.requests == [], "the first request is expected to cost more than the cap"
    assert "cost limit of $0.07" in result["reason"]
    assert result["suspects"][0]["name"] == "boxes"


def test_an_excluded_file_is_in_no_prompt_and_no_tool_result(repair):
    def pry(request):
        calls = [(name, {"method": "Order#postage"}) for name in ("get_code_of_method", "get_execution_path")]
        return tool_calls(*calls) if len(request["messages"]) == 2 else HYPOTHESIS

    script = lambda request: debugger(request, hypothesize=pry, patch=HALF_PATCH)  # noqa: E731
    _, server = repair(script, at=(), variant="react", refinements=0, attempts=1, exclude=["Order.java"])
    assert "public int boxes" in server.prompts[0]
    assert [message["content"][:6] for message in server.requests[1]["messages"][3:]] == ["Error:", "Error:"]
    assert "5 * new Packer" not in "".join(server.prompts)


@pytest.mark.slow
def test_a_patch_that_fails_a_sound_further_test_goes_back_and_one_already_tried_is_not_judged_again(repair):
    overfitted = {
        "explanation": "Ten needs four.",
        "edits": [FIRST_EDIT, {**FIRST_EDIT, "old": "free < 2", "new": "free == 2"}],
    }
    patches = iter([overfitted, overfitted, WHOLE_PATCH])
    soundness = {"reason": "The documentation says so.", "sound": ["twoItemsNeedABox"]}
    result, server = repair(lambda r: debugger(r, patch=lambda _: next(patches), judge_tests=soundness), questions=0)
    tasks = ["hypothesize", "patch", "write_tests", "judge_tests", "hypothesize", "patch", "patch"]
    assert list(map(task_of, server.requests)) == tasks
    assert "twoItemsNeedABox failed" in prompt_of(server.requests[4])
    assert "it is the same as patch 1" in server.prompts[6]
    assert ("+        if (free < 3) {" in result["diff"], result["doubts"]) == (True, [])


@pytest.mark.slow
def test_a_parameterized_further_test_that_fails_in_one_case_is_shown_with_the_objection(repair):
    source = """package shop;
      import org.junit.runners.Parameterized;
      @org.junit.runner.RunWith(Parameterized.class) public class PackerFurtherTest {
        @Parameterized.Parameters public static Object[] counts() { return new Object[] {1, 2}; }
        @Parameterized.Parameter public int items;
        @org.junit.Test public void fewItemsNeedABox() { assert new Packer().boxes(items) == 1; }
      }"""
    second = {**FIRST_EDIT, "old": "free < 2", "new": "free == 2"}
    patches = iter([{"explanation": "Ten needs four.", "edits": [FIRST_EDIT, second]}, WHOLE_PATCH])
    replies = {
        "patch": lambda _: next(patches),
        "write_tests": {"source": source},
        "judge_tests": {"reason": "The documentation says so.", "sound": ["fewItemsNeedABox"]},
    }
    _, server = repair(lambda request: debugger(request, **replies), questions=0)
    assert "boxes(items) == 1" in prompt_of(server.requests[4]).partition("```java\npackage shop;")[2].split("```")[0]
