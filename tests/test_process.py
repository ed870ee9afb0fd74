import subprocess
import sys

import psutil

from pracrepair import process
from tests.support.processes import ends

SLEEPER = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
SILENT = "import time; time.sleep(600)"  # Printing for a dead parent would end it with no help from us.


def test_a_time_out_keeps_the_output_so_far():
    with process.Child([sys.executable, "-c", SLEEPER]) as child:
        while not child.output:
            assert child.wait(0.05) is None
    assert child.output.strip() == str(child.pid)
    assert not psutil.pid_exists(child.pid)


def test_a_flood_of_output_keeps_its_start_and_its_end():
    finished = process.run([sys.executable, "-c", "print('start' + 'x' * 20_000_000 + 'end')"], timeout=60)
    assert (finished.output[:5], finished.output.rstrip()[-3:]) == ("start", "end")
    assert "bytes left out" in finished.output
    assert len(finished.output) < 3 * process.KEPT_BYTES


def test_children_get_no_model_or_database_secret(monkeypatch):
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "NEO4J_PASSWORD", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, "hush")
    monkeypatch.setenv("SHOP_MODE", "open")
    output = process.run([sys.executable, "-c", "import os; print(dict(os.environ))"], timeout=60).output
    assert "hush" not in output
    assert "'SHOP_MODE': 'open'" in output


def test_a_child_does_not_outlive_a_parent_that_is_killed():
    script = (
        "import sys, time; from pracrepair.process import Child; "
        f"print(Child([sys.executable, '-c', {SILENT!r}]).pid, flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert ends(child, seconds=20)


_DIES_WHILE_STARTING = f"""
import os, subprocess, sys
from pracrepair import process

start, sleeper = subprocess.Popen, [sys.executable, "-c", {SILENT!r}]

def start_and_die(command, **options):
    started = start(command, **options)
    if command is sleeper:
        print(started.pid, flush=True)
        sys.stdin.read()
        os._exit(1)
    return started

subprocess.Popen = start_and_die
process.Child(sleeper)
"""


def test_a_child_does_not_outlive_a_parent_that_dies_while_starting_it():
    command, pipe = [sys.executable, "-c", _DIES_WHILE_STARTING], subprocess.PIPE
    with process.Child([sys.executable, "-c", SILENT]) as bystander:
        with subprocess.Popen(command, stdin=pipe, stdout=pipe) as parent:
            child = psutil.Process(int(parent.stdout.readline()))
        assert ends(child, seconds=20)
        assert bystander.wait(0.5) is None
