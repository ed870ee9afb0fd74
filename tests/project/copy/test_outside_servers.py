"""Changed code reaches only the servers that its own test run started, unless the user allows others."""

import contextlib
import os
import pty
import select
import socket
import subprocess
import sys
import tomllib

import pytest

from pracrepair.errors import ServersNotAllowed
from pracrepair.project.copy import landlock
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.testing.jvm.runner import Limits
from tests.support.build_tools import jdk_home, put_on_path
from tests.support.command import pracrepair
from tests.support.judging import Court, java_files, open_plain_court
from tests.support.ports import free_port
from tests.support.projects import GRADLE_BUILD, changes, plain_project, price, price_test, write_files
from tests.support.running import service_of

pytestmark = pytest.mark.jvm

IMPORTS = ["org.junit.*", "static org.junit.Assert.*", "java.io.*", "java.net.*", "java.nio.channels.*"]
JOB = """import java.net.*; import java.nio.*; import java.nio.channels.*;
public class Job {
  static boolean isOld(int days) throws Exception {
    if (days > 30) return true;
    return false;
  }
  public static void main(String[] port) throws Exception {
    new Socket("127.0.0.1", Integer.parseInt(port[0])).close();
  }
}"""
TARGET = "public class JobTest { @Test public void ages() throws Exception { SET_UP assertTrue(Job.isOld(30)); } }"
CHILD_SERVER = "import socket; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1]); s.accept()"
OWN_SERVERS = f"""try (ServerSocket server = new ServerSocket(0)) {{
      new Socket("localhost", server.getLocalPort()).close();
    }}
    try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0))) {{
      SocketChannel.open(server.getLocalAddress()).close();
    }}
    try (DatagramSocket server = new DatagramSocket(); DatagramSocket client = new DatagramSocket()) {{
      client.send(new DatagramPacket(new byte[1], 1, InetAddress.getLoopbackAddress(), server.getLocalPort()));
    }}
    Process child = new ProcessBuilder("{sys.executable}", "-uc", "{CHILD_SERVER}").start();
    new Socket("127.0.0.1", new java.util.Scanner(child.getInputStream()).nextInt()).close();
    assertThrows(ConnectException.class, () -> new Socket("127.0.0.1", CLOSED));"""

TO = 'new InetSocketAddress("127.0.0.1", PORT)'
PACKET = f"new DatagramPacket(new byte[1], 1, {TO})"
WAYS = {
    'new Socket("127.0.0.1", PORT)': "tcp",
    'new URL("http://127.0.0.1:PORT").openConnection(Proxy.NO_PROXY).connect()': "tcp",
    f'new Socket(new Proxy(Proxy.Type.SOCKS, {TO})).connect(InetSocketAddress.createUnresolved("db", 1), 99)': "tcp",
    f"SocketChannel.open({TO})": "tcp",
    f"SocketChannel.open().socket().connect({TO})": "tcp",
    f"AsynchronousSocketChannel.open().connect({TO}).get()": "tcp",
    'new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path"),'
    ' "p.Job", "PORT").start().waitFor()': "tcp",
    f"new DatagramSocket().send({PACKET})": "udp",
    f"DatagramChannel.open().socket().send({PACKET})": "udp",
    f"DatagramChannel.open().send(ByteBuffer.allocate(1), {TO})": "udp",
    f"DatagramChannel.open().connect({TO}).write(ByteBuffer.allocate(1))": "udp",
    'SocketChannel.open(UnixDomainSocketAddress.of("PORT"))': "unix",
}


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0), backlog=1000) as listening:
        yield listening


def visits(server):
    """How many connections or packets have come since the last call."""
    server.setblocking(False)
    count = 0
    with contextlib.suppress(BlockingIOError):
        while True:
            server.recv(9) if server.type == socket.SOCK_DGRAM else server.accept()[0].close()
            count += 1
    return count


def visiting(server):
    return f'new Socket("127.0.0.1", {server.getsockname()[1]}).close();'


def shop(folder, set_up="", **other_tests):
    tests = {"JobTest": TARGET.replace("SET_UP", set_up), **other_tests}
    return plain_project(folder / "shop", java_files(IMPORTS, {"Job": JOB}, tests))


@pytest.mark.parametrize("java", [17, *(pytest.param(version, marks=pytest.mark.slow) for version in (8, 25))])
def test_a_patch_reaches_the_servers_of_its_own_run_and_no_other(tmp_path, monkeypatch, server, java):
    if java != 17:
        monkeypatch.setenv("JAVA_HOME", str(jdk_home(java)))
    with (
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX) as unix,
        open_plain_court(shop(tmp_path, OWN_SERVERS.replace("CLOSED", str(free_port())))) as court,
    ):
        udp.bind(("127.0.0.1", 0))
        right = court.patch("Job", "> 30", ">= 30")
        assert court.validator("JobTest#ages").judge(right).outcome == "plausible"
        assert not court.project.build_and_test(right).report.failures

        places = {"tcp": str(server.getsockname()[1]), "udp": str(udp.getsockname()[1]), "unix": unix.getsockname()}
        for way, protocol in WAYS.items():
            if protocol == "unix" and java == 8:
                continue
            patch = court.patch("Job", "return false;", f"{way.replace('PORT', places[protocol])}; return true;")
            compilation = court.service.compile(patch)
            assert compilation.ok, compilation.diagnostics
            with pytest.raises(ServersNotAllowed, match=places[protocol]):
                court.service.judge(["p.JobTest"], compilation, Limits())
            court.project.servers.forget()
        assert [visits(each) for each in (server, udp, unix)] == [0, 0, 0]


@pytest.mark.slow
@pytest.mark.skipif(not landlock.available(), reason="only Landlock's sandbox holds other programs")
def test_a_program_that_the_tests_start_is_held_too(tmp_path, server):
    def client(port):
        script = "import socket, sys; socket.create_connection(('127.0.0.1', sys.argv[1]))"
        return f'new ProcessBuilder("{sys.executable}", "-c", "{script}", "" + {port}).start().waitFor()'

    own = f"try (ServerSocket own = new ServerSocket(0)) {{ assertEquals(0, {client('own.getLocalPort()')}); }}"
    with open_plain_court(shop(tmp_path, own)) as court:
        validator = court.validator("JobTest#ages")
        assert validator.judge(court.patch("Job", "> 30", ">= 30")).outcome == "plausible"
        reaching = court.patch("Job", "return false;", f"{client(server.getsockname()[1])}; return true;")
        for judge in (validator.judge, validator.confirm):
            with pytest.raises(ServersNotAllowed, match=f"127.0.0.1:{server.getsockname()[1]}"):
                judge(reaching)
            court.project.servers.forget()
    assert visits(server) == 0


@pytest.mark.slow
def test_gradles_own_connections_are_no_use_of_a_server(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    files = {"settings.gradle": "", "build.gradle": GRADLE_BUILD, **price(1), **price_test()}
    with Project.open(write_files(tmp_path, files), with_tests=True) as project:
        assert set(project.build_and_test(changes(price(2))).report.passing) == {"shop.PriceTest#isTwo"}


@pytest.mark.slow
def test_nettys_native_transport_is_held_too(tmp_path, server):
    connects = f"""new io.netty.bootstrap.Bootstrap().group(new io.netty.channel.epoll.EpollEventLoopGroup(1))
        .channel(io.netty.channel.epoll.EpollSocketChannel.class).handler(new io.netty.channel.ChannelDuplexHandler())
        .connect("127.0.0.1", {server.getsockname()[1]}).sync();"""
    files = java_files(IMPORTS, {"Job": JOB}, {"JobTest": TARGET.replace("SET_UP", connects)})
    project = plain_project(tmp_path, files, "io.netty:netty-all:4.1.68.Final")
    with open_plain_court(project) as court, pytest.raises(ServersNotAllowed):
        court.validator("JobTest#ages").judge(court.patch("Job", "> 30", ">= 30"))
    assert visits(server) == 1


@pytest.mark.slow
def test_a_run_stops_before_its_first_candidate_and_resumes_once_allowed(tmp_path, server):
    project, address = shop(tmp_path, visiting(server)), f"127.0.0.1:{server.getsockname()[1]}"
    stopped = pracrepair("fix", project, "--model", "none", "--guess", "--json")
    assert (stopped.code, stopped.json["status"]) == (3, "stopped")
    assert address in stopped.json["reason"]
    assert f"pracrepair resume {stopped.json['run']} --allow-services" in stopped.stderr
    assert pracrepair("resume", stopped.json["run"]).code == 3
    assert pracrepair("resume", stopped.json["run"], "--allow-services", "--json").json["status"] == "plausible"


@pytest.mark.slow
def test_the_commands_that_need_no_changed_code_still_work(tmp_path, server):
    project = shop(tmp_path, visiting(server))
    path = project / "src/main/java/p/Job.java"
    for code in (path.read_text().replace("> 30", ">= 30"), path.read_text()):
        path.write_text(code)
        for command in ("init", "add .", "-c user.name=a -c user.email=a@example.org commit -m Work"):
            subprocess.run(["git", *command.split()], cwd=project, check=True, capture_output=True)
    assert "1 failing" in pracrepair("test", project).text
    for command in (["locate"], ["why", "--verbose"]):
        ran = pracrepair(*command, project)
        assert (ran.code, "isOld" in ran.text) == (0, True), ran.stderr
    assert "The history was not searched" in ran.text


@pytest.mark.slow
def test_a_server_that_only_the_confirming_build_meets_is_refused_and_named(tmp_path, server):
    other = f"public class StoreTest {{ @Test public void stores() throws Exception {{ {visiting(server)} }} }}"
    folder = shop(tmp_path, StoreTest=other)
    options = BuildOptions(modules=tomllib.loads((folder / "pracrepair.toml").read_text())["module"])
    with Project.open(folder, options) as project, service_of(project) as service:
        service_of(project).results.build(["p.JobTest"])
        court = Court(project, service)
        validator, right = court.validator("JobTest#ages"), court.patch("Job", "> 30", ">= 30")
        assert validator.judge(right, targets_only=True).outcome == "plausible"
        with pytest.raises(ServersNotAllowed, match=str(server.getsockname()[1])):
            validator.confirm(right)
    assert visits(server) == 0


@pytest.mark.slow
def test_a_yes_on_the_terminal_is_remembered_for_that_address(tmp_path, server):
    project = shop(tmp_path, visiting(server))
    terminal, screen = pty.openpty()
    with os.fdopen(terminal, "wb", buffering=0) as keyboard, os.fdopen(screen, "wb"):
        keyboard.write(b"y\n")
        fix = [sys.executable, "-m", "pracrepair", "fix", project, "--model", "none", "--guess"]
        with subprocess.Popen(fix, stdin=screen, stderr=screen, stdout=subprocess.PIPE) as run:
            while run.poll() is None:
                if select.select([terminal], [], [], 0.1)[0]:
                    os.read(terminal, 1 << 16)
            write_files(tmp_path, {"fix.diff": run.stdout.read()})
    assert run.returncode == 0
    assert pracrepair("check", project, tmp_path / "fix.diff", "--quick").code == 0
    with socket.create_server(("127.0.0.1", 0)) as another:
        shop(tmp_path, visiting(another))
        refused = pracrepair("check", project, tmp_path / "fix.diff", "--quick")
        assert (refused.code, f":{another.getsockname()[1]}" in refused.stderr) == (3, True)
