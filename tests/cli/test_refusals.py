"""Bad input and a broken machine: one message, the right exit code, and no model call."""

import os
import shutil
import subprocess
import sys

import pytest

from pracrepair.cli.arguments import parse
from pracrepair.toolchain.jdk import default_jdk
from tests.support.command import pracrepair, snapshot
from tests.support.endpoint import Endpoint
from tests.support.shop import FIXED, PACKER, shop_project


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return shop_project(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def refused():
    def run(project, *arguments, code, env=None):
        before = snapshot(project) if project.is_dir() else None
        with Endpoint(["never asked"]) as server:
            ran = pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json", *arguments, env=env)
        assert (ran.code, server.requests, ran.stderr.count("pracrepair: ")) == (code, [], 1), ran.stderr
        assert before is None or snapshot(project) == before
        return ran.json["reason"]

    return run


def test_a_path_that_is_no_project(refused, tmp_path):
    assert "does not exist" in refused(tmp_path / "nowhere", code=2)
    assert "pom.xml" in refused(tmp_path, code=2)


@pytest.mark.jvm
def test_a_project_that_does_not_compile_and_no_model(tmp_path):
    ran = pracrepair("fix", shop_project(tmp_path, {PACKER: FIXED.replace("free--;", "free--")}), "--json")
    assert ran.code == 2
    assert "Packer.java" in ran.json["reason"]
    assert "';' expected" in ran.json["reason"]


@pytest.mark.jvm
@pytest.mark.slow
def test_a_model_that_gives_no_usable_patch_for_the_build_is_not_asked_for_long(tmp_path):
    project = shop_project(tmp_path, {PACKER: FIXED.replace("free--;", "free--")})
    with Endpoint(lambda request: "no patch") as server:
        ran = pracrepair("fix", project, "--model", "m", "--base-url", server.url, "--json")
    assert (ran.code, len(server.requests)) == (1, 6)
    assert "no usable patch" in ran.json["reason"]


@pytest.mark.jvm
def test_a_project_with_no_failing_test(refused, tmp_path):
    assert "Nothing to repair: no test fails (2 passed)" in refused(shop_project(tmp_path, {PACKER: FIXED}), code=2)


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--at", "Packer#box"], "Packer declares no method box. Did you mean boxes?"),
        (["--at", "Packer.java:400"], "the file has 20 lines"),
        (["--test", "PackerTest#nothingNeedsNoBox"], "does not fail. Failing are: shop.PackerTest#fullBoxes"),
        (["--variant", "best"], "choose one of default, paper"),
    ],
)
def test_an_argument_that_names_nothing(refused, shop, arguments, message):
    assert message in refused(shop, *arguments, code=2)


@pytest.mark.slow
def test_a_missing_jdk(refused, shop, tmp_path):
    assert "holds no JDK" in refused(shop, code=3, env={"JAVA_HOME": tmp_path})
    assert "No JDK was found" in refused(shop, code=3, env={"JAVA_HOME": "", "PATH": tmp_path})


@pytest.mark.jvm
def test_a_missing_maven(refused, tmp_path):
    env = {"JAVA_HOME": default_jdk().home, "PATH": tmp_path}
    assert "Maven was not found" in refused(shop_project(tmp_path / "unbuilt"), code=3, env=env)


def test_a_missing_key_leaves_a_run_to_resume(shop):
    ran = pracrepair("fix", shop, "--model", "gpt-4o")
    assert (ran.code, ran.stdout) == (3, b"")
    assert "needs a key. Set OPENAI_API_KEY" in ran.stderr
    assert "Building" not in ran.stderr
    assert "pracrepair resume" in ran.stderr


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("unshare") or os.getuid() != 0, reason="needs root, to mount a small disk")
def test_a_full_disk_is_named_and_the_run_can_go_on_once_there_is_room(shop, tmp_path, pracrepair_home):
    script = (
        'mount -t tmpfs -o size=100k disk "$PRACREPAIR_HOME" && ln -s "$1" "$PRACREPAIR_HOME/tools" || exit\n'
        '"$0" -m pracrepair fix "$2" --model none --guess; echo "first: $?" >&2\n'
        'mount -o remount,size=200m "$PRACREPAIR_HOME" && "$0" -m pracrepair resume; echo "second: $?" >&2'
    )
    project = shop_project(tmp_path / "shop", {PACKER: FIXED.replace("free < 3", "free > 3")})
    (tmp_path / "disk").mkdir()
    command = ["unshare", "--mount", "sh", "-c", script, sys.executable, pracrepair_home / "tools", project]
    env = os.environ | {"PRACREPAIR_HOME": str(tmp_path / "disk")}
    said = subprocess.run(command, env=env, capture_output=True, text=True, check=False).stderr
    assert ("first: 3" in said, "second: 0" in said, "Traceback" in said) == (True, True, False), said
    assert "space" in said.partition("first: 3")[0]


def test_a_stored_run_that_is_missing_damaged_or_too_new(tmp_path):
    env = {"PRACREPAIR_HOME": tmp_path}
    for name, content in (("newer", '{"format": 99}'), ("torn", '{"form')):
        (tmp_path / "runs" / name).mkdir(parents=True)
        (tmp_path / "runs" / name / "state.json").write_text(content)
    for command, message in (
        (["resume"], "No run is unfinished"),
        (["apply", "other"], "There is no run other"),
        (["resume", "newer"], "has format 99, from a later release"),
        (["show", "torn"], "is damaged"),
    ):
        ran = pracrepair(*command, env=env)
        assert (ran.code, message in ran.stderr) == (2, True), ran.stderr


def test_build_arguments_may_look_like_flags_and_the_project_may_follow_them(tmp_path):
    args = parse(["fix", "--build-arg", "-Pci", "-s", "my settings.xml", "--json", str(tmp_path), "--test", "A#b"])
    assert (args.build_args, args.json) == (["-Pci", "-s", "my settings.xml"], True)
    assert (args.test, args.project) == (["A#b"], str(tmp_path))


def test_help_imports_nothing_heavy():
    imported = pracrepair("--help", entry=("-X", "importtime", "-m", "pracrepair")).stderr
    assert "pracrepair.cli.arguments" in imported
    assert [name for name in ("pydantic", "langgraph", "langchain", "neo4j") if name in imported] == []
