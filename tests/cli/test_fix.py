"""One whole repair by the command line, and all that a user can do with it afterwards."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest

from tests.support.command import pracrepair, snapshot
from tests.support.endpoint import Endpoint
from tests.support.shop import FILES, FIXED, PACKER, TARGET, debugger, shop_project, task_of

pytestmark = pytest.mark.jvm

KEY = "sk-the-users-secret-key"
SNOOP = """package shop;

public class SnoopTest {
    @org.junit.Test
    public void seesNoKey() {
        org.junit.Assert.assertNull(System.getenv("OPENAI_API_KEY"));
    }
}
"""


def as_saved_on_windows(text):
    return text.replace("three to", "trois à").replace("    ", "\t").replace("\n", "\r\n").rstrip().encode("latin-1")


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    """In a git repository with uncommitted work, below its top, with Latin-1, tabs, CRLF and no final newline."""
    top = tmp_path_factory.mktemp("repository")
    subprocess.run(["git", "init", "-q", top], check=True)
    files = {PACKER: as_saved_on_windows(FILES[PACKER]), "src/test/java/shop/SnoopTest.java": SNOOP}
    project = shop_project(top / "café shop", files, encoding="ISO-8859-1")
    before = snapshot(top)
    env = {"OPENAI_API_KEY": KEY, "PRACREPAIR_ATTEMPTS": 1}
    with Endpoint(debugger) as server:
        ran = pracrepair("fix", "--model", "gpt-4o", "--base-url", server.url, "--verbose", cwd=project, env=env)
    assert ran.code == 0, ran.stderr
    run = ran.stderr.rpartition("pracrepair apply ")[2].partition("`")[0]
    return SimpleNamespace(top=top, project=project, ran=ran, run=run, server=server, untouched=snapshot(top) == before)


def test_stdout_is_a_diff_that_git_applies_and_the_users_tree_is_untouched(repaired, tmp_path):
    assert repaired.untouched
    copy = shutil.copytree(repaired.top, tmp_path / "copy")
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=repaired.ran.stdout, cwd=copy, check=True)
    assert (copy / "café shop" / PACKER).read_bytes() == as_saved_on_windows(FIXED)


def test_progress_tells_each_question_answer_hypothesis_verdict_and_the_cost(repaired):
    told = ["Question 1 (what): When is", "Answer: Too early.", "Hypothesis: A box", "Verdict: remaining"]
    told += ["Verdict: plausible", "13 requests, 1,560 tokens, $0.0058", "Changes   `new Packer().boxes("]
    assert [words for words in told if words not in repaired.ran.stderr] == []


def test_the_second_round_learns_from_the_first_patch(repaired):
    second_question = repaired.server.prompts[6]
    assert task_of(repaired.server.requests[6]) == "ask"
    assert "Outcome: a target test still fails." in second_question
    assert "expected:<20> but was:<15>" in second_question
    assert "if (free == 0) (was if (free == 1))" in second_question
    assert "patched" in repaired.server.requests[8]["messages"][3]["content"]


def test_every_request_begins_alike_so_that_providers_cache_it(repaired):
    stable = repaired.server.prompts[0].partition("# Your task")[0].rstrip()
    assert "public int boxes" in stable
    *debugging, review = repaired.server.prompts
    assert all(prompt.startswith(stable) and prompt.count("public int boxes") == 1 for prompt in debugging)
    assert len(review) < len(debugging[-1]), "the review needs only the patch and its witnesses"


def test_the_key_reaches_the_endpoint_and_no_test_or_file(repaired, pracrepair_home):
    assert repaired.server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "1 of 3 tests fail" in repaired.ran.stderr
    assert [path for path, data in snapshot(pracrepair_home).items() if data and KEY.encode() in data] == []


def test_runs_and_show_tell_the_story(repaired):
    assert f"{repaired.run}  plausible" in pracrepair("runs").text
    story = pracrepair("show", repaired.run[-4:]).text
    assert "Tool: get_runtime_values method=Packer#boxes variable=free" in story
    assert story.index("Verdict: remaining") < story.index("What is left after") < story.index("Verdict: plausible")
    result = pracrepair("show", repaired.run, "--json").json
    assert (result["status"], result["run"], result["targets"]) == ("plausible", repaired.run, [TARGET])
    assert result["hypothesis"]["root_cause"] == "A box is closed with one place free."
    assert "+public class PackerFurtherTest" in result["tests_diff"]


@pytest.mark.slow
def test_a_replay_reaches_the_same_diff_with_no_endpoint_and_says_what_it_is(repaired, tmp_path):
    recording = tmp_path / "my replies.jsonl"
    recording.write_text(pracrepair("show", repaired.run, "--replies").text, encoding="utf-16", newline="\r\n")
    replayed = pracrepair("fix", repaired.project, "--replay", recording)
    assert replayed.stdout == repaired.ran.stdout
    assert "This is a replay" in replayed.stderr
    assert "A plausible patch from a replay" in replayed.stderr


def test_apply_refuses_a_file_that_has_moved_on_and_writes_one_that_has_not(repaired):
    file = repaired.project / PACKER
    original = file.read_bytes()
    file.write_bytes(original + b"// mine")
    refused = pracrepair("apply", repaired.run)
    assert (refused.code, file.read_bytes()) == (2, original + b"// mine")
    assert "has changed since the run, so nothing was written" in refused.stderr
    file.write_bytes(original)
    assert pracrepair("apply", repaired.run).code == 0
    assert "already" in pracrepair("apply", repaired.run).stderr
    assert file.read_bytes() == as_saved_on_windows(FIXED)
    file.write_bytes(original)


def test_clean_keeps_runs_unless_told_otherwise(repaired, pracrepair_home, tmp_path):
    shutil.copytree(pracrepair_home / "runs" / repaired.run, tmp_path / "runs" / repaired.run)
    (tmp_path / "projects" / "0123-0" / "compiled").mkdir(parents=True)
    env = {"PRACREPAIR_HOME": tmp_path}
    assert pracrepair("clean", env=env).code == 0
    assert not (tmp_path / "projects" / "0123-0").exists()
    assert [row["run"] for row in pracrepair("runs", "--json", env=env).json["runs"]] == [repaired.run]
    (tmp_path / "reviews").mkdir()
    (tmp_path / "reviews" / "0123.diff").touch()
    assert pracrepair("clean", "--runs", env=env).code == 0
    assert not (tmp_path / "reviews").exists()
    assert pracrepair("runs", "--json", env=env).json == {"runs": []}


def test_with_no_key_patterns_repair_a_simple_bug_and_say_so(tmp_path):
    project = shop_project(tmp_path, {PACKER: FIXED.replace("free < 3", "free > 3")})
    ran = pracrepair("fix", "--guess", project, "--json", "--apply")
    assert (ran.code, ran.json["status"], ran.json["source"]) == (0, "plausible", "patterns")
    assert ran.stderr.count("No model is configured") == 1
    assert ran.json["explanation"].startswith("From fix patterns")
    assert "free > 3" not in (project / PACKER).read_text()
