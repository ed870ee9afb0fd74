"""A repair starts from the classes and reports of the user's own build, unless anything is newer than those."""

import logging
import os
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from pracrepair import build_graph
from pracrepair.project.copy.size_limits import entries_of
from pracrepair.project.users_build import UsersBuild
from pracrepair.settings import Settings
from pracrepair.system import process
from pracrepair.workspace.investigation import investigating, starting_focus
from tests.support import stale_builds
from tests.support.build_tools import put_on_path
from tests.support.endpoint import Endpoint, tool_calls
from tests.support.mill import clean_results
from tests.support.projects import (
    GRADLE_BUILD,
    changes,
    junit_class,
    main_class,
    maven_project,
    parent_pom,
    pom,
    price,
    price_test,
    write_files,
)
from tests.support.shop import FIRST_EDIT, SECOND_EDIT, TARGET, conclusion, shop_project, task_of

PRICE = "src/main/java/shop/Price.java"
TRACEABLE = b"LineNumberTable LocalVariableTable"
REPORT = '<testsuite name="shop.PriceTest"><testcase classname="shop.PriceTest" name="isTwo"/></testsuite>'


def built(project, *command):
    subprocess.run(command or ["mvn", "-q", "test"], cwd=project, capture_output=True, check=False)
    return project


@pytest.fixture
def tree(tmp_path):
    """Files as Maven leaves them. Times are set, since a test is quicker than the clock of a file system."""
    project = maven_project(tmp_path / "shop", price(1) | price_test() | {"src/main/resources/rates.txt": "1"})
    outputs = {"target/classes/shop/Price.class": TRACEABLE, "target/test-classes/shop/PriceTest.class": TRACEABLE}
    outputs |= {"target/surefire-reports/TEST-shop.PriceTest.xml": REPORT, "target/classes/gone.txt": ""}
    latest = max(path.stat().st_ctime_ns for path in write_files(project, outputs).rglob("*"))
    for number, path in enumerate(outputs, 1):
        os.utime(project / path, ns=(0, 1 if path.endswith(".txt") else latest + number))
    while (tmp_path / "clock").touch() or (tmp_path / "clock").stat().st_ctime_ns <= latest + len(outputs):
        pass
    return project


def taken(project, copy):
    theirs = UsersBuild("Maven", entries_of(project, ()))
    return [folder.name for folder in theirs.copy_classes(copy)], len(theirs.report().results)


@pytest.mark.parametrize(
    ("event", "folders", "results"),
    [
        (lambda project: write_files(project, {"build.log": "", "README.md": ""}), ["classes", "test-classes"], 1),
        (lambda project: write_files(project, price_test()), ["classes"], 0),
        (lambda project: write_files(project, price(2)), [], 0),
        (lambda project: os.utime(project / PRICE, (1, 1)), [], 0),
        (lambda project: (project / "src/main/resources/rates.txt").unlink(), [], 0),
        (lambda project: (project / "pom.xml").touch(), [], 0),
        (
            lambda project: (project / "target/test-classes/shop/PriceTest.class").touch(),
            ["classes", "test-classes"],
            0,
        ),
        (lambda project: (project / "target/classes/shop/Price.class").write_bytes(b""), ["test-classes"], 1),
    ],
    ids=["notes", "test", "source", "old date", "deletion", "build file", "compiled since", "no debug information"],
)
def test_only_what_is_newer_than_its_inputs_is_taken(tree, tmp_path, event, folders, results):
    event(tree)
    assert taken(tree, tmp_path / "copy") == (folders, results)
    assert not (tmp_path / "copy/target/classes/gone.txt").exists()


@pytest.mark.jvm
def test_a_repair_in_a_built_tree_takes_two_calls_of_the_build_and_four_jvms(tmp_path, monkeypatch):
    def model(request):
        if task_of(request) == "write_tests":
            return {"objections": []}
        if request["messages"][-1]["role"] != "tool":
            return tool_calls(("get_execution_path", {"method": "Packer#boxes"}))
        return conclusion(FIRST_EDIT, SECOND_EDIT)

    def repair(project):
        with Endpoint(model) as server, closing(build_graph()) as graph:
            return graph.invoke({"project": str(project), "model": "m", "options": {"base_url": server.url}})

    started, begin = Counter(), process.Child.__init__

    def counting(child, command, *arguments, **options):
        words = [str(word).rpartition("/")[2] for word in command]
        started.update(name for name in ("mvn", "java") if name in words and options.get("cwd"))
        begin(child, command, *arguments, **options)

    project = built(shop_project(tmp_path))
    monkeypatch.setattr(process.Child, "__init__", counting)
    result = repair(project)
    assert (result["status"], result["targets"], result["confidence"]) == ("plausible", [TARGET], "high")
    assert started == {"mvn": 2, "java": 4}


@pytest.mark.jvm
@pytest.mark.slow
def test_reports_of_a_build_with_other_settings_are_not_believed(tmp_path, caplog):
    caplog.set_level(logging.INFO, "pracrepair")
    odd = junit_class("OddTest", '@Test public void isUnset() { assertNull(System.getProperty("odd")); }')
    project = built(maven_project(tmp_path, price(1) | price_test() | odd), "mvn", "-q", "test", "-Dodd=1")
    with investigating(project, Settings(), focus=starting_focus(project, Settings(), ())) as investigation:
        assert investigation.find_failing() == ["shop.PriceTest#isTwo"]
    assert "do not fail here as in the reports" in caplog.text


@pytest.mark.jvm
@pytest.mark.slow
def test_tests_that_the_user_left_out_of_a_class_still_guard_a_patch(tmp_path):
    tests = "@Test public void isTwo() { assertEquals(2, Price.amount()); }"
    tests += "@Test public void isOdd() { assertEquals(1, Price.amount() % 2); }"
    project = maven_project(tmp_path, price(1) | junit_class("PriceTest", tests))
    built(project, "mvn", "-q", "test", "-Dtest=PriceTest#isTwo")
    with investigating(project, Settings(), focus=starting_focus(project, Settings(), ())) as investigation:
        verdict = investigation.prepare_validator().confirm(changes(price(2)))
    assert (verdict.outcome, "isOdd" in verdict.diagnostics) == ("regression", True)


@pytest.mark.jvm
@pytest.mark.slow
def test_gradles_classes_and_reports_are_taken_too(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "pracrepair")
    put_on_path(monkeypatch, "gradle")
    files = price(3) | price_test() | {"build.gradle": GRADLE_BUILD, "settings.gradle": ""}
    gradle = ["gradle", "--no-daemon", "test"]
    project = built(write_files(built(write_files(tmp_path, files), *gradle), price(1)), *gradle)
    with investigating(project, Settings(), focus=starting_focus(project, Settings(), ())) as investigation:
        assert investigation.find_failing() == ["shop.PriceTest#isTwo"]
        assert "Taking the classes of your last build" in caplog.text
        assert "Running PriceTest" not in caplog.text
        assert investigation.prepare_validator().confirm(changes(price(2))).outcome == "plausible"


@pytest.mark.jvm
@pytest.mark.slow
def test_after_edits_and_partial_builds_verdicts_equal_those_of_clean_builds(tmp_path):
    played = [stale_builds.play(seed, tmp_path / "mill") for seed in range(4)]
    clean = clean_results([mill for one in played for mill in (one.before, one.after)], tmp_path / "clean")
    assert [one.agrees(*clean[2 * seed : 2 * seed + 2]) for seed, one in enumerate(played)] == [True] * 4


@pytest.mark.jvm
@pytest.mark.slow
def test_a_confirming_build_compiles_only_what_can_see_the_patch(tmp_path):
    modules = {"pom.xml": parent_pom("base", "shop"), "base/pom.xml": pom("base")}
    modules["shop/pom.xml"] = pom("shop", dependencies=["org.example:base:1"])
    one, two = (main_class("Base", f"public static final int AMOUNT = {n};", "base/") for n in (1, 2))
    project = write_files(tmp_path, modules | one | price("Base.AMOUNT", "shop/") | price_test("shop/"))
    with investigating(project, Settings()) as investigation:
        for patch, compilations in ((price("Base.AMOUNT + 1", "shop/"), 2), (two, 3)):
            result = investigation.service.build(changes(patch), targets=investigation.choose_targets())
            assert result.report.passing == {"shop.PriceTest#isTwo"}
            assert result.log.read_text().count("Compiling 1 source file") == compilations
