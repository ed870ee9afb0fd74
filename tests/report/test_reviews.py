"""The closing texts of `review` and `check`."""

from pracrepair.report import screen
from pracrepair.report.reviews import check_screen, review_screen
from pracrepair.values.records import Witness
from pracrepair.values.weakenings import WeakenedTest
from pracrepair.verdict.unreached import Unreached
from pracrepair.workspace.branch_review import BranchReview
from pracrepair.workspace.patch_checks import PatchCheck

BASE = {"base": "0123456789abcdef", "branch": "main"}
WITNESS = Witness(call="Fare.cents(65, 1)", before="0", after="200", method="Fare.cents")
DELETED = [
    WeakenedTest(test=f"shop.OldTest#case{n}", how="deletes the test", file="OldTest.java", line=n)
    for n in range(1, 99)
]
TRACE = "\n".join(
    ["How the run differs", "Line, before, after", "Fare#cents:", *(f"  ! {n} row {n}" for n in range(1, 7))]
)


def test_a_review_tells_failures_weakenings_changes_and_gaps_and_then_what_to_do():
    review = BranchReview(
        **BASE,
        newly_failing=["shop.FareTest#ticket"],
        diagnostics="shop.FareTest#ticket failed: expected 2\n    at FareTest.ticket (FareTest.java:9)",
        weakened_tests=DELETED,
        witnesses=[WITNESS],
        unreached=[Unreached(file="Fare.java", method="Fare.refund", line=17, lines=(17, 18))],
        unmeasured_test_classes=3,
        inputs=900,
        differing=4,
        checked=["900 inputs ran before and after the change, 4 with other results."],
    )
    assert screen.as_text(review_screen(review, "my tests.diff")) == (
        """\
Against main (0123456789): 1 test newly failing, 98 tests weakened, other results from 1 method
Fails     shop.FareTest#ticket failed: expected 2
              at FareTest.ticket (FareTest.java:9)
Weakened  OldTest#case1 (OldTest.java:1): the change deletes the test, and 97 more in that file
Changes   `Fare.cents(65, 1)` returned 0, and now returns 200
Untested  Fare.refund at Fare.java:17 and 1 more
          The coverage of 3 of the test classes was not measured, and may include this code.
Checked   900 inputs ran before and after the change, 4 with other results.
Next      `pracrepair why` tells what broke the tests.
          If the new results are meant, `git apply 'my tests.diff'` keeps them as tests."""
    )
    assert screen.as_text(review_screen(review, verbose=True)).count("deletes the test") == 98


def test_a_review_claims_the_same_results_only_if_inputs_ran_and_none_differed():
    def heading(**found):
        return review_screen(BranchReview(**BASE, **found))[0].text.partition(": ")[2]

    assert heading(inputs=1200) == "the same results on 1,200 inputs"
    assert heading(inputs=1200, differing=2) == "some inputs had other results, but none could be confirmed"
    assert heading() == "no test newly fails or is weakened"


def test_a_long_text_in_a_witness_is_cut_unless_all_is_asked_for():
    review = BranchReview(**BASE, witnesses=[WITNESS.model_copy(update={"call": f'parse("{"9" * 1000}", "b")'})])
    assert f'`parse("{"9" * 30}...950 more...{"9" * 20}", "b")`' in screen.as_text(review_screen(review))
    assert "9" * 1000 in screen.as_text(review_screen(review, verbose=True))


def test_each_method_shows_its_two_shortest_witnesses():
    many = [WITNESS.model_copy(update={"call": f"cents({'9' * n})"}) for n in (4, 3, 2, 1)]
    other = WITNESS.model_copy(update={"call": "refund(1)", "method": "Fare.refund"})
    rows = screen.as_text(review_screen(BranchReview(**BASE, witnesses=[*many, other]))).splitlines()
    assert [row[10:].partition(" ")[0] for row in rows[1:]] == ["`cents(9)`", "`cents(99)`", "`refund(1)`", "and"]
    assert rows[-1].endswith("and 2 more, which --verbose and --json list")


def test_a_check_keeps_the_rest_of_the_trace_for_verbose():
    check = PatchCheck(
        patch="fix.diff",
        verdict="plausible",
        confirmed=True,
        seconds=1.5,
        trace_diff=TRACE,
        witnesses=[WITNESS],
        checked=["The patch changes the outcome of 4 of 900 inputs."],
        doubts=["The patch only takes code away."],
        tests_diff="diff",
    )
    assert screen.as_text(check_screen(check)) == (
        """\
fix.diff: plausible (1.50 s, by the project's own build)
Evidence  line 1 row 1
          line 2 row 2
          ...
Changes   `Fare.cents(65, 1)` returned 0, and now returns 200
Checked   The patch changes the outcome of 4 of 900 inputs.
Doubt     The patch only takes code away.
Next      With --json, `tests_diff` has these changes as tests to keep."""
    )
    assert "row 6" in screen.as_text(check_screen(check, verbose=True))


def test_a_check_names_a_weakened_test_once():
    check = PatchCheck(patch="fix.diff", verdict="weakened", diagnostics=str(DELETED[0]), weakened_tests=DELETED[:1])
    assert screen.as_text(check_screen(check)) == (
        "fix.diff: weakened (0.00 s)\nWeakened  OldTest#case1 (OldTest.java:1): the change deletes the test"
    )
