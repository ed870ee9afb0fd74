"""Real servers and real processes. One private Neo4j also plays the part of a user's own."""

import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from pracrepair.cli.explore import explore
from pracrepair.cpg_loader.cleaning import remove_graphs
from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.cpg_loader.joern import Fragment
from pracrepair.cpg_loader.server import Neo4jServer, PrivateNeo4j, users_neo4j
from pracrepair.cpg_loader.store import Store, check_server, maker
from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.project.project import Project
from pracrepair.tools.static_tools import get_callers_of_method, get_def_use_of_variable
from tests.support.processes import ends, is_running
from tests.support.projects import maven_project

pytestmark = pytest.mark.jvm

PRICE = """class Price {
  static int net(int gross) {
    if (gross < 0) return 0;
    return gross - 1;
  }
  static int %s() { return net(1) + net(2); }
  static void spare() {}
}"""
TEST = "public class PriceTest { @org.junit.Test public void sums() { Price.%s(); } }"
IN_ANOTHER_PROCESS = """
import sys
from pathlib import Path
from pracrepair.cli.explore import explore
from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.cpg_loader.server import Neo4jServer
from pracrepair.project.project import Project
from pracrepair.tools.static_tools import get_def_use_of_variable
with Project.open(Path(sys.argv[1])) as project:
    if len(sys.argv) == 2:
        explore(project, None)
    else:
        with CodeGraph(project, Neo4jServer(uri=sys.argv[2], password=input())) as graph:
            print(get_def_use_of_variable(graph, method="Price#net", variable="gross"))
"""


def python(*arguments):
    return subprocess.Popen(
        [sys.executable, "-c", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def open_shop(tmp_path_factory, caller):
    files = {"src/main/java/Price.java": PRICE % caller, "src/test/java/PriceTest.java": TEST % caller}
    return Project.open(maven_project(tmp_path_factory.mktemp(caller), files))


@pytest.fixture(scope="module")
def private():
    with PrivateNeo4j() as private:
        yield private


@pytest.fixture(scope="module")
def shop(private, tmp_path_factory):
    with open_shop(tmp_path_factory, "total") as project:
        yield project


@pytest.fixture(scope="module")
def server(private):
    return private.wait()


@pytest.fixture(scope="module")
def store(server):
    with Store(server) as store:
        yield store


def size(store, graph):
    counts = "MATCH (n {graph: $graph}) RETURN count(n) AS nodes, sum(COUNT { (n)-->() }) AS edges"
    return store.query(counts, graph=graph)[0]


def callers(graph):
    return get_callers_of_method(graph, method="Price#net").splitlines()[2:]


def test_a_private_server_has_one_loopback_port_a_password_and_no_reporting(shop, private, server, store):
    sockets = psutil.Process(private.pid).net_connections("inet")
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}
    assert len({each.laddr.port for each in sockets}) == 1
    reporting = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report).*' RETURN value"
    assert {row["value"] for row in store.query(reporting)} == {"false"}
    assert server.password not in repr(server) + " ".join(psutil.Process(private.pid).cmdline())
    assert check_server(server).startswith("Neo4j 5.26")


def test_a_wrong_login_or_address_names_the_setting(shop, server):
    with (
        CodeGraph(shop, Neo4jServer(uri=server.uri, password="mistyped")) as graph,
        pytest.raises(EnvironmentFault, match=r"refused the login\. Check NEO4J_USERNAME and NEO4J_PASSWORD"),
    ):
        callers(graph)
    for uri in (server.uri.replace("bolt", "http"), server.uri.removeprefix("bolt://")):
        with pytest.raises(EnvironmentFault, match="NEO4J_URI has to look like bolt://"):
            check_server(Neo4jServer(uri=uri))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(EnvironmentFault, match="check NEO4J_URI and that server"):
            check_server(Neo4jServer(uri=f"bolt://127.0.0.1:{unused.getsockname()[1]}"))


def test_a_server_from_the_variables_is_announced_and_its_database_is_used(shop, server, monkeypatch, caplog):
    monkeypatch.setenv("PRACREPAIR_NEO4J", "external")
    monkeypatch.setenv("NEO4J_URI", server.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    missing = "has no database absent. Check NEO4J_DATABASE"
    with pytest.raises(EnvironmentFault, match=missing):
        check_server(users_neo4j())
    with Store(users_neo4j()) as store, pytest.raises(EnvironmentFault, match=missing):
        store.add("nowhere", Fragment([], []))
    with CodeGraph(shop, users_neo4j()) as graph, pytest.raises(EnvironmentFault, match=missing):
        callers(graph)
    assert f"goes to {server.uri}, database absent" in caplog.text
    monkeypatch.setenv("NEO4J_DATABASE", "neo4j")
    assert check_server(users_neo4j()).endswith("database neo4j")


def test_a_server_in_the_variables_is_used_only_when_asked_for(monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://graphs.example")
    assert users_neo4j() is None
    monkeypatch.setenv("PRACREPAIR_NEO4J", "external")
    assert users_neo4j().uri == "bolt://graphs.example"
    monkeypatch.delenv("NEO4J_URI")
    with pytest.raises(UsageError, match="NEO4J_URI is not set"):
        users_neo4j()
    monkeypatch.setenv("PRACREPAIR_NEO4J", "privat")
    with pytest.raises(UsageError, match="can be `external`"):
        users_neo4j()


def test_a_write_that_loses_its_connection_is_made_again_and_only_once(server, store, monkeypatch):
    pair = Fragment([("METHOD", {"id": 1}), ("METHOD", {"id": 2})], [("CALL", 1, 2, {})])
    send, lost = socket.socket.sendall, []

    def lose_once(connection, data):
        if b"$all.completes" in bytes(data) and not lost:
            lost.append(connection)
            connection.shutdown(socket.SHUT_RDWR)
        send(connection, data)

    monkeypatch.setattr(socket.socket, "sendall", lose_once)
    store.add("retried", pair)
    assert (len(lost), size(store, "retried")) == (1, {"nodes": 2, "edges": 1})
    store.remove("retried")


def test_closing_in_the_middle_of_a_load_stops_it_cleanly(server, store):
    large = Fragment([("GRAPH", {"id": "", "maker": maker()}), *(("METHOD", {"id": n}) for n in range(200_000))], [])
    with ThreadPoolExecutor() as pool:
        with Store(server) as loader:
            loader.prepare()
            loading = pool.submit(loader.add, "interrupted", large, ["interrupted:"])
            while "interrupted" not in store.graphs() and not loading.done():
                time.sleep(0.01)
        with pytest.raises(EnvironmentFault, match="closed while in use"):
            loading.result()
    assert not store.is_loaded("interrupted:")
    store.remove("interrupted")


def test_a_loaded_piece_is_reused_and_an_unfinished_one_is_completed(shop, server, store):
    with CodeGraph(shop, server) as graph:
        callers(graph)
    [id] = store.graphs()
    whole = size(store, id)
    store.query("MATCH (n:CALL {graph: $graph}) SET n.line = 5", graph=id)
    with CodeGraph(shop, server) as graph:
        assert callers(graph) == ["  5 in net: }"]

        # What a process leaves when it dies before the last edges are in.
        store.query("MATCH (n:PART {graph: $graph}) REMOVE n.loaded", graph=id)
        store.query("MATCH ({graph: $graph})-[edge:CALL]->() WITH edge LIMIT 1 DELETE edge", graph=id)
        assert callers(graph) == ["  6 in total: static int total() { return net(1) + net(2); }"]
    assert size(store, id) == whole


def test_the_example_queries_answer_as_they_say(shop, server, store, capsys):
    explore(shop, server)
    printed = capsys.readouterr().out
    assert server.password not in printed
    id = re.search(r"Graph: +(\w+)", printed)[1]
    examples = (Path(__file__).parents[2] / "examples" / "queries.cypher").read_text(encoding="utf-8")
    queries = re.findall(r"^(MATCH .*?);$", examples, re.DOTALL | re.MULTILINE)
    assert [[tuple(row.values()) for row in store.query(query, graph=id, name="net")] for query in queries] == [
        [("Price#net(int)", 2), ("Price#total()", 1)],
        [("Price#spare()",)],
        [("Price#net(int)", 1)],
        [(["PriceTest#sums()", "Price#total()", "Price#net(int)"],)],
        [("gross", 4)],
    ]


def test_projects_share_a_server_and_cleaning_takes_only_our_unused_graphs(shop, server, store, tmp_path_factory):
    store.query("CREATE (:METHOD {NAME: 'net', graph: 'the user'}), (:PracRepair:GRAPH {graph: 'a colleague'})")
    with open_shop(tmp_path_factory, "sum") as other, CodeGraph(other, server) as second:
        with CodeGraph(shop, server) as first:
            assert callers(first) == ["  6 in total: static int total() { return net(1) + net(2); }"]
            assert callers(second) == ["  6 in sum: static int sum() { return net(1) + net(2); }"]
        assert remove_graphs(server) >= 1
        assert len(store.graphs()) == 1
        assert "read at 3, 4" in get_def_use_of_variable(second, method="Price#net", variable="gross")
    assert remove_graphs(server) == 1
    assert sorted(row["graph"] for row in store.query("MATCH (n) RETURN n.graph AS graph")) == [
        "a colleague",
        "the user",
    ]


@pytest.mark.slow
def test_two_processes_build_and_load_one_graph_once(server, store, tmp_path_factory):
    with open_shop(tmp_path_factory, "twice") as project:
        both = [python(IN_ANOTHER_PROCESS, project.origin, server.uri) for _ in range(2)]
    for process in both:
        process.stdin.write(f"{server.password}\n")
        process.stdin.flush()
    for process in both:
        assert "2 parameter -> read at 3, 4" in process.communicate(timeout=600)[0]
    copies = "MATCH (g:GRAPH), (m:METHOD {graph: g.graph}) WHERE g.project STARTS WITH 'twice' RETURN m.NAME AS name"
    assert store.query(copies) == [{"name": "net"}]
    assert not store.query("MATCH (a)-[edge:AST|CALL]->(b) WITH a, b, count(edge) AS n WHERE n > 1 RETURN n")


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_no_neo4j_outlives_kill_9():
    script = "from pracrepair.cpg_loader.server import PrivateNeo4j; print(PrivateNeo4j().pid, flush=True); input()"
    with python(script) as parent:
        neo4j = psutil.Process(int(parent.stdout.readline()))
        assert is_running(neo4j)
        parent.kill()
    assert ends(neo4j)


def test_closing_a_graph_that_is_being_built_ends_its_processes(shop):
    before = set(psutil.Process().children())
    with CodeGraph(shop) as graph:
        graph.start()
        while not set(psutil.Process().children()) - before:
            time.sleep(0.05)
    with pytest.raises(EnvironmentFault):
        callers(graph)
    assert all(map(ends, set(psutil.Process().children()) - before))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_explore_serves_until_ctrl_c(shop):
    with python(IN_ANOTHER_PROCESS, shop.origin) as process:
        try:
            printed = [process.stdout.readline() for _ in range(8)]
            uri, user, password = (line.split()[-1] for line in printed[1:4])
            with Store(Neo4jServer(uri=uri, username=user, password=password)) as store:
                assert ["Price#net(int)", "src/main/java/Price.java"] in [
                    list(row.values()) for row in store.query(printed[6])
                ]
            children = psutil.Process(process.pid).children()
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert all(map(ends, children))
