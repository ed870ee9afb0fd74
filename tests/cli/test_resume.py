"""A run that is stopped, however rudely, goes on in a new process."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.command import DIE_IN, pracrepair, snapshot
from tests.support.endpoint import STALL, Endpoint, error
from tests.support.shop import FILES, FIXED, HALF_PATCH, PACKER, WHOLE_PATCH, debugger, shop_project

pytestmark = pytest.mark.jvm

# `first_step` runs as the graph is built, when there is no checkpoint yet.
NODES = ["first_step", "prepare", "locate", "ask", "answer", "hypothesize", "patch", "validate", "extract_feedback"]
LATER_NODES = ["review", "write_tests", "finish"]


@pytest.fixture
def home(tmp_path, pracrepair_home, monkeypatch):
    """A home with no other test's runs, whose path marks every process that works for it."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / "tools").symlink_to(pracrepair_home / "tools")
    monkeypatch.setenv("PRACREPAIR_HOME", str(folder))
    return folder


def survivors(home):
    def working():
        return [p for p in psutil.process_iter(["cmdline"]) if str(home) in " ".join(p.info["cmdline"] or ())]

    psutil.wait_procs(working(), timeout=20)
    return [process.info["cmdline"] for process in working()]


def until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def applied(project, diff):
    subprocess.run(["git", "apply"], input=diff, cwd=project, check=True)
    return (project / PACKER).read_text()


@pytest.mark.slow
def test_after_kill_9_in_each_node_in_turn_the_diff_is_the_same_and_no_request_is_repeated(home, tmp_path):
    project = shop_project(tmp_path / "shop")
    with Endpoint(debugger) as server:
        command = ["fix", project, "--model", "m", "--base-url", server.url]
        for node in NODES + LATER_NODES:
            assert pracrepair(*command, entry=DIE_IN, env={"DIE_IN": node}).code == -signal.SIGKILL, node
            assert survivors(home) == [], node
            command = ["resume"]
        resumed = pracrepair("resume")
    assert survivors(home) == []
    assert applied(project, resumed.stdout) == FIXED
    assert len(server.requests) == len(set(server.prompts)) == 13


@pytest.mark.slow
def test_after_kill_9_in_the_search_or_a_restart_the_run_goes_on_and_a_plausible_patch_is_never_lost(home, tmp_path):
    project = shop_project(tmp_path / "shop", {PACKER: FIXED.replace("free < 3", "free > 3")})
    assert (
        pracrepair("fix", "--guess", project, entry=DIE_IN, env={"DIE_IN": "search_patterns"}).code == -signal.SIGKILL
    )
    assert survivors(home) == []
    assert pracrepair("resume", "--json").json["status"] == "plausible"
    wrong, right = (
        {"explanation": "Count a started box.", "edits": [{"path": "Packer.java", "old": "free > 3", "new": new}]}
        for new in ("free > 4", "free < 3")
    )
    with Endpoint([wrong, right]) as server:
        fix = [
            "fix",
            project,
            "--variant",
            "feedback-only",
            "--refinements",
            0,
            "--model",
            "m",
            "--base-url",
            server.url,
        ]
        assert pracrepair(*fix, entry=DIE_IN, env={"DIE_IN": "restart"}).code == -signal.SIGKILL
        assert pracrepair("resume", entry=DIE_IN, env={"DIE_IN": "validate"}).code == -signal.SIGKILL
    assert (len(server.requests), pracrepair("apply").code, (project / PACKER).read_text()) == (2, 0, FIXED)


@pytest.mark.slow
def test_ctrl_c_while_a_patch_is_judged_leaves_the_users_tree_with_an_edit_made_meanwhile(home, tmp_path):
    project, running = shop_project(tmp_path / "shop"), tmp_path / "running"
    waits = f'new java.io.File("{running.as_posix()}").mkdir(); while (items > 0) Thread.yield(); return boxes;'
    with Endpoint(
        [{"explanation": "Wait.", "edits": [{"path": PACKER, "old": "return boxes;", "new": waits}]}]
    ) as server:
        fix = ["fix", project, "--apply", "--variant", "direct", "--model", "m", "--base-url", server.url]
        fix.append("--no-confine")  # The patch makes a folder to tell us that it runs.
        with subprocess.Popen([sys.executable, "-m", "pracrepair", *fix]) as run:
            until(lambda: running.exists() or run.poll() is not None)
            (project / PACKER).write_text(FILES[PACKER] + "// edited\n")
            before = snapshot(project)
            run.send_signal(signal.SIGINT)
    assert (run.returncode, survivors(home), snapshot(project)) == (130, [], before)


def test_a_run_survives_ctrl_c_a_kill_in_mid_request_a_rival_an_edit_and_an_endpoint_fault(home, tmp_path):
    project = shop_project(tmp_path / "shop")
    with Endpoint([STALL, error(401, "expired"), HALF_PATCH]) as server:
        fix = ["fix", project, "--variant", "feedback-only", "--model", "m", "--base-url", server.url]
        with subprocess.Popen([sys.executable, "-m", "pracrepair", *fix], stderr=subprocess.PIPE, text=True) as first:
            until(lambda: any(child.name() == "java" for child in psutil.Process(first.pid).children(recursive=True)))
            first.send_signal(signal.SIGINT)
            assert "pracrepair resume" in first.stderr.read()
        assert (first.returncode, survivors(home)) == (130, [])

        with subprocess.Popen([sys.executable, "-m", "pracrepair", "resume"]) as second:
            until(lambda: server.requests)
            rival = pracrepair("resume")
            assert "running" in pracrepair("runs").text
            second.kill()
        assert (rival.code, "going on in another process" in rival.stderr) == (2, True)

        (project / PACKER).write_text(FILES[PACKER] + "// edited\n")
        edited = pracrepair("resume")
        assert (edited.code, "has changed since run" in edited.stderr) == (2, True)
        (project / PACKER).write_text(FILES[PACKER])

        stopped = pracrepair("resume", "--json")
        assert (stopped.code, stopped.json["status"]) == (3, "stopped")
        assert len(set(server.prompts)) == 1

    with Endpoint([HALF_PATCH, WHOLE_PATCH]) as elsewhere:
        resumed = pracrepair("resume", "--base-url", elsewhere.url, "--verbose")
    assert "Patch 1 of attempt 1" in resumed.stderr, "the stops must have spent no round"
    assert applied(project, resumed.stdout) == FIXED


@pytest.mark.slow
def test_a_pause_waits_in_the_terminal_and_takes_a_better_suggestion(home, tmp_path):
    project = shop_project(tmp_path / "shop")
    with Endpoint(lambda request: debugger(request, patch=WHOLE_PATCH)) as server:
        arguments = ["--variant", "no-context", "--questions", 0, "--model", "m", "--base-url", server.url]
        unattended = pracrepair("fix", project, "--pause", *arguments)
        assert (unattended.code, "Root cause: A box is closed" in unattended.stderr) == (130, True)
        answer = b"Move both bounds.\n"
        assert pracrepair("resume", stdin=answer, entry=DIE_IN, env={"DIE_IN": "approve"}).code == -signal.SIGKILL
        assert pracrepair("resume", stdin=answer).code == 0
    assert "Suggestion: Move both bounds." in server.prompts[-1]
