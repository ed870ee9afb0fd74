"""Leads, witnesses and the one question, as a user meets them."""

import subprocess

import pytest

from tests.support import fees
from tests.support.command import pracrepair, snapshot
from tests.support.endpoint import Endpoint, prompt_of, tool_calls
from tests.support.shop import conclusion, task_of

pytestmark = pytest.mark.jvm


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return fees.fees_project(tmp_path_factory.mktemp("fees"))


@pytest.mark.slow
def test_check_reviews_anyones_patch_and_its_tests_apply(project, tmp_path):
    (tmp_path / "right.diff").write_text(fees.diff(fees.guard("heads == 0")))
    (tmp_path / "narrow.diff").write_text(fees.diff(fees.guard("heads == 0 && total > 29")))
    right, narrow = pracrepair("check", project, "right.diff", "narrow.diff", "--json", cwd=tmp_path).json["results"]
    assert (right["confidence"], narrow["confidence"]) == ("low", "low")
    assert (right["doubts"], narrow["witnesses"] != []) == ([], True)
    witness = {"call": "Fees.share(0, 0)", "before": "throws ArithmeticException", "after": "0", "method": "Fees.share"}
    assert witness in right["witnesses"]
    subprocess.run(["git", "apply", "-"], input=right["tests_diff"].encode(), cwd=tmp_path, check=True)
    assert "Fees.share(0, 0)" in (tmp_path / "src/test/java/shop/FeesWitnessTest.java").read_text()
    assert "guess" not in pracrepair("check", project, tmp_path / "narrow.diff").text


def test_what_is_found_with_no_model_is_a_lead_which_is_written_only_on_request(tmp_path):
    project = fees.fees_project(tmp_path / "fees")
    before = snapshot(project)
    ran = pracrepair("fix", project, "--apply")
    assert (ran.code, ran.stdout) == (1, b"")
    for words in ("This edit makes the tests pass", f"Where     {fees.FEES}:", f"+++ b/{fees.FEES}"):
        assert words in ran.stderr
    result = pracrepair("show", "--json").json
    assert (result["status"], result["diff"], result["confidence"]) == ("lead", "", "low")
    assert (result["still_failing"], result["causes"][0]["status"]) == ([fees.TARGET], "lead")
    assert result["lead"] in ran.stderr
    for form in ([], ["--markdown"]):
        assert "lead" in pracrepair("show", *form).text.splitlines()[0]
    pracrepair("show", "--html", tmp_path / "page.html")
    assert "a lead, not a repair</h1>" in (tmp_path / "page.html").read_text()
    refused = pracrepair("apply")
    assert (refused.code, "apply --guess" in refused.stderr, snapshot(project)) == (2, True, before)
    assert pracrepair("apply", "--guess").code == 0
    assert snapshot(project) != before


@pytest.mark.slow
def test_a_guess_is_called_one_everywhere_and_comes_with_the_diagnosis(project, tmp_path):
    ran = pracrepair("fix", project, "--guess", "--json", "--verbose")
    result = ran.json
    assert (ran.code, result["confidence"], result["lead"]) == (0, "low", "")
    assert "A plausible patch, but only a guess" in ran.stderr
    assert "Where the values came from" in ran.stderr
    for form in ([], ["--markdown"]):
        assert "only a guess" in pracrepair("show", result["run"], *form).text.splitlines()[0]
    pracrepair("show", result["run"], "--html", tmp_path / "page.html")
    assert "but only a guess</h1>" in (tmp_path / "page.html").read_text()


@pytest.mark.slow
def test_a_guess_can_be_withheld(project):
    ran = pracrepair("fix", project, "--guess", "--min-confidence", "high", "--json")
    assert (ran.code, ran.json["status"], ran.json["diff"]) == (1, "unrepaired", "")
    assert "low confidence" in ran.json["reason"]
    assert pracrepair("apply", ran.json["run"]).code == 2


@pytest.mark.slow
def test_a_persons_answer_chooses_the_patch_and_becomes_a_test(project):
    first, other = (
        pracrepair("fix", project, "--guess", "--pause", "--json", stdin=reply) for reply in (b"a\n", b"?\nb\n")
    )
    assert "Two patches pass the tests, and disagree on" in first.stderr
    assert "? is no Java literal" in other.stderr
    assert first.json["diff"] != other.json["diff"]
    for ran in (first, other):
        assert "class FeesFurtherTest" in ran.json["tests_diff"]
        assert (ran.json["doubts"], ran.json["confidence"]) == ([], "high")


@pytest.mark.slow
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
