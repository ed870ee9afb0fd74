"""Control characters in a project's code or a model's words never reach a terminal."""

import os
import subprocess
import sys

import pytest

from pracrepair.runs import Run
from pracrepair.state import State, Trial
from pracrepair.values.records import Verdict
from tests.support.command import pracrepair

DIFF = " // \x1b]0;title\x07 \u202e \x9b\r\n-old\r\n+new\r\n"
SHOWN = r"// \u001b]0;title\u0007 \u202e \u009b"


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path))
    run = Run.new()
    trial = Trial(attempt=1, round=0, origin="model", diff=DIFF, verdict=Verdict(outcome="plausible"))
    run.save(State(project=str(tmp_path), run=run.id, status="plausible", diff=DIFF, explanation=DIFF, trials=[trial]))
    run.save_patch({}, {}, DIFF.encode())
    return run


@pytest.mark.parametrize("flags", [[], ["--markdown"], ["--json"], ["--html", "page.html"]])
def test_show_writes_them_as_escapes(flags, tmp_path):
    ran = pracrepair("show", *flags, cwd=tmp_path)
    text = ran.text or (tmp_path / "page.html").read_text(encoding="utf-8")
    assert SHOWN in text
    assert not set(text) & set("\x1b\x07\u202e\x9b")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_a_diff_is_exact_in_a_pipe_and_escaped_on_a_terminal(run):
    assert pracrepair("resume", run.id).stdout == DIFF.encode()
    screen, terminal = os.openpty()
    try:
        command = [sys.executable, "-m", "pracrepair", "resume", run.id]
        subprocess.run(command, stdout=terminal, env=os.environ | {"TERM": "dumb"}, check=True)
        assert os.read(screen, 1000).decode().split() == [*SHOWN.split(), "-old", "+new"]
    finally:
        os.close(screen)
        os.close(terminal)
