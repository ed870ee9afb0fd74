"""What the miner makes of two releases' sources and of a POM, without running anything."""

from xml.etree import ElementTree

import pytest

from pracrepair.errors import UsageError
from pracrepair.eval.recent.difference import Difference
from pracrepair.eval.recent.manifest import Build
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.recent.published import build_in
from pracrepair.eval.recent.wording import fails_on_a_message, only_rewords
from tests.support.ledger import OLD_MAIN, releases

LEDGER = "src/main/java/ledger/Ledger.java"


@pytest.fixture
def pair(tmp_path):
    return Pair(*releases(tmp_path), Build(left_out={"ledger.LedgerTest#waits": "slow", "ledger.WebTest": "host"}))


def difference(old, new):
    return Difference("", {"A.java": old.encode()}, {"A.java": new.encode()})


def test_comments_layout_and_final_are_no_change():
    new = "class A { /** Doc. */ @Override int f(final int x) {\n // Why.\n return x; } int g() { return 2; } }"
    assert list(difference("class A { int f(int x) { return x; } int g() { return 1; } }", new).changes()) == ["A#g()"]


def test_fields_nested_members_and_removed_methods_are_changes():
    old = "class A { int size = 1; void gone() {} class B { int f() { return 1; } } }"
    new = "class A { int size = 2; class B { int f() { return 2; } } class C { void g() {} } }"
    assert set(difference(old, new).changes()) == {"A#size", "A#gone()", "A$B#f()", "A$C"}


def test_a_change_keeps_the_older_files_line_ends():
    changed = difference("class A {\r\nint f() {\r\nreturn 1; }\r\n}", "class A {\nint f() {\nreturn 2; }\n}")
    assert changed.files(["A#f()"]) == {"A.java": b"class A {\r\nint f() {\r\nreturn 2; }\r\n}"}


def test_a_fix_brings_the_members_and_imports_that_it_needs_and_no_other_change(pair):
    needed = pair.main.with_needs(["ledger.Ledger#label(String)"])
    assert needed == {"ledger.Ledger#label(String)", "ledger.Ledger#orEmpty(String)"}
    text = pair.main.files(needed)[LEDGER].decode()
    assert "import java.util.Objects;" in text
    assert "return orEmpty(name).trim();" in text
    assert "value > most + 1" in text
    assert "thrice" not in text


def test_a_member_that_the_releases_share_is_refused_as_a_fix(pair):
    with pytest.raises(UsageError, match="do not differ in ledger"):
        pair.main.files(["ledger.Ledger#absent()"])


def test_the_project_has_the_older_release_and_only_the_named_test_of_the_newer(pair, tmp_path):
    project = pair.make_project(["ledger.LedgerTest#clampsNearValues"], tmp_path / "project")
    suite = (project / "src/test/java/ledger/LedgerTest.java").read_text()
    assert (project / LEDGER).read_text() == OLD_MAIN["ledger/Ledger.java"]
    assert "clampsNearValues" in suite
    assert "clampsNegativeValues" not in suite
    assert '@org.junit.jupiter.api.Disabled("It is slow.") @Test void waits()' in suite
    assert "<exclude>ledger/WebTest.java</exclude>" in (project / "pom.xml").read_text()


def test_a_change_to_a_message_alone_only_rewords(pair):
    assert only_rewords([pair.main.change("ledger.Ledger#share(int, int)")])
    assert not only_rewords([pair.main.change("ledger.Ledger#clamp(int, int)")])


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ('assertEquals("No parts", e.getMessage());', True),
        ("assertTrue(e.isFatal(), e.getMessage());", False),
        ("assertEquals(1, share(2, 2));", False),
    ],
)
def test_an_assertion_on_an_exceptions_words_is_recognised(statement, expected):
    source = f"class T {{ void t() {{\n  {statement}\n}} }}"
    assert fails_on_a_message(source, 2, "org.opentest4j.AssertionFailedError: no") is expected


def test_the_build_comes_from_the_effective_pom():
    pom = """<project xmlns="http://maven.apache.org/POM/4.0.0">
      <properties><maven.compiler.source>1.7</maven.compiler.source></properties>
      <dependencies>
        <dependency><groupId>g</groupId><artifactId>a</artifactId><version>1</version></dependency>
        <dependency><groupId>g</groupId><artifactId>t</artifactId><version>2</version><scope>test</scope></dependency>
      </dependencies>
      <build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>
        <argLine>@{argLine} -Xmx9g --add-opens java.base/java.util=ALL-UNNAMED</argLine>
        <excludes><exclude>**/*PerfTest.java</exclude></excludes>
      </configuration></plugin></plugins></build>
    </project>"""
    assert build_in(ElementTree.fromstring(pom)) == Build(
        java_release=8,
        dependencies=("g:a:1",),
        test_dependencies=("g:t:2",),
        has_suite=True,
        excludes=("**/*PerfTest.java",),
        jvm_args=("--add-opens=java.base/java.util=ALL-UNNAMED",),
    )
