import pytest

from pracrepair.patterns.progress import Progress, progress
from pracrepair.values.records import TestResult, Verdict


def failing(test_line, code_line=None, message="", status="error", mended=()):
    stack = f"\tat a.Reader.read(Reader.java:{code_line})\n" if code_line else ""
    stack += f"\tat a.ReaderTest.reads(ReaderTest.java:{test_line})\n\tat org.junit.Runner.run(Runner.java:1)"
    result = TestResult(id="a.ReaderTest#reads", status=status, message=message, stack=stack)
    return Verdict(outcome="remaining", failures=(result,), mended=mended)


def comparing(actual):
    return failing(10, message=f"expected:<abcd> but was:<{actual}>", status="failed")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (failing(10, 50), failing(10, 50, mended=("a.Other#test",)), Progress.CLEAR),
        (failing(10, 50), failing(11, 20), Progress.CLEAR),
        (failing(10, 50), failing(10, 60), Progress.SLIGHT),
        (comparing("axxx"), comparing("abcx"), Progress.SLIGHT),
        (failing(10, 50), comparing("x"), Progress.SLIGHT),
        (comparing("abcx"), comparing("axxx"), Progress.NONE),
        (failing(10, 50), failing(10, 50), Progress.NONE),
        (failing(10, 50), failing(9, 60), Progress.NONE),
        (failing(10, 50), failing(11, 50, status="timeout"), Progress.NONE),
        (failing(10, 50, mended=("a.Other#test",)), failing(11, 50), Progress.NONE),
        (failing(10, 50), Verdict(outcome="compilation"), Progress.NONE),
    ],
)
def test_a_failure_has_moved_on_when_it_comes_later_or_nearer(before, after, expected):
    assert progress(before, after) == expected


def test_lines_pushed_down_by_the_edit_are_no_progress():
    assert progress(failing(10, 50), failing(10, 53), [("Reader.java", 50, 3)]) == Progress.NONE
