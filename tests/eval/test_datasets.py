import json
import sys
from collections import Counter

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.eval.datasets import open_benchmark
from pracrepair.eval.datasets.defects4j import split_of
from pracrepair.eval.ground_truth import GroundTruth
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.settings import load_settings
from pracrepair.toolchain.jars import fetch_jars
from tests.support.command import snapshot
from tests.support.projects import write_files
from tests.support.shop import FILES, FIXED, PACKER, TARGET, shop_project
from tests.support.shop_history import DEVELOPERS_FIX, TEST, commit, listing, shop_repository


def produce(benchmark, tmp_path):
    (tmp_path / "made").mkdir()
    return benchmark.produce(benchmark.bugs()[0], tmp_path / "made")


def test_a_fixing_commit_gives_its_tests_with_the_code_before_it(tmp_path):
    origin = shop_repository(tmp_path / "r\u00e9 po", inside="services/shop")
    before = snapshot(tmp_path / "r\u00e9 po")
    file = listing(tmp_path / "bugs.jsonl", {"id": 7, "project": origin.relative_to(tmp_path), "commit": "HEAD"})
    case = produce(open_benchmark(str(file)), tmp_path)
    assert [(case.project / path).read_text() for path in (PACKER, TEST)] == [FILES[PACKER], FILES[TEST]]
    assert case.fix == {PACKER: DEVELOPERS_FIX.encode()}
    assert not list((tmp_path / "made").rglob(".git"))
    assert snapshot(tmp_path / "r\u00e9 po") == before


@pytest.mark.parametrize(("revision", "message"), [("nowhere", "git failed"), ("HEAD", "changes no production Java")])
def test_a_commit_that_fixes_nothing_is_refused(tmp_path, revision, message):
    origin = shop_repository(tmp_path / "repo")
    write_files(origin, {TEST: "class Other {}"})
    commit(origin)
    file = listing(tmp_path / "bugs.jsonl", {"id": "a", "project": origin, "commit": revision})
    with pytest.raises(UsageError, match=message):
        produce(open_benchmark(str(file)), tmp_path)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_list_is_read_as_editors_and_exports_save_it(tmp_path, encoding, newline):
    text = '# Ours\n{"id": "a", "project": "one", "notes": "\u2028"}\n\n{"id": " b", "project": "two ", "group": null}'
    (tmp_path / "bugs.jsonl").write_text(text, encoding, newline=newline)
    bugs = open_benchmark(str(tmp_path / "bugs.jsonl")).bugs()
    assert [(bug.id, bug.group) for bug in bugs] == [("a", "one"), ("b", "two")]


def test_one_test_needs_no_list_and_a_misspelt_key_is_named(tmp_path, caplog):
    row = {"id": "a", "project": ".", "tests": TARGET, "at": "", "comit": "HEAD", "notes": "mine"}
    case = produce(open_benchmark(str(listing(tmp_path / "bugs.jsonl", row))), tmp_path)
    assert (case.tests, case.at) == ((TARGET,), ())
    assert caplog.messages == [f"{tmp_path / 'bugs.jsonl'}, line 1: comit is ignored. Did you mean commit?"]


@pytest.mark.parametrize(
    ("line", "message"),
    [("{", "Invalid JSON"), ('{"id": "b"}', "project: Field required"), ('{"id": "a", "project": "."}', "the id a")],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, line, message):
    (tmp_path / "bugs.jsonl").write_text('{"id": "a", "project": "."}\n' + line)
    with pytest.raises(UsageError, match=f"line 2: {message}"):
        open_benchmark(str(tmp_path / "bugs.jsonl"))


def rwb_folder(data, first_line=5, space=" "):
    checkout = shop_project(data / "Shop" / "12f", {PACKER: FIXED.replace("\n", "\r\n").encode()})
    write_files(checkout, {"target/classes/Fixed.class": "", ".git/HEAD": ""})
    buggy, fix = ("\n".join(text.splitlines()[4:-1]).replace(" ", space) for text in (FILES[PACKER], FIXED))
    entry = {"buggy": buggy, "fix": fix, "start": first_line, "end": 19, "location": [], "fixed_class_path": PACKER}
    (data / "RWB-V2.0.json").write_text(json.dumps({"Shop-12": entry}))
    return open_benchmark("rwb", data, "2.0")


@pytest.mark.parametrize("space", [" ", "\xa0"])
def test_rwb_puts_the_buggy_method_back_into_the_fixed_revision(tmp_path, space):
    case = produce(rwb_folder(tmp_path / "rwb", space=space), tmp_path)
    assert (case.project / PACKER).read_bytes() == FILES[PACKER].replace("\n", "\r\n").encode()
    assert sorted(path.name for path in case.project.iterdir()) == ["pom.xml", "src"]
    assert GroundTruth(case).statements() == [f"{PACKER}:10", f"{PACKER}:15"]


def test_an_rwb_checkout_at_another_revision_is_refused(tmp_path):
    with pytest.raises(UsageError, match="are not the fixed method"):
        produce(rwb_folder(tmp_path / "rwb", first_line=6), tmp_path)


def test_a_bad_rwb_entry_is_named_with_its_field(tmp_path):
    with pytest.raises(UsageError, match=r"form\. Shop-12: start: Input should be a valid integer\. Correct it"):
        rwb_folder(tmp_path / "rwb", first_line=None)


# Defects4J's data is too large for a test. This stand-in answers as its documentation and source say the command does.
STAND_IN = """
import os, pathlib, shutil, subprocess, sys
command, flags = sys.argv[1], dict(zip(sys.argv[2::2], sys.argv[3::2]))
work = flags.get("-w")
if command == "pids":
    print("Lang\\nCsv\\nCollections")
elif command == "checkout":
    assert (flags["-p"], flags["-v"]) == ("Lang", "1b")
    shutil.copytree(ORIGIN, work)
    for version, revision in (("FIXED", "HEAD^"), ("BUGGY", "HEAD")):
        subprocess.run(["git", "-C", work, "tag", f"D4J_Lang_1_{version}_VERSION", revision], check=True)
elif command == "compile":
    os.makedirs(f"{work}/build/shop")
    pathlib.Path(work, "build/shop/generated.txt").touch()
    pathlib.Path(work, "build/shop/Packer.class").write_text("stale")
else:
    answers = {
        "Lang": "1\\n3\\n", "Csv": "1\\n", "Collections": "1\\n25\\n",
        "dir.src.classes": "src/main/java", "dir.src.tests": "src/test/java",
        "dir.bin.classes": "build", "dir.bin.tests": "build-tests",
        "cp.test": os.pathsep.join([f"{work}/build", f"{work}/build-tests", f"{work}/lib/missing.jar", *JARS]),
        "tests.trigger": "shop.PackerTest::fullBoxesHoldThree", "tests.all": "shop.PackerTest",
    }
    print("Running ant (export)...... OK", file=sys.stderr)
    pathlib.Path(flags["-o"]).write_text(answers[flags["-p"]])
"""


@pytest.mark.jvm
def test_a_defects4j_checkout_becomes_a_project_that_builds_and_fails_its_triggering_test(tmp_path):
    origin = shop_repository(tmp_path / "origin")
    write_files(origin, {PACKER: FILES[PACKER]})
    commit(origin)
    jars = list(map(str, fetch_jars(["junit:junit:4.13.2"])))
    script = f"#!{sys.executable}\nORIGIN, JARS = {str(origin)!r}, {jars!r}{STAND_IN}"
    write_files(tmp_path, {"d4j/framework/bin/defects4j": script})
    (tmp_path / "d4j/framework/bin/defects4j").chmod(0o755)

    benchmark = open_benchmark("defects4j", tmp_path / "d4j")
    assert [f"{bug.id} {bug.split}" for bug in benchmark.bugs()] == [
        *("Lang-1 1.2", "Lang-3 1.2", "Csv-1 2.0", "Collections-25 2.0")
    ]
    case = produce(benchmark, tmp_path)
    assert (case.tests, case.fix, GroundTruth(case).scenario) == ((TARGET,), {PACKER: DEVELOPERS_FIX.encode()}, "SF")
    assert not (case.project / ".git").exists()
    with Project.open(case.project, BuildOptions(modules=load_settings(case.project).module)) as project:
        assert [failure.id for failure in project.baseline().failures] == [TARGET]
        settings = project.layout.modules[0].tests
        assert settings.environment == {"TZ": "America/Los_Angeles"}
        assert any((entry / "shop/generated.txt").is_file() for entry in settings.class_path)


def test_split_1_2_has_the_papers_391_bugs():
    last = {"Chart": 26, "Closure": 176, "Lang": 65, "Math": 106, "Mockito": 38, "Time": 27}
    deprecated = {("Closure", 63), ("Closure", 93), ("Lang", 2), ("Time", 21)}
    bugs = {(project, number) for project in last for number in range(1, last[project] + 1)} - deprecated
    assert Counter(split_of(*bug) for bug in bugs) == {"1.2": 391, "2.0": 43}


def test_missing_benchmarks_say_what_to_give(tmp_path):
    with pytest.raises(EnvironmentFault, match="--data"):
        open_benchmark("defects4j", tmp_path)
    with pytest.raises(UsageError, match=r"RWB-V1.0.json does not exist"):
        open_benchmark("rwb", tmp_path)
    with pytest.raises(UsageError, match="is no benchmark"):
        open_benchmark("quixbugs")
