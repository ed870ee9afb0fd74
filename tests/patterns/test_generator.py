import random
import re
from pathlib import Path

import pytest

from pracrepair.patterns.generator import list_candidates
from pracrepair.project.project import Project
from pracrepair.source.patching import changes_of
from tests.support.build_tools import jdk_home
from tests.support.projects import maven_project
from tests.support.running import service_of

pytestmark = pytest.mark.jvm

SAMPLES = Path(__file__).parent / "samples" / "families"
FAMILIES, SCOPES, TABS, ALLMAN = (f"src/main/java/{name}.java" for name in ("Families", "Scopes", "Tabs", "Allman"))
CHECKS = "src/main/java/Checks.java"
DEMANDED = ["java.lang.IllegalStateException", "java.io.IOException", "no.SuchException"]
EXPECTED = [
    (number, *found.groups())
    for number, line in enumerate((SAMPLES / "Families.java").read_text().splitlines(), 1)
    if (found := re.search(r"\S +// ([a-z ]+): (.*)", line))
]
WITH_TABS = (
    "class Tabs {\r\n\t// \U0001f600 caf\u00e9\r\n\tint size(String s) {\r\n"
    "\t\t// Why.\r\n\t\treturn s.length();\r\n\t}\r\n}"
)
WITH_BRACES_BELOW = """class Allman
{
  int size(String s, boolean b)
  {
    if (b)
    {
      b = false;
    }
    if (!b)
      return s.length();
    return 1;
  }
}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {f"src/main/java/{file.name}": file.read_text() for file in SAMPLES.iterdir()}
    files |= {TABS: WITH_TABS, ALLMAN: WITH_BRACES_BELOW, "src/test/java/Fixture.java": "class Fixture { int n = 1; }"}
    files[CHECKS] = """class Checks {
      void set(String name, String other) {
        java.util.Objects.requireNonNull(name, other);
      }
    }"""
    with Project.open(maven_project(tmp_path_factory.mktemp("families"), files)) as opened:
        yield opened


@pytest.fixture(scope="module")
def candidates(project):
    return list_candidates(project, {file.path: range(1, len(file.lines) + 1) for file in project.sources}, DEMANDED)


def results(project, candidates, path, line, family):
    for candidate in candidates:
        if (candidate.statement.path, candidate.line, candidate.family) == (path, line, family):
            yield from changes_of(project.sources, candidate.edits).values()


@pytest.mark.parametrize(("line", "family", "code"), EXPECTED, ids=[f"{f}: {c}" for _, f, c in EXPECTED])
def test_each_family_proposes_the_edit_named_in_the_sample(project, candidates, line, family, code):
    patched = results(project, candidates, FAMILIES, line, family)
    assert any(code in " ".join(re.sub("//.*", "", data.decode()).split()) for data in patched)


def test_nearly_all_candidates_compile_even_in_awkward_places(project, candidates):
    likely = [candidate for candidate in candidates if candidate.statement.path == SCOPES and candidate.cost < 3]
    sample = random.Random(1).sample(likely, 200)
    with service_of(project) as service:
        refused = [c.summary for c in sample if not service.compile(changes_of(project.sources, c.edits)).ok]
    assert len(refused) <= 10, refused


def test_an_edit_keeps_tabs_crlf_and_its_place_after_an_emoji(project, candidates):
    guard = "\t\tif (s == null) {\r\n\t\t\treturn 0;\r\n\t\t}\r\n"
    expected = WITH_TABS.replace("\t\t// Why", guard + "\t\t// Why").encode()
    assert expected in results(project, candidates, TABS, 5, "null check")


def test_a_lone_body_gets_braces_in_the_style_of_the_file(project, candidates):
    block = "    {\n      if (s == null)\n      {\n        return 0;\n      }\n      return s.length();\n    }\n"
    expected = WITH_BRACES_BELOW.replace("      return s.length();\n", block).encode()
    assert expected in results(project, candidates, ALLMAN, 10, "null check")


def test_a_check_for_null_is_not_switched_off_by_a_guard(project, candidates):
    summaries = [candidate.summary for candidate in candidates if candidate.statement.path == CHECKS]
    assert any(summary.endswith("only if `other != null`") for summary in summaries)
    assert not any(summary.endswith("only if `name != null`") for summary in summaries)


def test_test_code_gets_no_edits(candidates):
    assert {candidate.statement.path for candidate in candidates} == {FAMILIES, SCOPES, TABS, ALLMAN, CHECKS}


def test_the_order_is_the_same_every_time_and_no_statement_is_given_up(project, candidates, caplog):
    again = list_candidates(project, {SCOPES: range(1, 100)}, DEMANDED)
    assert "No edits for" not in caplog.text
    assert [c.spans for c in again] == [c.spans for c in candidates if c.statement.path == SCOPES]


@pytest.mark.parametrize(("release", "has_is_blank"), [(8, False), (17, True)])
def test_a_latin_1_project_is_offered_only_the_methods_of_its_release(tmp_path, release, has_is_blank):
    source = 'class A {\n  boolean b(String s) {\n    return (s + "\u00e9").isEmpty();\n  }\n}\n'.encode("latin-1")
    path = "src/main/java/A.java"
    with Project.open(maven_project(tmp_path, {path: source}, release=release, encoding="ISO-8859-1")) as project:
        patched = list(results(project, list_candidates(project, {path: [3]}), path, 3, "method"))
    assert (source.replace(b"isEmpty", b"isBlank") in patched) == has_is_blank


@pytest.mark.slow
def test_a_guard_is_edited_with_its_patterns_variables_and_a_label_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(25)))
    path = "src/main/java/A.java"
    source = """class A {
      record Box(int width, int height) {}
      int fee(Object item) {
        return switch (item) {
          case Box(int width, int height) when width > 50 -> 0;
          default -> 5;
        };
      }
    }"""
    with Project.open(maven_project(tmp_path, {path: source}, release=21)) as project:
        patched = [changes_of(project.sources, c.edits)[path].decode() for c in list_candidates(project, {path: [5]})]
    for edit in ("width >= 50 -> 0", "height > 50 -> 0", "width > 50 -> 1"):
        assert source.replace("width > 50 -> 0", edit) in patched
    assert all("case Box(int width, int height) when " in text for text in patched)
