import pytest

from pracrepair.project.builds.reports import identify, parse_report, read_reports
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
        ("a.T", "adds(1, f(2)) [0]", ("a.T#adds", "[0]")),
        ("a.T", "adds (two) numbers", ("a.T#adds (two) numbers", "")),
        ("a.T", "adds (two) numbers()", ("a.T#adds (two) numbers", "")),
        ("a.T", "is free (from 50)()", ("a.T#is free (from 50)", "")),
        ("a.T", "is free (Sunday)", ("a.T#is free (Sunday)", "")),
        ("a.T", "fee(50) is {free}(int, String[])[2]", ("a.T#fee(50) is {free}", "[2]")),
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


def test_gradles_retries_are_one_result_each_and_cases_with_one_label_are_not():
    def case(name, fails):
        return f'<testcase classname="a.T" name="{name}">{"<failure/>" * fails}</testcase>'

    attempts = [("flaky()", 1), ("broken()", 1), ("[1] x", 1), ("[1] x", 0), ("flaky()", 0), ("broken()", 1)]
    report = parse_report([f'<testsuite hostname="h">{"".join(case(*attempt) for attempt in attempts)}</testsuite>'])
    assert [(result.id, result.broken) for result in report.results] == [
        ("a.T#flaky", False),
        ("a.T#broken", True),
        ("a.T", True),
        ("a.T", False),
    ]
    assert [result.id for result in report.retried] == ["a.T#flaky"]
