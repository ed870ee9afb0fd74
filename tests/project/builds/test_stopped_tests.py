"""Tests that hang or end the JVM become results, and the tests around them still run."""

import pytest

from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from tests.support.projects import (
    junit_class,
    main_class,
    maven_project,
    parent_pom,
    pom,
    price,
    price_test,
    statuses,
    write_files,
)
from tests.support.running import baseline_of

pytestmark = pytest.mark.jvm

OLD_PLUGINS = {"maven-compiler-plugin": "3.1", "maven-surefire-plugin": "2.12.4"}
TROUBLE = main_class("Trouble", "static void spin() { while (true) {} }\n  static void quit() { System.exit(0); }")


@pytest.mark.slow
def test_a_hang_and_a_halt_under_the_default_plugins_of_maven_3_8(tmp_path):
    files = {
        **TROUBLE,
        **junit_class("LoopTest", "@Test public void spins() { Trouble.spin(); } @Test public void calm() {}"),
        **junit_class("HaltTest", "@Test public void halts() { Runtime.getRuntime().halt(0); }"),
        **price(1),
        **price_test(),
    }
    origin = maven_project(tmp_path / "my shop", files, versions=OLD_PLUGINS, release=8)
    with Project.open(origin, BuildOptions(test_timeout=3), with_tests=True) as project:
        assert statuses(baseline_of(project)) == {
            "LoopTest#spins": "timeout",
            "LoopTest#calm": "passed",
            "HaltTest": "crashed",
            "PriceTest#isTwo": "failed",
        }
        [hang] = (result for result in baseline_of(project).failures if result.status == "timeout")
        assert hang.stack.startswith("The test did not end within 3 s.\n\tat shop.Trouble.spin(Trouble.java:4)")
        assert project.layout.modules[0].compiler_args[:4] == ("-source", "8", "-target", "8")


@pytest.mark.slow
def test_an_exit_in_an_inherited_test_is_named_and_later_modules_are_still_built(tmp_path):
    files = {
        "pom.xml": parent_pom("first", "second"),
        "first/pom.xml": pom("first", junit="5.10.2"),
        **{f"first/{path}": text for path, text in TROUBLE.items()},
        **junit_class("Base", "@Test void quits() { Trouble.quit(); } @Test void calm() {}", "first/", jupiter=True),
        "first/src/test/java/shop/ChildTest.java": "package shop; class ChildTest extends Base { long n = 1L << 40; }",
        "second/pom.xml": pom("second"),
        **price(1, "second/"),
        **price_test("second/"),
    }
    with Project.open(write_files(tmp_path / "shop", files), with_tests=True) as project:
        assert [module.name for module in project.layout.modules] == ["first", "second"]
        assert statuses(baseline_of(project)) == {
            "ChildTest#quits": "crashed",
            "ChildTest#calm": "passed",
            "PriceTest#isTwo": "failed",
        }
        assert "at shop.Trouble.quit(Trouble.java:5)" in baseline_of(project).failures[-1].stack
