"""Runs that earlier releases stored, one for each format, open whole."""

import shutil
from pathlib import Path

import pytest

from pracrepair import build_graph
from pracrepair.graph.stores import checkpointer_for
from pracrepair.report.page import render_page
from pracrepair.runs import Run
from pracrepair.state import FORMAT_VERSION, State


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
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
