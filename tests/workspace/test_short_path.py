"""A repair that starts from one class, and runs the suite once, still sees all that a patch breaks."""

import logging
import subprocess

import pytest

from pracrepair import build_graph
from pracrepair.project.focus import named_focus
from pracrepair.settings import Settings
from pracrepair.workspace.investigation import investigating
from tests.support.endpoint import Endpoint
from tests.support.projects import (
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
from tests.support.shop import TARGET, WHOLE_PATCH, debugger, shop_project

pytestmark = pytest.mark.jvm


def tallying(name, tally, module=""):
    """A test class that adds a letter to a file whenever it runs."""
    appends = f'try (var file = new java.io.FileWriter("{tally.as_posix()}", true)) {{ file.write("x"); }}'
    return junit_class(name, f"@Test public void runs() throws Exception {{ {appends} }}", module)


def focused(project):
    return investigating(project, Settings(), ["PriceTest"], focus=named_focus(project, (), ["PriceTest"]))


@pytest.mark.parametrize("told_by", ["--test", pytest.param("reports", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_the_model_is_asked_before_the_build_has_run_any_other_class(tmp_path, caplog, told_by):
    caplog.set_level(logging.INFO, "pracrepair")
    project = shop_project(tmp_path, junit_class("OtherTest", "@Test public void isRedAlready() { fail(); }"))
    if told_by == "reports":
        subprocess.run(["mvn", "-q", "test", "-Dtest=PackerTest"], cwd=project, capture_output=True, check=False)
    graph = build_graph()
    with Endpoint(lambda request: debugger(request, patch=WHOLE_PATCH)) as server:
        given = {"project": str(project), "model": "m", "options": {"base_url": server.url}}
        result = graph.invoke(given | {"tests": [TARGET] if told_by == "--test" else []})
    graph.close()
    assert "1 of 2 tests fail in the classes run so far" in caplog.text
    assert (result["status"], result["targets"]) == ("plausible", [TARGET])
    assert result["other_failures"] == [["shop.OtherTest#isRedAlready"]]


STOCK = "public static int count() { return Price.amount() == 2 && Price.isOdd() ? 1 : 3; }"
CASES = "static java.util.stream.IntStream cases() { return java.util.stream.IntStream.range(0, Stock.count()); }"
LOSSES = {
    "fails": "@Test void counts() { assertEquals(3, Stock.count()); }",
    "is skipped": "@Test void counts() { Assumptions.assumeTrue(Stock.count() == 3); }",
    "shrinks": "@org.junit.jupiter.params.ParameterizedTest "
    f'@org.junit.jupiter.params.provider.MethodSource("cases") void counts(int n) {{}} {CASES}',
}


def priced(amount, *, odd):
    members = f"public static int amount() {{ return {amount}; }} static boolean isOdd() {{ return {odd}; }}"
    return main_class("Price", members)


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["fails", "is skipped", "shrinks"])
def test_the_build_notices_a_loss_in_a_class_that_never_ran_unpatched(tmp_path, loss):
    files = priced(1, odd="true") | price_test(jupiter=True) | main_class("Stock", STOCK)
    project = maven_project(tmp_path, files | junit_class("StockTest", LOSSES[loss], jupiter=True), junit="5.10.2")
    with focused(project) as investigation:
        investigation.coverage_seconds = 0
        verdict = investigation.prepare_validator().confirm(changes(priced(2, odd="true")))
        assert (verdict.outcome, "StockTest#counts" in verdict.diagnostics) == ("regression", True)
        assert not investigation.service.results.build().whole
        assert investigation.prepare_validator().confirm(changes(priced(2, odd="false"))).outcome == "plausible"


@pytest.mark.slow
def test_tests_that_are_skipped_with_and_without_the_patch_cost_no_further_build(tmp_path):
    skipped = junit_class("OffTest", "@org.junit.Ignore @Test public void off() {}")
    skipped |= junit_class("ElsewhereTest", "@Test public void elsewhere() { Assume.assumeTrue(false); }")
    with focused(maven_project(tmp_path, price(1) | price_test() | skipped)) as investigation:
        assert investigation.prepare_validator().confirm(changes(price(2))).outcome == "plausible"
        assert investigation.service.results.build().classes == {"shop.PriceTest"}


@pytest.mark.slow
def test_only_modules_that_matter_to_the_target_or_see_the_patch_are_built(tmp_path, caplog):
    caplog.set_level(logging.INFO, "pracrepair")
    core = ["org.example:core:1"]
    files = {"pom.xml": parent_pom("base", "core", "user", "apart"), "base/pom.xml": pom("base")}
    files |= {"core/pom.xml": pom("core", dependencies=["org.example:base:1"])}
    files |= {"user/pom.xml": pom("user", dependencies=core), "apart/pom.xml": pom("apart")}
    files |= main_class("Base", "", "base/") | tallying("BaseTest", tmp_path / "tally", "base/")
    files |= price(1, "core/") | price_test("core/") | main_class("Apart", "does not compile", "apart/")
    files |= junit_class("UserTest", "@Test public void isOne() { assertEquals(1, Price.amount()); }", "user/")
    with focused(write_files(tmp_path / "all", files)) as investigation:
        assert [module.name for module in investigation.project.layout.modules] == ["base", "core"]
        investigation.coverage_seconds = 0  # The fault may lie in base, so coverage is free to run its tests.
        verdict = investigation.prepare_validator().confirm(changes(price(2, "core/")))
    assert (verdict.outcome, "UserTest#isOne" in verdict.diagnostics) == ("regression", True)
    assert not (tmp_path / "tally").exists()
    assert caplog.text.count("Building a clean copy") == 1
