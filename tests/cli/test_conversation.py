"""In the default variant one reply serves several nodes."""

import json
import signal

import pytest

from tests.support.command import DIE_IN, pracrepair
from tests.support.endpoint import Endpoint, prompt_of, tool_calls
from tests.support.shop import FIRST_EDIT, SECOND_EDIT, WHOLE_PATCH, conclusion, shop_project, task_of

pytestmark = pytest.mark.jvm

QUESTION = "Why is a box closed so early?"
VALUES = {"name": "get_runtime_values", "arguments": json.dumps({"method": "Packer#boxes", "variable": "free"})}
CALLS = tool_calls(("other_tool", VALUES), ("get_code_of_method", {"method": "Packer#boxes"}), content=QUESTION)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return shop_project(tmp_path_factory.mktemp("shop"))


def fix(project, server, *flags, env=None, **options):
    env = {"PRACREPAIR_FURTHER_TESTS": "false", **(env or {})}
    return pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json", *flags, env=env, **options)


def test_a_question_comes_with_its_calls_and_the_answer_with_hypothesis_and_patch(project):
    with Endpoint([CALLS, conclusion(FIRST_EDIT, SECOND_EDIT)]) as server:
        ran = fix(project, server)
    assert (ran.code, len(server.requests)) == (0, 2)
    story = pracrepair("show", ran.json["run"], "--json").json
    [finding], [trial] = story["findings"], story["trials"]
    assert (finding["question"]["kind"], finding["question"]["question"]) == ("why", QUESTION)
    assert finding["tools"][0]["call"] == "get_runtime_values method=Packer#boxes variable=free"
    assert trial["hypothesis"]["root_cause"] == finding["answer"]["answer"] == "A bound is wrong."

    first, second = server.prompts
    assert "postage(items=9) returns 20" in first.partition("# The failing run")[2]
    assert "Packer#boxes(int) is shown above in full." in second
    assert len(server.requests[0]["tools"]) == 4


@pytest.mark.slow
def test_a_reply_without_edits_is_a_finding_and_a_failed_patch_leads_to_another_conversation(project):
    replies = [CALLS, conclusion(root_cause="It is too early."), conclusion(FIRST_EDIT)]
    with Endpoint([*replies, conclusion(FIRST_EDIT, SECOND_EDIT)]) as server:
        ran = fix(project, server)
    assert (ran.code, len(server.requests)) == (0, 4)
    assert "Answer: It is too early." in server.prompts[2]
    assert "How it changed the run" in server.prompts[3]


@pytest.mark.slow
def test_after_kill_9_between_question_and_answer_no_request_is_made_twice(project, tmp_path, pracrepair_home):
    (tmp_path / "tools").symlink_to(pracrepair_home / "tools")
    home = {"PRACREPAIR_HOME": tmp_path}
    with Endpoint([CALLS, conclusion(FIRST_EDIT, SECOND_EDIT)]) as server:
        assert fix(project, server, entry=DIE_IN, env=home | {"DIE_IN": "answer"}).code == -signal.SIGKILL
        assert pracrepair("resume", env=home).code == 0
    assert len(server.requests) == 2


@pytest.mark.slow
def test_a_person_who_edits_the_hypothesis_gets_a_new_patch(project):
    def script(request):
        return WHOLE_PATCH if task_of(request) == "patch" else conclusion(FIRST_EDIT)

    with Endpoint(script) as server:
        ran = fix(project, server, "--pause", stdin=b"Mend both bounds.\n")
    assert (ran.code, len(server.requests)) == (0, 2)
    assert "Suggestion: Mend both bounds." in prompt_of(server.requests[1])
