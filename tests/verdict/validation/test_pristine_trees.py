"""Nothing that ran before can change a verdict."""

import contextlib
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.project.builds.maven import Maven
from pracrepair.project.copy import folder_watch
from pracrepair.project.copy.compiled_tree import CompiledTree
from pracrepair.project.project import Project
from pracrepair.source.diffs import unified_diff
from pracrepair.system.home import home
from tests.support.command import pracrepair
from tests.support.judging import java_files, open_court
from tests.support.projects import maven_project
from tests.support.running import baseline_of

pytestmark = pytest.mark.jvm

CART = """import java.io.File;
public class Cart {
  public static int boxes(int items, int size) throws Exception {
    return items / size;
  }
}"""
CART_TEST = """public class CartTest {
  @Test public void started() throws Exception {
    assertEquals("3", Files.readString(Path.of("data/size.txt")));
    assertEquals(3, Cart.boxes(7, 3));
  }
}"""
# It passes only on a clean checkout.
EXPORT_TEST = """public class ExportTest {
  @Test public void exports() throws Exception {
    Files.createFile(Path.of("boxes.csv"));
    Files.createFile(Path.of(System.getProperty("java.io.tmpdir"), "boxes.csv"));
    Files.delete(Path.of("data/ticket.txt"));
    assertEquals(2, Cart.boxes(6, 3));
  }
}"""
IMPORTS = ["org.junit.*", "static org.junit.Assert.*", "java.nio.file.*"]
FILES = java_files(IMPORTS, {"Cart": CART}, {"CartTest": CART_TEST, "ExportTest": EXPORT_TEST}) | {
    "data/size.txt": "3",
    "data/ticket.txt": "",
}

BUG = "return items / size;"
RIGHT = "return (items + size - 1) / size;"
TOO_MANY = "return items / size + 1;"
VANDALS = [
    'new File("data/size.txt").delete(); new File("data/size.txt").mkdir(); return 0;',
    'java.nio.file.Files.writeString(new File("data/size.txt").toPath(), "4"); return 0;',
    'new File("target/classes/p/Cart.class").delete(); new File("data").renameTo(new File("gone")); return 0;',
    'new ProcessBuilder("rm", "-rf", new File("").getAbsolutePath()).start().waitFor(); return 0;',
]


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    return maven_project(tmp_path_factory.mktemp("pristine") / "shop", FILES)


@pytest.mark.parametrize("watched", [True, False], ids=["told of changes", "looking for changes"])
def test_what_a_test_or_a_candidate_does_to_the_copy_does_not_reach_the_next(origin, monkeypatch, watched):
    if not watched:
        monkeypatch.setattr(folder_watch.FolderWatch, "changed", lambda _: None)
    with open_court(origin) as court:
        validator = court.validator("CartTest#started")
        for vandal in VANDALS:
            assert validator.judge(court.patch("Cart", BUG, vandal)).outcome != "plausible"
            assert validator.judge(court.patch("Cart", BUG, RIGHT)).outcome == "plausible", vandal
            assert validator.judge(court.patch("Cart", BUG, TOO_MANY)).outcome == "regression", vandal


def test_the_temporary_folder_gets_its_rights_back(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    with contextlib.closing(CompiledTree(tmp_path / "tree", tmp_path / "model", temporary)) as tree, tree.in_use():
        (temporary / "left").touch()
        temporary.chmod(0)
    assert temporary.stat().st_mode & 0o777 == 0o700
    assert not any(temporary.iterdir())


def test_a_second_baseline_is_taken_where_no_test_has_run(origin):
    for _ in range(2):
        with Project.open(origin, with_tests=True) as project:
            project.forget_results()
            assert baseline_of(project).passing == {"p.ExportTest#exports"}


def test_a_build_that_is_slow_unpatched_too_gives_no_verdict(origin):
    with open_court(origin):
        pass
    with open_court(origin, timeout=0.3) as court, pytest.raises(EnvironmentFault, match="Raise build_timeout"):
        court.validator("CartTest#started").confirm(court.patch("Cart", BUG, RIGHT))


def test_the_confirming_build_gets_the_builds_time_limit(origin, monkeypatch):
    limits = []
    run = Maven.run

    def noting_the_limit(maven, job):
        limits.append(job.deadline - time.monotonic())
        return run(maven, job)

    monkeypatch.setattr(Maven, "run", noting_the_limit)
    with open_court(origin, timeout=4321) as court:
        verdict = court.validator("CartTest#started").confirm(court.patch("Cart", BUG, RIGHT))
    assert verdict.outcome == "plausible"
    assert min(limits) > 4000


def kill_after(seconds, *arguments):
    command = [sys.executable, "-m", "pracrepair", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        try:
            running.wait(seconds)
        except subprocess.TimeoutExpired:
            os.kill(running.pid, signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_commands_and_kills_changes_a_verdict(tmp_path, monkeypatch, origin, seed):
    with open_court(origin) as court:
        diffs = [
            unified_diff(court.project.sources, court.patch("Cart", BUG, new)) for new in (RIGHT, TOO_MANY, *VANDALS)
        ]
    right, too_many, *vandals = [tmp_path / f"{number}.diff" for number in range(len(diffs))]
    for file, diff in zip((right, too_many, *vandals), diffs, strict=True):
        file.write_bytes(diff)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "tools").symlink_to(home() / "tools")
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "home"))

    choose = random.Random(seed)
    history = []
    for _ in range(5):
        command = choose.choice(
            [
                ["fix", "--guess", origin, "--model", "none", "--max-time", "25"],
                ["locate", origin],
                ["check", origin, *choose.choices(vandals, k=20), "--quick"],
                ["check", origin, choose.choice(vandals)],
            ]
        )
        seconds = choose.choice([choose.uniform(0.5, 8), 900])
        history.append((command[0], seconds))
        kill_after(seconds, *command)
        if choose.random() < 0.3 or len(history) == 5:
            results = pracrepair("check", origin, right, too_many, "--json").json["results"]
            assert [result["verdict"] for result in results] == ["plausible", "regression"], history
