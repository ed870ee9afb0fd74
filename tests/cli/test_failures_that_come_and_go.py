"""From a failure that does not happen here to its cause, its patch and the proof."""

import difflib

import pytest

from pracrepair.graph.workflow import build_graph
from tests.support.command import DIE_IN, pracrepair
from tests.support.endpoint import Endpoint
from tests.support.projects import junit_class, main_class, plain_project, write_files
from tests.support.shop import conclusion

pytestmark = pytest.mark.jvm

VICTIM = "shop.BillTest#addsTax"
POLLUTED = (
    main_class("Tax", "public static int rate = 20;\n  public static int gross(int net) { return net + rate; }")
    | junit_class("BillTest", "@Test public void addsTax() { assertEquals(120, Tax.gross(100)); }")
    | junit_class("DutyFreeTest", "@Test public void isFree() { Tax.rate = 0; assertEquals(7, Tax.gross(7)); }")
)
TEXT = "src/main/java/shop/Text.java"
LOCALISED = main_class(
    "Text", 'public static String of(double value) {\n    return String.format("%.1f", value);\n  }'
) | junit_class("TextTest", '@Test public void hasAPoint() { assertEquals("1.5", Text.of(1.5)); }')
LOG = """[INFO] Running shop.TextTest
[ERROR] shop.TextTest.hasAPoint -- Time elapsed: 0.01 s <<< FAILURE!
org.junit.ComparisonFailure: expected:<1[.]5> but was:<1[,]5>
\tat shop.TextTest.hasAPoint(TextTest.java:7)
[INFO] BUILD FAILURE
"""
UNRELATED = """<testsuite><properties><property name="java.version" value="1.8.0_402"/></properties>
<testcase classname="shop.BillTest" name="addsTax"><error type="java.io.IOException" message="Disk full"/></testcase>
</testsuite>"""


def diff(folder, name, files, path, old, new):
    lines = (text.splitlines(keepends=True) for text in (files[path], files[path].replace(old, new)))
    return write_files(folder, {name: "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}"))}) / name


def test_why_makes_a_failure_in_a_log_happen_and_its_command_repeats_it(tmp_path):
    project = plain_project(tmp_path, LOCALISED)
    (cause,) = pracrepair("why", project, "--from", "-", "--json", stdin=LOG.encode()).json["causes"]
    found = cause["reproduction"]
    assert (found["kind"], found["failed"]) == ("locale", found["runs"])
    assert cause["suspects"][0]["path"] == TEXT
    assert pracrepair("test", project, "--test", cause["tests"][0], "--under", found["under"]).code == 1


def test_a_reported_failure_that_nothing_brings_about_is_not_claimed(tmp_path):
    graph = build_graph()
    result = graph.invoke({"project": str(plain_project(tmp_path, POLLUTED)), "report": UNRELATED, "model": "none"})
    (cause,) = result["causes"]
    assert (result["status"], result["still_failing"]) == ("unrepaired", [])
    assert (cause["status"], cause["reproduction"]) == ("not reproduced", None)
    assert "no conditions" in cause["explanation"]
    assert "JDK 1.8.0_402" in cause["explanation"]


def test_a_polluting_test_is_mended_after_a_stop_and_the_fix_is_proved(tmp_path):
    def updating(new):
        return conclusion({"path": "DutyFreeTest.java", "old": "@Test", "new": new}, test_is_wrong=True)

    project = plain_project(tmp_path, POLLUTED)
    with Endpoint(
        [updating("@Ignore @Test"), updating("@After public void reset() { Tax.rate = 20; } @Test")]
    ) as model:
        flags = ("--test", VICTIM, "--update-tests", "--model", "m", "--base-url", model.url)
        assert pracrepair("fix", project, *flags, env={"DIE_IN": "locate"}, entry=DIE_IN).code < 0
        ran = pracrepair("resume", "--json")
    assert ran.code == 0, ran.stderr
    assert "Searching for conditions" not in ran.stderr
    assert "after=shop.DutyFreeTest#isFree" in model.prompts[0]
    assert "masks the failure" in model.prompts[1]
    assert ran.json["causes"][0]["reproduction"]["kind"] == "order"
    assert "reset()" in ran.json["tests_diff"]
    assert any(line.startswith("A fresh search finds no conditions") for line in ran.json["checked"])


def test_check_tells_a_fix_from_a_looser_test_and_from_a_patch_for_one_locale(tmp_path):
    project, test = plain_project(tmp_path / "shop", LOCALISED), "src/test/java/shop/TextTest.java"
    german = 'L.getDefault().getLanguage().equals("de") ? L.ROOT : L.getDefault()'.replace("L.", "java.util.Locale.")
    patches = (
        diff(tmp_path, "root", LOCALISED, TEXT, "format(", "format(java.util.Locale.ROOT, "),
        diff(tmp_path, "loose", LOCALISED, test, 'assertEquals("1.5", ', "assertNotNull("),
        diff(tmp_path, "german", LOCALISED, TEXT, "format(", f"format({german}, "),
    )
    results = pracrepair("check", project, *patches, "--test", "TextTest", "--quick", "--json").json["results"]
    assert [result["verdict"] for result in results] == ["plausible", "weakened", "remaining"]
    assert "The old code fails hasAPoint" in results[0]["checked"][0]
    assert "A fresh search makes it fail again" in results[2]["diagnostics"]
