"""A compile error in an excluded file does not show that file's code."""

import pytest

from pracrepair.project.project import Project
from pracrepair.settings import Settings
from pracrepair.source.hidden_code import without_hidden_code
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.verdict.validation.validator import Validator
from tests.support.judging import Court, java_files
from tests.support.projects import maven_project
from tests.support.running import service_of

HIDES = Settings(exclude=("Vault.java",)).hides
SOURCES = Sources(SourceFile(f"src/p/{name}.java", b"", "UTF-8", "main") for name in ("Vault", "Cart")).hiding(HIDES)


@pytest.mark.jvm
def test_neither_the_warm_compiler_nor_the_build_quotes_it(tmp_path):
    main = {
        "Cart": "public class Cart { static int total(String code) { return 1; } }",
        "Vault": 'class Vault { String hunter2; int open() { return Cart.total(hunter2 + "hunter2"); } }',
    }
    tests = {"CartTest": "public class CartTest { @org.junit.Test public void fails() { assert false; } }"}
    origin = maven_project(tmp_path, java_files([], main, tests), compiler="<fork>true</fork>")
    with Project.open(origin, with_tests=True, hides=HIDES) as project, service_of(project) as service:
        patch = Court(project, service).patch("Cart", "String code", "int code")
        validator = Validator(service, ["p.CartTest#fails"])
        for verdict in (validator.judge(patch), validator.confirm(patch)):
            assert verdict.outcome == "compilation"
            assert "p/Vault.java: error: this excluded file" in verdict.diagnostics
            assert "hunter2" not in verdict.diagnostics
            assert "String" not in verdict.diagnostics


@pytest.mark.parametrize("margin", ["", "  "], ids=["javac", "gradle's summary"])
def test_only_the_messages_about_it_are_taken_from_a_builds_output(margin):
    said = [
        "/copy/src/p/Vault.java:3: error: cannot find symbol",
        'open("hunter2", "src/p/Cart.java");',
        "^",
        "  symbol:   variable hunter2",
        "/copy/src/p/Vault.java:4: warning: [deprecation] hunter2() has been deprecated",
        "    hunter2();",
        "    ^",
        "/copy/src/p/Cart.java:7: error: missing return statement",
        "  }",
        "  ^",
        "2 errors",
    ]
    kept = without_hidden_code("\n".join(margin + line for line in said), SOURCES).splitlines()
    assert kept[0].startswith("[ERROR] src/p/Vault.java: error: this excluded file")
    assert kept[1:] == [margin + line for line in said[7:]]
