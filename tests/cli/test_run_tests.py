"""`pracrepair test`, and what a terminal and a log show meanwhile."""

import json
import os
import pty
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.build_tools import put_on_path
from tests.support.command import pracrepair, snapshot
from tests.support.processes import ends
from tests.support.projects import GRADLE_BUILD, junit_class, parent_pom, pom, price, price_test, write_files

pytestmark = pytest.mark.jvm

PRICE = "shop.PriceTest#isTwo"
OTHER = junit_class("OtherTest", "@Test public void passes() {}", "app/")
COMMAND = [sys.executable, "-m", "pracrepair", "test"]


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    poms = {"pom.xml": parent_pom("core", "app"), "core/pom.xml": pom("core")}
    poms["app/pom.xml"] = pom("app", dependencies=["org.example:core:1"])
    return write_files(tmp_path_factory.mktemp("modules"), poms | price(1, "core/") | price_test("app/") | OTHER)


@pytest.fixture
def project(modules):
    return write_files(modules, price(1, "core/"))


def test_a_terminal_gets_a_live_line_with_the_module_and_the_log_can_be_tailed(project):
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    with subprocess.Popen([*COMMAND, project], stdout=subprocess.PIPE, stderr=terminal, env=environment) as command:
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):
            while chunk := os.read(reader, 4096):
                shown += chunk
        assert command.stdout.read().startswith(b"1 failing, 1 passed.")
    os.close(reader)
    assert b"Maven is at work in app" in shown
    assert b"\x1b[2K" in shown
    assert b"build.log" in shown


def test_each_command_goes_on_from_the_last_even_inside_a_module(project):
    before = snapshot(project)
    red = pracrepair("test", "--json", cwd=project / "app/src/test")
    assert (red.code, red.json["failing"], red.json["passed"]) == (1, [PRICE], 1)
    assert red.json["seconds"] > 0
    assert "\x1b" not in red.stderr
    assert snapshot(project) == before
    write_files(project, price(2, "core/"))
    green = pracrepair("test", project)
    assert (green.code, "build.log" in green.stderr) == (0, False)
    assert f"no edit can affect them: 1 test.\nNewly passing:\n  {PRICE}" in green.text
    assert pracrepair("test", project, "--all", "--json").json["ran"] == 2


def test_a_compile_error_and_an_unknown_test_are_refused(project):
    unknown = pracrepair("test", project, "--test", "PriceTest#isTow")
    assert (unknown.code, "isTwo" in unknown.stderr) == (2, True)
    write_files(project, price("two", "core/"))
    broken = pracrepair("test", project, "--json")
    assert (broken.code, broken.json["status"]) == (2, "refused")
    assert "Price.java:4" in broken.json["reason"]


def test_watch_answers_each_save_and_leaves_no_jvm(project):
    with subprocess.Popen([*COMMAND, project, "--watch", "--json"], stdout=subprocess.PIPE) as command:
        try:
            assert json.loads(command.stdout.readline())["failing"] == [PRICE]
            write_files(project, price("two", "core/"))
            assert "does not compile" in json.loads(command.stdout.readline())["reason"]
            write_files(project, price(2, "core/"))
            assert json.loads(command.stdout.readline())["newly_passing"] == [PRICE]
            children = psutil.Process(command.pid).children(recursive=True)
        finally:
            command.send_signal(signal.SIGINT)
    assert command.returncode == 0
    assert children and ends(*children)


@pytest.mark.slow
def test_a_parent_pom_beside_the_project(tmp_path):
    parent = pom("parent", pom_extra="<packaging>pom</packaging>")
    child = """<project><modelVersion>4.0.0</modelVersion><artifactId>shop</artifactId><parent>
      <groupId>org.example</groupId><artifactId>parent</artifactId><version>1</version>
      <relativePath>../parent</relativePath></parent></project>"""
    write_files(tmp_path, {"parent/pom.xml": parent, "shop/pom.xml": child} | price(1, "shop/") | price_test("shop/"))
    assert pracrepair("test", "--json", cwd=tmp_path / "shop").json["failing"] == [PRICE]
    write_files(tmp_path, {"parent/pom.xml": parent.replace("<properties>", "<properties><skipTests>true</skipTests>")})
    skipped = pracrepair("test", "--json", cwd=tmp_path / "shop").json
    assert (skipped["failing"], skipped["passed"], bool(skipped["not_run"])) == ([], 0, True)


def test_gradle_builds_the_projects_that_a_test_needs_and_is_not_asked_again_after_an_edit(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    files = {"settings.gradle": "include 'core', 'app', 'apart'", "core/build.gradle": GRADLE_BUILD}
    files |= {"app/build.gradle": GRADLE_BUILD + "dependencies { implementation project(':core') }"}
    files |= {"apart/build.gradle": GRADLE_BUILD, "core/src/main/resources/notes.txt": "a"} | price("?", "apart/")
    project = write_files(tmp_path, files | price(1, "core/") | price_test("app/"))
    assert pracrepair("test", "--test", "PriceTest", "--json", cwd=project / "app").json["failing"] == [PRICE]
    write_files(project, price(2, "core/") | {"core/src/main/resources/notes.txt": "b"})
    green = pracrepair("test", project, "--test", "PriceTest", "--json")
    assert (green.json["newly_passing"], "build.log" in green.stderr) == ([PRICE], False)
