import pytest

from pracrepair.errors import UsageError
from pracrepair.source.test_names import select_tests
from pracrepair.values.records import TestReport, TestResult

IDS = ["a.b.CartTest#adds", "a.b.CartTest#addsTwice", "a.b.CartTest$Empty#isFree", "a.b.ShopTest"]
REPORT = TestReport(results=tuple(TestResult(id=test, status="failed") for test in IDS))


@pytest.mark.parametrize(
    "name",
    [
        "a.b.CartTest#adds",
        "CartTest#adds",
        "a.b.CartTest.adds",
        "  - a.b.CartTest::adds",
        "--- a.b.CartTest::adds",
        "adds(a.b.CartTest)",
        "adds[2](a.b.CartTest)  Time elapsed: 0.01 sec  <<< FAILURE!",
        "[ERROR]   CartTest.adds:42 expected:<1> but was:<2>",
        "[ERROR] a.b.CartTest.adds(int)[3] -- Time elapsed: 0.01 s <<< FAILURE!",
        "[ERROR]   CartTest.adds:42->check:9 » NullPointer",
        "CartTest > adds() FAILED",
        "CartTest > adds(int) > [3] 7 FAILED",
    ],
)
def test_a_method_is_found_as_each_tool_prints_it(name):
    assert select_tests([name], REPORT) == IDS[:1]


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("CartTest", IDS[:3]),
        ("src/test/java/a/b/CartTest.java", IDS[:3]),
        ("CartTest#adds+addsTwice", IDS[:2]),
        ("CartTest#add*,ShopTest", [*IDS[:2], IDS[3]]),
        ("CartTest > Empty > isFree()", IDS[2:3]),
        ("a.b.CartTest$Empty#isFree", IDS[2:3]),
        ("ShopTest#neverRanAsItsClassFailed", IDS[3:]),
    ],
)
def test_classes_lists_and_patterns_choose_their_tests(name, chosen):
    assert select_tests([name], REPORT) == chosen


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(UsageError, match=r"ran no test named CartTest#ads\. Did you mean CartTest#adds"):
        select_tests(["CartTest#ads"], REPORT)
    with pytest.raises(UsageError, match=r"Did you mean CartTest( or CartTest\$Empty)?\?"):
        select_tests(["CratTest"], REPORT)


@pytest.mark.parametrize(
    "name",
    [
        "a.CartTest#is free (from 50, or #1)",
        "CartTest.`is free (from 50, or #1)`",
        "CartTest > is free (from 50, or #1)() FAILED",
        "[ERROR]   CartTest.is free (from 50, or #1):12 expected: <0> but was: <5>",
        "is free (from 50, or #1)",
    ],
)
def test_a_kotlin_name_keeps_its_punctuation(name):
    ids = ["a.CartTest#is free (from 50, or #1)", "a.CartTest#is free", "a.CartTest#free (from 50, or #1)"]
    report = TestReport(results=tuple(TestResult(id=test, status="failed") for test in ids))
    assert select_tests([name], report) == ids[:1]
