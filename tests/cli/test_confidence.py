"""Witnesses, guesses and the one question, as a user meets them."""

import math
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from pracrepair import build_graph
from pracrepair.nodes import review
from tests.support import fees
from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint, prompt_of, tool_calls
from tests.support.projects import junit_class, main_class, maven_project
from tests.support.shop import conclusion, task_of

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

DOOR = main_class("Door", "public static boolean admits(int age) {\n    return age > 18;\n  }")
DOOR_TESTS = """@Test public void clearCases() { assertFalse(Door.admits(17)); assertTrue(Door.admits(19)); }
  @Test public void atEighteen() { assertTrue(Door.admits(18)); }"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return fees.fees_project(tmp_path_factory.mktemp("fees"))


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    return maven_project(tmp_path_factory.mktemp("door"), DOOR | junit_class("DoorTest", DOOR_TESTS))


def test_check_reviews_anyones_patch_and_its_tests_apply(project, tmp_path):
    (tmp_path / "right.diff").write_text(fees.diff(fees.guard("heads == 0")))
    (tmp_path / "narrow.diff").write_text(fees.diff(fees.guard("heads == 0 && total > 29")))
    right, narrow = pracrepair("check", project, "right.diff", "narrow.diff", "--json", cwd=tmp_path).json["results"]
    assert (right["confidence"], narrow["confidence"]) == ("high", "low")
    assert {"call": "Fees.share(0, 0)", "before": "throws ArithmeticException", "after": "0"} in right["witnesses"]
    subprocess.run(["git", "apply", "-"], input=right["tests_diff"].encode(), cwd=tmp_path, check=True)
    assert "Fees.share(0, 0)" in (tmp_path / "src/test/java/shop/FeesWitnessTest.java").read_text()
    assert "only a guess" in pracrepair("check", project, tmp_path / "narrow.diff").text.splitlines()[0]


def test_a_guess_is_called_one_everywhere_and_comes_with_the_diagnosis(project, tmp_path):
    ran = pracrepair("fix", project, "--json")
    result = ran.json
    assert (ran.code, result["confidence"]) == (0, "low")
    assert any(doubt.startswith("Another patch passes the tests too") for doubt in result["doubts"])
    assert "A plausible patch, but only a guess" in ran.stderr
    assert "Where the values came from" in ran.stderr
    for form in ([], ["--markdown"]):
        assert "only a guess" in pracrepair("show", result["run"], *form).text.splitlines()[0]
    pracrepair("show", result["run"], "--html", tmp_path / "page.html")
    assert "but only a guess</h1>" in (tmp_path / "page.html").read_text()


def test_a_guess_can_be_withheld(project):
    ran = pracrepair("fix", project, "--min-confidence", "high", "--json")
    assert (ran.code, ran.json["status"], ran.json["diff"]) == (1, "unrepaired", "")
    assert "only a guess" in ran.json["reason"]
    assert pracrepair("apply", ran.json["run"]).code == 2


def test_a_bound_that_the_tests_pin_down_has_high_confidence(door):
    result = pracrepair("fix", door, "--min-confidence", "high", "--json").json
    assert (result["confidence"], "age >= 18" in result["diff"]) == ("high", True)
    assert result["checked"][-1].startswith("Confidence is high: ")


def test_an_edit_that_the_search_finds_unlikely_is_a_guess_although_it_behaves_well(door, monkeypatch):
    monkeypatch.setattr(review, "COSTS", replace(review.COSTS, convincing=-math.inf))
    with closing(build_graph()) as graph:
        result = graph.invoke({"project": str(door)})
    assert (result["confidence"], result["doubts"], "age >= 18" in result["diff"]) == ("low", [], True)


def test_a_persons_answer_chooses_the_patch_and_becomes_a_test(project):
    first, other = (pracrepair("fix", project, "--pause", "--json", stdin=reply) for reply in (b"a\n", b"?\nb\n"))
    assert "Two patches pass the tests, and disagree on" in first.stderr
    assert "? is no Java literal" in other.stderr
    assert first.json["diff"] != other.json["diff"]
    for ran in (first, other):
        assert "class FeesFurtherTest" in ran.json["tests_diff"]
        assert not any("Another patch" in doubt or "you answered" in doubt for doubt in ran.json["doubts"])


def test_a_models_objection_becomes_a_test_that_it_can_trace(project):
    def model(request):
        prompt = prompt_of(request)
        if task_of(request) == "write_tests":
            wrong = [line.partition(".")[0] for line in prompt.splitlines() if line.endswith("now returns 7")]
            return {"objections": [{"number": int(n), "expected": "0", "reason": "It is 0."} for n in wrong[:1]]}
        if "# Patch 1" not in prompt:
            new = f"if (heads == 0) return total == 30 ? 0 : 7; {fees.SHARE}"
        elif request["messages"][-1]["role"] != "tool":
            return tool_calls(
                ("get_execution_path", {"method": "Fees#share", "test": "testShare1", "version": "patched"})
            )
        else:
            new = fees.guard("heads == 0")
        return conclusion({"path": "Fees.java", "old": fees.SHARE, "new": new})

    with Endpoint(model) as server:
        result = pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json").json
    traced = [m["content"] for request in server.requests for m in request["messages"] if m["role"] == "tool"]
    assert "FeesFurtherTest#testShare1" in traced[0]
    assert "returns 7" in traced[0]
    assert (result["confidence"], fees.guard("heads == 0") in result["diff"]) == ("high", True)
    assert "class FeesFurtherTest" in result["tests_diff"]
