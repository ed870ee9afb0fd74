"""From a failure that does not happen here to its cause, its patch and the proof."""

import difflib
import os
import shutil
import subprocess

import pytest

from pracrepair.graph.workflow import build_graph
from tests.support.build_tools import put_on_path
from tests.support.command import DIE_IN, pracrepair
from tests.support.endpoint import Endpoint
from tests.support.lending import lending
from tests.support.projects import GRADLE_BUILD, junit_class, main_class, plain_project, pom, write_files
from tests.support.shop import conclusion
from tests.support.unsteady import LOCALISED, LOG, POLLUTED, TEXT, VICTIM

pytestmark = pytest.mark.jvm

UNRELATED = """<testsuite><properties><property name="java.version" value="1.8.0_402"/></properties>
<testcase classname="shop.BillTest" name="addsTax"><error type="java.io.IOException" message="Disk full"/></testcase>
</testsuite>"""


def diff(folder, name, files, path, old, new):
    lines = (text.splitlines(keepends=True) for text in (files[path], files[path].replace(old, new)))
    return write_files(folder, {name: "".join(difflib.unified_diff(*lines, f"a/{path}", f"b/{path}"))}) / name


def assert_repeats(project, cause):
    under = cause["reproduction"]["under"]
    assert pracrepair("test", project, "--test", cause["tests"][0], "--under", under).code == 1


def test_why_makes_a_failure_in_a_log_happen_and_its_command_repeats_it(tmp_path):
    project = plain_project(tmp_path, LOCALISED)
    (cause,) = pracrepair("why", project, "--from", "-", "--json", stdin=LOG.encode()).json["causes"]
    found = cause["reproduction"]
    assert (found["kind"], found["failed"]) == ("locale", found["runs"])
    assert cause["suspects"][0]["path"] == TEXT
    assert found["at_fault"] is None  # The code may be meant to follow the locale.
    assert_repeats(project, cause)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "files", "reports"),
    [
        ("mvn -B test", {"pom.xml": pom()}, "target/surefire-reports"),
        ("gradle --no-daemon test", {"build.gradle": GRADLE_BUILD, "settings.gradle": ""}, "build/test-results"),
    ],
)
def test_the_log_and_the_reports_of_a_real_build_elsewhere_are_enough(tmp_path, monkeypatch, command, files, reports):
    put_on_path(monkeypatch, "gradle")
    project, elsewhere = (write_files(tmp_path / name, LOCALISED | files) for name in ("here", "elsewhere"))
    german = os.environ | {"JAVA_TOOL_OPTIONS": "-Duser.language=de -Duser.country=DE"}
    with (tmp_path / "ci.log").open("wb") as log:
        subprocess.run(command.split(), cwd=elsewhere, env=german, stdout=log, stderr=log, check=False)
    for saved in (log.name, shutil.make_archive(tmp_path / "reports", "zip", elsewhere / reports)):
        (cause,) = pracrepair("why", project, "--from", saved, "--json").json["causes"]
        assert (cause["tests"], cause["reproduction"]["kind"]) == (["shop.TextTest#hasAPoint"], "locale")
    assert_repeats(project, cause)


@pytest.mark.slow
def test_a_locale_that_a_gradle_build_sets_is_not_varied(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    build = GRADLE_BUILD + "test { systemProperty 'user.language', 'en' }"
    project = write_files(tmp_path, LOCALISED | {"build.gradle": build, "settings.gradle": ""})
    assert "A search found no conditions" in pracrepair("why", project, "--test", "TextTest#hasAPoint").stderr


@pytest.mark.slow
def test_a_failure_that_takes_two_earlier_classes_is_found_in_the_reported_order(tmp_path):
    files = main_class("Till", "public static boolean open, jammed;")
    files |= junit_class("ZeroTest", "@Test public void opens() { Till.open = true; }")
    files |= junit_class("SaleTest", "@Test public void sells() { Till.jammed = Till.open; }")
    files |= junit_class("CountTest", "@Test public void counts() { assertFalse(Till.jammed); }")
    log = "".join(f"[INFO] Running shop.{name}Test\n" for name in ("Zero", "Sale", "Count"))
    log += "[ERROR] shop.CountTest.counts -- Time elapsed: 0 s <<< FAILURE!\n"
    log += "java.lang.AssertionError\n[INFO] BUILD FAILURE"
    ran = pracrepair("why", plain_project(tmp_path, files), "--from", "-", "--json", stdin=log.encode())
    assert ran.json["causes"][0]["reproduction"]["under"] == "after=shop.ZeroTest#opens,after=shop.SaleTest#sells"


@pytest.mark.slow
def test_a_row_that_one_spring_test_leaves_for_another_is_found(tmp_path):
    def spring_test(name, body):
        head = "package lending; @org.springframework.boot.test.context.SpringBootTest"
        books = "@org.springframework.beans.factory.annotation.Autowired Books books;"
        code = f"{head} class {name} {{ {books} @org.junit.jupiter.api.Test void runs() {{ {body} }} }}"
        return {f"src/test/java/lending/{name}.java": code}

    files = spring_test("GiftTest", 'books.save(new Book("Fens", "Reed", 1));')
    files |= spring_test("StockTest", 'assert books.onShelf("Reed").isEmpty();')
    project = write_files(lending(tmp_path / "lending"), files)
    (cause,) = pracrepair("why", project, "--test", "StockTest#runs", "--json").json["causes"]
    assert cause["reproduction"]["under"] == "after=lending.GiftTest#runs"
    assert cause["reproduction"]["culprit"] == "GiftTest#runs, which leaves the database changed"
    assert_repeats(project, cause)


def test_a_reported_failure_that_nothing_brings_about_is_not_claimed(tmp_path):
    graph = build_graph()
    result = graph.invoke({"project": str(plain_project(tmp_path, POLLUTED)), "report": UNRELATED, "model": "none"})
    (cause,) = result["causes"]
    assert (result["status"], result["still_failing"]) == ("unrepaired", [])
    assert (cause["status"], cause["reproduction"]) == ("not reproduced", None)
    assert "no conditions" in cause["explanation"]
    assert "JDK 1.8.0_402" in cause["explanation"]


@pytest.mark.slow
def test_why_says_so_if_a_slow_test_that_the_build_saw_fail_then_passes(tmp_path):
    once = f'if (new java.io.File("{tmp_path.as_posix()}/ran").createNewFile()) {{ Thread.sleep(6000); fail(); }}'
    files = POLLUTED | junit_class("OnceTest", f"@Test public void runs() throws Exception {{ {once} }}")
    ran = pracrepair("why", plain_project(tmp_path / "shop", files), "--test", "OnceTest#runs")
    assert "A search found no conditions" in " ".join((ran.text + ran.stderr).split())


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
    assert "public void isFree() { Tax.rate = 0;" in model.prompts[0]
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
