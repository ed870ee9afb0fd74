import signal
import subprocess
import sys
import time

import psutil
import pytest

from pracrepair.system import process, reaper
from tests.support.processes import ends, is_running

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
        "import sys, time; from pracrepair.system.process import Child; "
        f"print(Child([sys.executable, '-c', {SILENT!r}]).pid, flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert ends(child, seconds=20)


_DIES_WHILE_STARTING = f"""
import os, subprocess, sys
from pracrepair.system import process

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


# The daemon leaves its parent, its group, its session and its environment. The child then ends, or waits.
_STARTS_A_DAEMON = f"""
import os, sys, time
if not os.fork():
    os.setsid()
    if daemon := os.fork():
        print(daemon, flush=True)
        os._exit(0)
    os.execve(sys.executable, [sys.executable, "-c", {SILENT!r}], {{}})
os.wait()
time.sleep(int(sys.argv[1]))
"""
_PARENT_OF_A_DAEMON = f"""
import sys, time
from pracrepair.system.process import Child
child = Child([sys.executable, "-c", {_STARTS_A_DAEMON!r}, sys.argv[1]])
while not child.output:
    time.sleep(0.01)
print(child.output, flush=True)
time.sleep(600)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a daemon is known only by its environment")


def daemon_of(child):
    while not child.output:
        time.sleep(0.01)
    return psutil.Process(int(child.output))


@on_linux
@pytest.mark.parametrize("seconds", ["0", "600"])
def test_a_daemon_ends_with_the_child_that_started_it_and_with_no_other(seconds):
    command = [sys.executable, "-c", _STARTS_A_DAEMON, seconds]
    with process.Child(command) as bystander:
        with process.Child(command) as child:
            daemon, other = daemon_of(child), daemon_of(bystander)
        assert ends(daemon, seconds=5)
        assert is_running(other)


@on_linux
@pytest.mark.parametrize("seconds", ["0", "600"])
def test_a_daemon_does_not_outlive_us_even_after_ctrl_c_for_all_and_kill_9(seconds):
    with subprocess.Popen([sys.executable, "-c", _PARENT_OF_A_DAEMON, seconds], stdout=subprocess.PIPE) as parent:
        daemon = psutil.Process(int(parent.stdout.readline()))
        # A child that has just ended has no command line.
        commands = {one: one.as_dict(["cmdline"])["cmdline"] or [] for one in psutil.Process(parent.pid).children()}
        [guard] = [one for one, command in commands.items() if reaper.__file__ in command]
        while guard.status() != psutil.STATUS_SLEEPING:  # Until it waits for its input.
            time.sleep(0.01)
        guard.send_signal(signal.SIGINT)  # A Windows console sends it to every process.
        parent.kill()
    assert ends(daemon, seconds=20)


@on_linux
def test_a_daemon_does_not_outlive_a_pracrepair_that_another_one_kills():
    with process.Child([sys.executable, "-c", _PARENT_OF_A_DAEMON, "0"]) as inner:
        daemon = daemon_of(inner)
    assert ends(daemon, seconds=20)


def test_a_daemon_is_found_by_its_environment_where_there_is_no_limit_to_mark_it(monkeypatch):
    monkeypatch.setattr(reaper, "_MARKS_BY_LIMIT", False)
    start = f"subprocess.Popen([sys.executable, '-c', {SILENT!r}], start_new_session=True)"
    script = f"import subprocess, sys; print({start}.pid)"
    with process.Child([sys.executable, "-c", script]) as child:
        child.wait()
        daemon = daemon_of(child)
    assert ends(daemon, seconds=5)
