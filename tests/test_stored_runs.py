"""Runs that earlier releases stored, one for each format, open whole."""

import os
import shutil
from pathlib import Path

import pytest

from pracrepair import build_graph
from pracrepair.graph.stores import checkpointer_for
from pracrepair.report.page import render_page
from pracrepair.runs import Run
from pracrepair.state import FORMAT_VERSION, State
from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint
from tests.support.shop import WHOLE_PATCH, debugger, task_of


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.slow
def test_the_state_the_checkpoints_and_the_report_of_a_stored_run(version, tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path))
    shutil.copytree(Path(__file__).with_name("stored_runs") / f"format-{version}", tmp_path / "runs")
    [run] = Run.all()
    state = run.load()
    assert [trial.verdict.outcome for trial in state.trials] == ["remaining", "plausible"]
    assert (state.findings[0].answer.answer, state.diff) == ("Too early.", run.diff_file.read_text())
    assert "When is a box closed?" in render_page(run, state)
    with checkpointer_for(run) as saver:
        history = list(build_graph(saver).get_state_history({"configurable": {"thread_id": run.id}}))
    states = [State.model_validate(snapshot.values) for snapshot in history]
    assert (states[0], len(states)) == (state, state.step + 1)


@pytest.mark.jvm
@pytest.mark.parametrize("name", ["unfinished", pytest.param("out-of-tokens", marks=pytest.mark.slow)])
def test_a_run_that_the_first_release_stopped_goes_on_past_a_new_file(name, tmp_path, pracrepair_home):
    """Both stopped before their first patch. The unfinished one was then resumed twice in vain, with other flags."""
    stored = Path(__file__).with_name("stored_runs") / "stopped"
    shutil.copytree(stored / name, tmp_path / "home" / "runs")
    (tmp_path / "home" / "tools").symlink_to(pracrepair_home / "tools")
    project = shutil.copytree(stored / "shop", tmp_path / "shop", copy_function=shutil.copy)
    for file in project.rglob("*"):
        os.utime(file, (1e9, 1e9))
    (project / "fix.log").write_text("Written by the run itself.")
    with Endpoint(lambda request: debugger(request, patch=WHOLE_PATCH)) as server:
        flags = ["--json", "--base-url", server.url, "--max-tokens", 500_000]
        resumed = pracrepair("resume", *flags, env={"PRACREPAIR_HOME": tmp_path / "home"}, cwd=tmp_path)
    assert (resumed.json["status"], list(map(task_of, server.requests))) == ("plausible", ["patch"]), resumed.stderr
