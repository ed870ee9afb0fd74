import pytest
from hypothesis import given
from hypothesis import strategies as st

from pracrepair.diagnosis.history.bisecting import Bisection, Seen
from pracrepair.diagnosis.history.log import Commit

OUTCOMES = {"+": True, "-": False, "?": None}


def breaking(versions, *, builds=False, suspects=()):
    """`versions` tells what the tests do before each change, newest first. Returns those found, and those tried."""
    tried = set()

    def before(change):
        tried.add(int(change.commit))
        return Seen(OUTCOMES[versions[int(change.commit)]], builds)

    bisection = Bisection(before, lambda change: int(change.commit) in suspects)
    found = bisection.breaking(Commit(str(number), (), ()) for number in range(len(versions)))
    return [int(change.commit) for change in found], tried


@given(st.text("+-?", max_size=40), st.booleans(), st.sets(st.integers(0, 40), max_size=3))
def test_the_tests_pass_before_what_is_found_and_fail_with_it_whatever_the_hints(versions, builds, suspects):
    found, _ = breaking(versions, builds=builds, suspects=suspects)
    if found:
        assert f"-{versions}"[found[0] : found[-1] + 2] == f"-{'?' * (len(found) - 1)}+"
    else:
        assert not versions.endswith("+")


@pytest.mark.parametrize(("versions", "expected"), [("--+--+++", [2]), ("-?+", [1, 2]), ("---", []), ("?-+", [2])])
def test_the_newest_break_is_found(versions, expected):
    assert breaking(versions)[0] == expected


def test_a_right_hint_saves_builds_and_a_green_commit_that_it_points_to_is_not_named():
    versions = "-" * 100 + "+" * 100
    assert breaking(versions, builds=True, suspects={100}) == ([100], {0, 4, 20, 86, 99, 100})
    assert breaking(versions, builds=True, suspects={150})[0] == [100]
