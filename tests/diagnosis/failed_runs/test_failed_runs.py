"""What `--from` reads of JUnit XML and of build logs, however CI saved them."""

import os
import zipfile

import pytest

from pracrepair.diagnosis.failed_runs import files
from pracrepair.diagnosis.failed_runs.reading import read_failed_run
from pracrepair.errors import UsageError
from pracrepair.testing.symptom import is_same_failure
from pracrepair.values.records import TestResult
from tests.support.projects import junit_class, write_files

TESTS = """@Test void day() { }
  @Test @DisplayName("adds the fee") void fee() { }
  @ParameterizedTest void rounds(int cents) { }
  @Nested class Empty { @Test void isFree() { } }"""
MESSAGE = "expected: <größer> but was: <2>"
MAVEN = f"""Java version: 21.0.4, vendor: Eclipse Adoptium
Default locale: de_DE, platform encoding: UTF-8
[INFO] Running shop.ZooTest
[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in shop.ZooTest
[INFO] Running shop.BillTest
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in shop.BillTest
[ERROR] shop.BillTest.day -- Time elapsed: 0.039 s <<< FAILURE!
org.opentest4j.AssertionFailedError: {MESSAGE}
\tat org.junit.jupiter.api.Assertions.fail(Assertions.java:1)
\tat shop.BillTest.day(BillTest.java:7)

[INFO] Running shop.AntTest
[INFO] Results:
[ERROR] Failures:
[ERROR]   BillTest.day:7 {MESSAGE}
[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0
[INFO] BUILD FAILURE
[INFO] Finished at: 2026-03-01T10:05:54+09:00
"""
GRADLE = """> Task :test FAILED

BillTest > adds the fee FAILED
    org.opentest4j.AssertionFailedError at BillTest.java:8

BillTest > rounds(int) > [2] 5 FAILED
    java.lang.IllegalStateException: two
    lines
        at app//shop.BillTest.rounds(BillTest.java:9)

BillTest > Empty > isFree() FAILED
    org.opentest4j.AssertionFailedError at BillTest.java:10

3 tests completed, 3 failed
BUILD FAILED in 9s
"""
FAILURE = f"""<failure type="org.opentest4j.AssertionFailedError" message="{MESSAGE.replace("<", "&lt;")}">x
\tat shop.BillTest.day(BillTest.java:7)</failure>"""
PROPERTIES = {"java.version": "21.0.4", "user.timezone": "Asia/Tokyo", "user.language": "de", "user.country": "DE"}


def report(name="BillTest", inside=FAILURE, case="day", began=""):
    properties = "".join(f'<property name="{key}" value="{value}"/>' for key, value in PROPERTIES.items())
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="shop.{name}" timestamp="{began}">\n'
        f'<properties>{properties}</properties>\n<testcase classname="shop.{name}" name="{case}">{inside}</testcase>\n'
        "</testsuite>\n"
    )


@pytest.fixture
def read(tmp_path):
    """Reads a text or bytes as a file, or else a path."""
    classes = junit_class("BillTest", TESTS, jupiter=True) | junit_class("ZooTest", "") | junit_class("AntTest", "")
    project = write_files(tmp_path / "shop", classes)

    def of(given):
        path = given if isinstance(given, os.PathLike) else write_files(tmp_path, {"saved": given}) / "saved"
        return read_failed_run(project, (), [str(path)])

    return of


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def facts(run):
    return [(failure.id, failure.message) for failure in run.failures], run.jdk, run.zone, run.locale


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_report_gives_its_failures_and_the_machine(read, encoding):
    run = read(report().replace("\n", "\r\n").encode(encoding))
    assert facts(run) == ([("shop.BillTest#day", MESSAGE)], "21.0.4", "Asia/Tokyo", "de-DE")


def test_the_order_of_a_zip_is_that_of_its_time_stamps_up_to_the_failure(read, tmp_path):
    members = {
        "reports/TEST-shop.AntTest.xml": report("AntTest", "", began="2026-03-01T10:00:03"),
        "reports/TEST-shop.BillTest.xml": report(began="2026-03-01T10:00:02"),
        "reports/TEST-shop.ZooTest.xml": report("ZooTest", "", began="2026-03-01T10:00:01"),
        "reports/pom.xml": "<project/>",
    }
    run = read(zipped(tmp_path / "artifact", members))
    assert (run.order, run.moment) == (("shop.ZooTest", "shop.BillTest#day"), "2026-03-01T10:00:02")


def test_without_time_stamps_the_order_of_a_folder_is_that_of_its_files(read, tmp_path):
    folder = write_files(tmp_path / "reports", {"TEST-b.xml": report(), "TEST-z.xml": report("ZooTest", "")})
    os.utime(folder / "TEST-z.xml", (1, 1))
    assert read(folder).order == ("shop.ZooTest", "shop.BillTest#day")


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "2026-03-01T01:05:50.1234567Z ",
        "build (21)\tRun the tests\t2026-03-01T01:05:50.1234567Z ",
        "[2026-03-01T01:05:50.123Z] ",
        "01:05:50  ",
        "2026-03-01T01:05:50.123456Z 01O \x1b[0K",
        "[01:05:50] :\t [Step 1/2] ",
        "\x1b_bk;t=1772327150\x07",
        "#12 3.456 ",
    ],
)
def test_a_maven_log_is_read_behind_any_services_time_stamps_and_colours(read, prefix):
    coloured = MAVEN.replace("[ERROR]", "[\x1b[1;31mERROR\x1b[m]").replace("shop.Z", "shop.\x1b[1mZ")
    run = read("".join(f"{prefix}{line}\r\n" for line in coloured.splitlines()))
    assert facts(run) == ([("shop.BillTest#day", MESSAGE)], "21.0.4", "GMT+09:00", "de-DE")
    assert run.order == ("shop.ZooTest", "shop.BillTest")
    assert "\tat shop.BillTest.day(BillTest.java:7)" in run.failures[0].stack.splitlines()


@pytest.mark.parametrize("heading", ["day(shop.BillTest) ", "day ", "shop.BillTest.day(int, java.util.List)[2] "])
def test_each_way_in_which_surefire_has_named_a_test(read, heading):
    assert read(MAVEN.replace("shop.BillTest.day --", heading)).tests == ["shop.BillTest#day"]


def test_the_tail_of_a_maven_log_is_enough(read):
    assert facts(read(MAVEN[MAVEN.index("[INFO] Results") :]))[0] == [("shop.BillTest#day", MESSAGE)]


def test_a_gradle_log_has_no_packages_and_may_have_display_names(read):
    run = read("".join(f"2026-03-01T01:05:50.1234567Z {line}\n" for line in GRADLE.splitlines()))
    assert facts(run)[0] == [
        ("shop.BillTest#fee", ""),
        ("shop.BillTest#rounds", "two\nlines"),
        ("shop.BillTest$Empty#isFree", ""),
    ]
    assert run.moment == "2026-03-01T01:05:50.1234567Z"


def test_a_failure_with_no_message_is_known_by_its_line(read):
    reported = read(GRADLE).failures[0]

    def seen(line):
        stack = f"\tat shop.BillTest.fee(BillTest.java:{line})"
        return TestResult(id=reported.id, status="failed", exception=reported.exception, message="no", stack=stack)

    assert (is_same_failure(reported, seen(8)), is_same_failure(reported, seen(9))) == (True, False)


def test_a_failure_that_a_retry_mended_counts_if_there_is_no_other(read, tmp_path):
    flaky = report(
        inside='<flakyFailure type="x.Y" message="once"><stackTrace>s</stackTrace></flakyFailure>', case="fee"
    )
    assert facts(read(flaky))[0] == [("shop.BillTest#fee", "once")]
    assert read(zipped(tmp_path / "both.zip", {"a.xml": flaky, "b.xml": report()})).tests == ["shop.BillTest#day"]


@pytest.mark.parametrize("text", [report().replace("</testsuite>", ""), MAVEN.partition("[INFO] Results")[0]])
def test_what_comes_before_a_cut_is_used_with_a_warning(read, caplog, text):
    assert read(text).tests == ["shop.BillTest#day"]
    assert "is cut short" in caplog.text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (report()[:400], "is cut short at line"),
        (report().replace("</properties>", "</other>"), "is not well-formed XML at line 3"),
        (report().replace("<testsuite ", '<!DOCTYPE a [<!ENTITY b "c">]><testsuite '), "declares a document type"),
        (report("OtherTest"), "of another project or branch: .* has no test class shop.OtherTest"),
        (report(inside=""), "No test fails in"),
        (MAVEN.partition("[ERROR]")[0], "is cut short while shop.BillTest runs"),
        ("[ERROR] COMPILATION ERROR :\n[INFO] BUILD FAILURE", "the code does not compile"),
        ("Could not resolve a plugin\nBUILD FAILED in 1s", "fails, but not in a test"),
        ("Dear all,", "neither JUnit XML nor the log"),
        ("", "is empty"),
    ],
)
def test_a_file_that_shows_no_failure_of_the_project_is_refused_with_the_cause(read, text, said):
    with pytest.raises(UsageError, match=said):
        read(text)


def test_a_zip_that_is_cut_short_or_unpacks_to_too_much_is_refused(read, tmp_path, monkeypatch):
    archive = zipped(tmp_path / "big.zip", {f"{n}.xml": report() + " " * 600_000 for n in range(2)})
    with pytest.raises(UsageError, match="cut short or damaged"):
        read(archive.read_bytes()[:-30])
    monkeypatch.setattr(files, "MOST_MEGABYTES", 1)
    with pytest.raises(UsageError, match="more than 1 MB"):
        read(archive)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_in_words_that_quotes_junit_xml_is_no_test_report(tmp_path, encoding):
    (tmp_path / "bug.md").write_text(f"The export writes {report()}, with no time.", encoding)
    (tmp_path / "ci.xml").write_text(report(), encoding)
    assert [files.is_test_report(str(tmp_path / name)) for name in ("bug.md", "ci.xml")] == [False, True]


def test_a_path_with_nothing_to_read_is_refused(read, tmp_path):
    with pytest.raises(UsageError, match="No such file"):
        read(tmp_path / "absent")
    with pytest.raises(UsageError, match="holds no JUnit XML and no log"):
        read(tmp_path / "shop")
