"""The benchmark `recent`: its file, its split and its commands. No test names or runs a locked bug."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from pracrepair.errors import UsageError
from pracrepair.eval import recent
from pracrepair.eval.datasets import open_benchmark
from pracrepair.eval.recent.manifest import HALVES, Build, Manifest, RecentBug, packaged_manifest, read_manifest
from tests.support.command import pracrepair

ROOT = Path(__file__).parents[2]
MINER = ("-m", "pracrepair.eval.recent")
# SHA-256 of these names begins with an even byte, and with an odd one.
OPEN_CLASS, LOCKED_CLASS = "shop.Cart", "shop.Till"


def bug(number, *fix):
    return RecentBug(
        id=f"Shop-r{number}", artifact="g:shop", buggy="1", fixed="2", triggering_tests=("T#t",), failure="E", fix=fix
    )


@pytest.fixture
def mined(tmp_path):
    bugs = (bug(1, f"{OPEN_CLASS}#f()"), bug(2, f"{LOCKED_CLASS}#f()"))
    Manifest(bugs=bugs, builds={"g:shop:1": Build()}).write(tmp_path / "mined.json")
    return tmp_path / "mined.json"


def ids(benchmark):
    return [bug.id for bug in benchmark.bugs()]


def test_the_packaged_bugs_are_many_and_no_library_has_more_than_half():
    counts = Counter(bug.artifact.partition(":")[2] for bug in packaged_manifest().bugs)
    assert counts.total() >= 60
    assert len(counts) >= 4
    assert max(counts.values()) <= counts.total() / 2
    assert counts.keys().isdisjoint({"commons-validator", "jsoup"})


@pytest.mark.parametrize("half", HALVES)
def test_each_packaged_file_holds_only_its_half(half):
    halves = {bug.half for bug in read_manifest(Path(recent.__file__).with_name(f"{half}.json")).bugs}
    assert halves == {half}


def test_the_outer_class_decides_the_half_and_one_locked_class_locks_a_bug():
    assert bug(1, f"{OPEN_CLASS}#f()", f"{OPEN_CLASS}$Inner#size").half == "development"
    assert bug(1, f"{LOCKED_CLASS}$Inner#g(int)").half == "locked"
    assert bug(1, f"{OPEN_CLASS}#f()", f"{LOCKED_CLASS}#f()").half == "locked"


def test_the_benchmark_is_the_locked_half_unless_a_split_is_named():
    assert {bug.split for bug in open_benchmark("recent").bugs()} == {"locked"}
    assert {bug.split for bug in open_benchmark("recent", split="development").bugs()} == {"development"}
    assert len(open_benchmark("recent", split="all").bugs()) == len(packaged_manifest().bugs)
    with pytest.raises(UsageError, match="Give locked, development or all"):
        open_benchmark("recent", split="dev")


def test_a_file_of_your_own_is_run_whole_and_under_another_name(mined):
    assert ids(open_benchmark("recent", mined)) == ["Shop-r1", "Shop-r2"]
    assert ids(open_benchmark("recent", mined, "development")) == ["Shop-r1"]
    assert open_benchmark("recent", mined).name != open_benchmark("recent").name


def test_split_writes_each_half_to_a_file(mined, tmp_path):
    assert pracrepair("split", mined, tmp_path, entry=MINER).text == "development: 1\nlocked: 1\n"
    assert [bug.id for bug in read_manifest(tmp_path / "locked.json").bugs] == ["Shop-r2"]


def test_split_can_keep_only_the_first_bugs_of_each_library(mined, tmp_path):
    other = bug(3, f"{OPEN_CLASS}#g()").model_copy(update={"id": "Bank-r1", "artifact": "g:bank"})
    read_manifest(mined).joined(Manifest(bugs=(other,), builds={"g:bank:1": Build()})).write(mined)
    assert pracrepair("split", mined, tmp_path, "--most", "1", entry=MINER).text == "development: 2\nlocked: 0\n"
    assert [bug.id for bug in read_manifest(tmp_path / "development.json").bugs] == ["Shop-r1", "Bank-r1"]
    assert "1 or more" in pracrepair("split", mined, tmp_path, "--most", "0", entry=MINER).stderr


def test_a_new_bug_gets_the_next_number_of_its_library(mined):
    assert read_manifest(mined).next_id("g:shop") == "Shop-r3"
    assert read_manifest(mined).next_id("org.apache.commons:commons-lang3") == "Lang-r1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Invalid JSON"),
        ('{"bug": []}', "Extra inputs"),
        (json.dumps({"bugs": [bug(1, "A#f()").model_dump()]}), "the build of Shop-r1 is missing"),
    ],
    ids=["empty", "misspelt", "no build"],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "bugs.json").write_text(content)
    with pytest.raises(UsageError, match=cause):
        read_manifest(tmp_path / "bugs.json")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("g:other", "1", "1"), "two different versions"),
        (("g:shop", "1", "3"), "already holds the bugs of g:shop:1"),
        (("shop", "1", "2"), "Give GROUP:ARTIFACT"),
    ],
)
def test_the_miner_refuses_a_wrong_request_and_keeps_the_file(mined, arguments, cause):
    before = mined.read_bytes()
    ran = pracrepair("mine", *arguments, "--out", mined, entry=MINER)
    assert ran.code == UsageError.exit_code
    assert cause in ran.stderr
    assert mined.read_bytes() == before


@pytest.mark.jvm
@pytest.mark.slow
def test_mining_two_published_releases_again_gives_the_packaged_bug_and_maven_proves_it(tmp_path):
    packaged = packaged_manifest().only("development").bug("Cli-r1")
    pracrepair("mine", packaged.artifact, packaged.buggy, packaged.fixed, "--out", tmp_path / "cli.json", entry=MINER)
    assert read_manifest(tmp_path / "cli.json").bugs == (packaged,)
    command = [sys.executable, "-m", "benchmarks.prove_bugs", "--data", tmp_path / "cli.json", "--suite", "--maven"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900, check=False)
    assert done.stdout.endswith("1 of 1 proven\n"), done.stdout + done.stderr


@pytest.mark.jvm
@pytest.mark.slow
def test_maven_runs_a_suite_whose_extension_of_junit_names_an_older_launcher():
    command = [sys.executable, "-m", "benchmarks.prove_bugs", "--recent", "--maven", "Lang-r1"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900, check=False)
    assert done.stdout.endswith("1 of 1 proven\n"), done.stdout + done.stderr
