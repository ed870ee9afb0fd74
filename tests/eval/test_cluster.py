"""A real Ray cluster of two nodes and a real PostgreSQL, both on this machine."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.eval.cluster import ray_worker
from pracrepair.graph.stores import VARIABLE, checkpointer_for
from pracrepair.runs import Run
from tests.support.command import pracrepair
from tests.support.endpoint import STALL, Endpoint, prompt_of
from tests.support.ports import free_port
from tests.support.shop import FILES, PACKER, debugger, shop_project
from tests.support.shop_history import listing

psycopg = pytest.importorskip("psycopg")


@pytest.fixture
def postgres():
    debian = map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    initdb = shutil.which("initdb", path=os.pathsep.join([*debian, *os.get_exec_path()]))
    if not initdb:
        pytest.skip("PostgreSQL's server is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as data:

        def call(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(data, user)
        call("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-sync")
        call("pg_ctl", "start", "--wait", "-l", f"{data}/log", "-o", f"-h 127.0.0.1 -p {port} -k {data}")
        yield f"postgresql://test@127.0.0.1:{port}/postgres"
        call("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def pooler(postgres):
    """PgBouncer, which gives each transaction the next of its sessions."""
    program = shutil.which("pgbouncer", path=os.pathsep.join(["/usr/sbin", *os.get_exec_path()]))
    if not program:
        pytest.skip("PgBouncer is not installed")
    port = free_port()
    settings = f"""[databases]
postgres = host=127.0.0.1 port={psycopg.conninfo.conninfo_to_dict(postgres)["port"]} user=test
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
"""
    with tempfile.NamedTemporaryFile("w") as file:
        print(settings, file=file, flush=True)
        Path(file.name).chmod(0o644)
        with subprocess.Popen([program, "-q", file.name], user="nobody" if os.geteuid() == 0 else None) as server:
            while server.poll() is None and not psutil.Process(server.pid).net_connections():
                time.sleep(0.05)
            yield f"postgresql://test@127.0.0.1:{port}/postgres"
            server.kill()


@pytest.fixture
def cluster(postgres, monkeypatch):
    monkeypatch.setenv(VARIABLE, postgres)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # Else Ray leaves one in the home folder.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On any system, this keeps Ray on loopback.
    nodes = pytest.importorskip("ray.cluster_utils").Cluster()
    # A head node's API server asks cloud metadata services where it runs, even with usage statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    try:
        for _ in range(2):
            nodes.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        yield nodes
    finally:
        nodes.shutdown()


@pytest.mark.jvm
@pytest.mark.slow
def test_a_worker_killed_in_mid_run_loses_and_doubles_nothing(cluster, postgres, tmp_path):
    rows = [
        {
            "id": name,
            "project": shop_project(tmp_path / name, {PACKER: FILES[PACKER].replace("need,", f"need {name},")}),
        }
        for name in ("alpha", "omega")
    ]
    asked, killed = Counter(), []

    def model(request):
        name = "alpha" if "need alpha" in prompt_of(request) else "omega"
        asked[name] += 1
        if (name, asked[name]) != ("alpha", 2):
            return debugger(request)
        run = (tmp_path / "out/bugs/alpha/run.txt").read_text()
        ours = (child for child in psutil.Process().children(recursive=True) if child.status() != "zombie")
        killed.append(next(child for child in ours if run in child.cmdline()).parent())
        killed[0].kill()
        return STALL

    with Endpoint(model) as endpoint:
        ran = pracrepair(
            *("eval", listing(tmp_path / "bugs.jsonl", *rows), "--out", tmp_path / "out", "--variant", "feedback-only"),
            *("--model", "scripted", "--base-url", endpoint.url, "--ray", cluster.address, "--workers", 2),
        )
    bugs = json.loads((tmp_path / "out/results.json").read_text())["bugs"]
    assert [(bug["id"], bug["status"]) for bug in bugs] == [("alpha", "plausible"), ("omega", "plausible")], ran.stderr
    assert len(killed) == 1
    assert asked == {"alpha": 3, "omega": 2}  # Only the request that was in flight is repeated.
    with psycopg.connect(postgres) as database:
        threads = {thread for (thread,) in database.execute("SELECT thread_id FROM checkpoints")}
    assert threads == {bug["run"] for bug in bugs}
    assert not any(Run(thread).checkpoints.exists() for thread in threads)


@pytest.mark.jvm
@pytest.mark.slow
def test_a_cluster_of_another_version_is_named_with_both_versions(cluster, monkeypatch):
    monkeypatch.setattr("ray.__version__", "2.0.0")
    with (
        pytest.raises(EnvironmentFault, match=r"(?s)same versions of Ray.*Ray: 2\.0\.0"),
        ray_worker(cluster.address),
    ):
        pytest.fail("The versions differ")


@pytest.mark.parametrize("route", ["postgres", "pooler"])
def test_runs_that_begin_together_make_the_tables_and_leave_no_lock(route, postgres, request, monkeypatch, tmp_path):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path))
    monkeypatch.setenv(VARIABLE, request.getfixturevalue(route))

    def begin(number):
        run = Run(str(number))
        with run.locked(), checkpointer_for(run) as saver:
            return list(saver.list({"configurable": {"thread_id": run.id}}))

    threads = ThreadPoolExecutor(4)
    assert list(threads.map(begin, range(8), timeout=60)) == [[]] * 8
    with psycopg.connect(postgres) as database:
        assert not database.execute("SELECT pid FROM pg_locks WHERE locktype = 'advisory'").fetchall()


@pytest.mark.parametrize(
    "url", ["postgresql://me:hunter2@127.0.0.1:{port}/db", "postgres ql://me:hunter2@127.0.0.1:{port}"]
)
def test_a_database_that_cannot_be_used_is_named_without_its_password(url, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv(VARIABLE, url.format(port=deaf.getsockname()[1]))
        with pytest.raises(EnvironmentFault, match=VARIABLE) as raised, checkpointer_for(Run.new()):
            pytest.fail("There is no such database")
    assert "hunter2" not in str(raised.value)
