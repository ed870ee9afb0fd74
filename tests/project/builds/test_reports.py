import pytest

from pracrepair.project.builds.reports import identify, read_reports
from tests.support.projects import write_files


@pytest.mark.parametrize(
    ("class_name", "name", "expected"),
    [
        ("a.T", "adds", ("a.T#adds", "")),
        ("a.T", "adds()", ("a.T#adds", "")),
        ("a.T", "adds[2: f(1)]", ("a.T#adds", "[2: f(1)]")),
        ("a.T", "adds(int, int[])[3]", ("a.T#adds", "[3]")),
        ("a.T", "adds{int}[3]", ("a.T#adds", "[3]")),
        ("a.T$Inner", "adds", ("a.T$Inner#adds", "")),
        ("a.T", "", ("a.T", "")),
        ("a.T", "a.T", ("a.T", "")),
        ("a.T", "initializationError", ("a.T", "")),
        ("a.T", "classMethod", ("a.T", "")),
    ],
)
def test_the_names_of_each_runner_become_ids_and_cases(class_name, name, expected):
    assert identify(class_name, name) == expected


def test_a_report_that_breaks_off_keeps_its_finished_tests(tmp_path):
    report = """<testsuite name="shop.Other"><testcase classname="shop.T" name="a" time="1,234.5"/>
      <testcase classname="shop.T" name="b"><error type="E" message="m">trace</error><system-out>noise</system-out>
      </testcase><testcase classname="shop.T" name="c"><fail"""
    passed, broken = read_reports(
        write_files(tmp_path, {"TEST-shop.Other.xml": report, "TEST-empty.xml": ""}).iterdir()
    )
    assert (passed.id, passed.seconds) == ("shop.T#a", 1234.5)
    assert (broken.status, broken.exception, broken.message, broken.stack) == ("error", "E", "m", "trace")
