"""Modules outside the user's own build, which fail with or without a patch."""

import pytest

from pracrepair.settings import Settings
from pracrepair.workspace.investigation import investigating, starting_focus
from tests.support.build_tools import put_on_path
from tests.support.projects import (
    GRADLE_BUILD,
    changes,
    junit_class,
    main_class,
    parent_pom,
    pom,
    price,
    price_test,
    write_files,
)

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

TARGET = "shop.PriceTest#isTwo"
SOURCES = {
    **main_class("Price", "public static int amount() { return 1; } public static int tax() { return 0; }", "core/"),
    **price_test("core/"),
    **junit_class("Samples", "public static int one() { return 1; }", "core/"),
    **main_class("Till", "public static int total() { return Price.amount() + Price.tax(); }", "till/"),
    **junit_class("TillTest", "@Test public void isSmall() { assertTrue(Till.total() < 5); }", "till/"),
    **main_class("Lab", "", "lab/"),
}
MAVEN = {
    "pom.xml": parent_pom("core", "lab", "till"),
    "core/pom.xml": pom("core"),
    "till/pom.xml": pom("till", dependencies=["org.example:core:1"]),
    "lab/pom.xml": pom("lab", dependencies=["org.example:core:1", "org.example:never-installed:1"]),
}
NEEDS_CORE = GRADLE_BUILD + "dependencies { implementation project(':core') }\n"
GRADLE = {
    "settings.gradle": "include 'core', 'lab', 'till'",
    "core/build.gradle": GRADLE_BUILD,
    "till/build.gradle": NEEDS_CORE,
    "lab/build.gradle": NEEDS_CORE + "dependencies { implementation 'org.example:never-installed:1' }",
}


def with_tax(tax):
    body = f"public static int amount() {{ return 2; }} public static int tax() {{ return {tax}; }}"
    return changes(main_class("Price", body, "core/"))


@pytest.mark.parametrize("build", [MAVEN, GRADLE], ids=["Maven", "Gradle"])
def test_only_the_module_that_fails_unpatched_is_left_out(tmp_path, monkeypatch, caplog, build):
    caplog.set_level("DEBUG", "pracrepair")
    put_on_path(monkeypatch, "gradle")
    project, settings = write_files(tmp_path, SOURCES | build), Settings()
    with investigating(project, settings, [TARGET], focus=starting_focus(project, settings, [TARGET])) as investigation:
        validator = investigation.prepare_validator()
        assert validator.confirm(with_tax(0)).outcome == "plausible"
        assert "lab, and the modules that need them" in caplog.text
        assert "Running Samples" not in caplog.text, "a class without tests needs no build of its own"
        assert validator.confirm(with_tax(9)).outcome == "regression"
        without_tax = validator.confirm(changes(price(2, "core/")))
        assert (without_tax.outcome, "Till.java" in without_tax.diagnostics) == ("compilation", True)
        caplog.clear()
        assert validator.confirm(with_tax("none")).outcome == "compilation"
        assert caplog.text.count("Its log: ") == 1, "an error in the patched file needs no further build"
