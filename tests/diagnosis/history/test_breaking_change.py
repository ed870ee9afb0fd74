"""Real repositories that were green yesterday."""

import pytest

from tests.support.command import pracrepair, snapshot
from tests.support.endpoint import Endpoint
from tests.support.projects import junit_class, main_class, maven_project, pom, write_files
from tests.support.shop import HYPOTHESIS, debugger
from tests.support.shop_history import commit, git

pytestmark = pytest.mark.jvm

SLUG = "src/main/java/shop/Slug.java"
RATES = "src/main/resources/rates.properties"
BY_REGEX, BY_SPACES = 'replaceAll("[^a-z]+", "-")', 'replace(" ", "-")'
SLUG_TEST = junit_class("SlugTest", '@Test public void signs() { assertEquals("a-b", Slug.of("A & B")); }')
TAX = main_class(
    "Tax",
    "public static int rate(String country) {\n"
    '    return Integer.parseInt(java.util.ResourceBundle.getBundle("rates").getString(country));\n  }',
) | junit_class("TaxTest", '@Test public void germany() { assertEquals(19, Tax.rate("DE")); }')
WITH_TIME_FOR_BUILDS = """
import sys
import pracrepair.nodes.find_change as node
from pracrepair.cli.main import main
node.SECONDS_WITH_A_MODEL = 600
sys.exit(main())
"""


def slug(replacing, first_line="", more=""):
    body = f"{first_line}\n    String lower = title.toLowerCase();\n    return lower.{replacing};"
    return main_class("Slug", f"public static String of(String title) {{{body}\n  }}{more}")


@pytest.fixture(scope="module")
def bad_commit(tmp_path_factory):
    """It came in by a merge, with a harmless line, and the file has changed since."""
    project = maven_project(tmp_path_factory.mktemp("slug"), slug(BY_REGEX) | SLUG_TEST)
    commit(project, "Shop")
    git(project, "checkout", "-b", "side")
    trims = "\n    title = title.trim();"
    bad = commit(project, "Avoid the regex", slug(BY_SPACES, trims))
    git(project, "checkout", "-")
    commit(project, "Notes", {"NOTES.md": "0"})
    git(project, "merge", "side", "-m", "Merge")
    for number in range(4):
        commit(project, "Later", slug(BY_SPACES, trims, f"\n\n  static int later() {{ return {number}; }}"))
    return project, bad


def test_with_no_model_only_the_lines_that_broke_the_test_are_undone(bad_commit):
    project, bad = bad_commit
    before = snapshot(project)
    result = pracrepair("fix", project, "--guess", "--json").json
    assert (result["broken_by"], result["source"]) == (bad, "history")
    changed = [line for line in result["diff"].splitlines()[3:] if line.startswith(("-", "+"))]
    assert changed == [f"-    return lower.{BY_SPACES};", f"+    return lower.{BY_REGEX};"]
    assert "undoes work from commit" in result["doubts"][0]
    assert snapshot(project) == before


@pytest.mark.slow
def test_why_names_the_commit_the_suspect_and_the_wrong_value(bad_commit):
    project, bad = bad_commit
    told = pracrepair("why", project, "--verbose").text
    assert f'Broken by commit {bad[:10]} ("Avoid the regex"), in {SLUG}' in told
    assert "Suspect   Slug#of" in told
    assert "a-&-b" in told.partition("The failing path")[2]


@pytest.mark.slow
def test_nothing_before_the_good_commit_is_blamed(bad_commit):
    assert pracrepair("why", bad_commit[0], "--since", "HEAD~2", "--json").json["broken_by"] is None


@pytest.mark.slow
def test_a_shallow_clone_that_lacks_the_change_says_how_to_get_it(bad_commit, tmp_path):
    git(tmp_path, "clone", "--depth", "2", bad_commit[0].as_uri(), "shallow")
    ran = pracrepair("why", tmp_path / "shallow", "--json")
    assert ran.json["broken_by"] is None
    assert "git fetch --unshallow" in ran.json["broken_by_reason"]


@pytest.fixture(scope="module")
def bad_rate(tmp_path_factory):
    project = maven_project(tmp_path_factory.mktemp("tax"), TAX | {RATES: "DE=19\r\nFR=20\r\npassword=hunter2\r\n"})
    commit(project, "Shop")
    return write_files(project, {RATES: "DE=18\r\nIT=22\r\nFR=20\r\npassword=hunter2\r\n"})


@pytest.mark.slow
def test_a_wrong_value_in_a_resource_is_restored_and_the_rest_of_the_edit_kept(bad_rate):
    result = pracrepair("fix", bad_rate, "--guess", "--json").json
    changed = [line for line in result["diff"].splitlines()[3:] if line.startswith(("-", "+"))]
    assert (result["broken_by"], changed) == ("uncommitted", ["-DE=18", "+DE=19"])


@pytest.mark.slow
def test_a_model_gets_the_change_without_its_secrets_and_may_patch_the_resource(bad_rate, tmp_path):
    replies = {
        "ask": {"action": "stop"},
        "hypothesize": HYPOTHESIS | {"places": ["rates.properties"]},
        "patch": {"explanation": "It is 19.", "edits": [{"path": "rates.properties", "old": "DE=18", "new": "DE=19"}]},
    }
    with Endpoint(lambda request: debugger(request, **replies)) as server:
        ran = pracrepair("fix", bad_rate, "--model", "m", "--base-url", server.url, entry=("-c", WITH_TIME_FOR_BUILDS))
    assert b"-DE=18\r\n+DE=19\r\n" in ran.stdout
    assert "The change that broke the test: the uncommitted edits" in server.prompts[0]
    assert "password=[masked]" in server.prompts[-1]
    assert [prompt for prompt in server.prompts if "hunter2" in prompt] == []
    assert (
        pracrepair("check", "-", "--json", stdin=ran.stdout, cwd=bad_rate).json["results"][0]["verdict"] == "plausible"
    )


@pytest.mark.slow
def test_a_cause_in_the_build_file_ends_the_run_with_that_diagnosis(tmp_path):
    def mode(name):
        return {"pom.xml": pom(surefire=f"<systemPropertyVariables><mode>{name}</mode></systemPropertyVariables>")}

    files = main_class(
        "Mode", 'public static boolean isStrict() { return "strict".equals(System.getProperty("mode")); }'
    )
    files |= junit_class("ModeTest", "@Test public void strict() { assertTrue(Mode.isStrict()); }")
    commit(tmp_path, "Shop", files | mode("strict"))
    bad = commit(tmp_path, "Tidy the POM", mode("lax"))
    ran = pracrepair("fix", tmp_path, "--json")
    assert (ran.code, ran.json["diff"], ran.json["broken_by"]) == (1, "", bad)
    assert "the cause is in pom.xml" in ran.json["reason"]
