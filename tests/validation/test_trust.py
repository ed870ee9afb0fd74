from functools import cache

import pytest

from pracrepair.instrumentation.coverage.measuring import measure_coverage
from pracrepair.instrumentation.jvm.worker import Worker
from pracrepair.instrumentation.tracing.tracer import Tracer
from pracrepair.project.project import Project
from pracrepair.trust import review
from pracrepair.validation.validator import Validator
from tests.support.projects import maven_project

pytestmark = pytest.mark.jvm

PATH = "src/main/java/Fares.java"
MAIN = """\
class Fares {
  static int fare(int age, boolean night) {
    int fare = 10;
    if (age > PENSION) {
      fare = 5;
    }
    if (age == 0) {
      fare = 0;
    }
    return night ? fare + 2 : fare;
  }

  static int fine(int days) {
    return days * 3;
  }

  static boolean isRefundable() {
    return false;
  }

  static int zone(int line) {
    if (line == NORTH || line == SOUTH) {
      return 2;
    }
    throw new IllegalArgumentException("No line " + line);
  }

  static final int PENSION = 65, NORTH = 1, SOUTH = 2, WEST = 3;
}
"""
TEST = """\
import static org.junit.Assert.*;
import org.junit.Test;

public class FaresTest {
  @Test public void retired() { assertEquals(5, Fares.fare(65, false)); }
  @Test public void old() { assertEquals(5, Fares.fare(80, false)); }
  @Test public void adult() { assertTrue(Fares.fare(30, true) > 0); }
  @Test public void refund() { assertTrue(Fares.isRefundable()); }
  @Test public void west() { assertEquals(2, Fares.zone(Fares.WEST)); }
}
"""
FIX = ("age > PENSION", "age >= PENSION")


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    origin = maven_project(tmp_path_factory.mktemp("fares"), {PATH: MAIN, "src/test/java/FaresTest.java": TEST})
    with Project.open(origin, with_tests=True) as project, Worker(project) as worker:
        coverage = measure_coverage(project)
        validator_for = cache(lambda target: Validator(project, worker, [target], coverage))

        def of(*replacements, target="FaresTest#retired"):
            validator = validator_for(target)
            text = MAIN
            for old, new in replacements:
                text = text.replace(old, new)
            changes = {PATH: text.encode()}
            assert validator.judge(changes).outcome == "plausible"
            return review(project, validator, Tracer(project, worker), coverage, [target], changes)

        yield of


def test_the_true_fix_raises_no_doubt_and_is_still_not_called_correct(reviewed):
    found = reviewed(FIX)
    assert (found.doubts, found.unneeded_hunks) == ((), ())
    assert "correct" not in found.model_dump_json().lower()


def test_a_hunk_that_no_test_needs_is_named_but_is_no_doubt(reviewed):
    found = reviewed(FIX, ("days * 3", "days * 4"))
    assert (found.doubts, found.unneeded_hunks) == ((), (f"{PATH}:14",))
    assert found.remarks[-1] == f"No test needs the change at {PATH}:14. It is kept, as it may be right."


def test_a_special_case_for_the_tests_input_is_flagged(reviewed):
    found = reviewed(("int fare = 10;", "if (age == 65) return 5;\n    int fare = 10;"))
    assert "Fares.java:3: `65` is copied from the test, and may be a special case." in found.doubts


def test_a_condition_that_became_constant_is_flagged_and_the_passing_run_that_it_changes_is_named(reviewed):
    found = reviewed(("age > PENSION", "age > 5"))
    [constant], [changed] = found.doubts, found.checked
    assert constant == "Fares.java:4: the changed condition is true in every traced test, as a constant would be."
    assert "1 test that passed already" in changed
    assert "returns 7 where before it returns 12" in changed


def test_a_placeholder_for_a_branch_that_no_test_covers_is_flagged(reviewed):
    [doubt] = reviewed(FIX, ("fare = 0;", "// ... existing code")).doubts
    assert "seems to stand for code that was left out" in doubt


def test_new_code_that_no_test_reaches_is_flagged(reviewed):
    [doubt] = reviewed(FIX, ("fare = 0;", "fare = 1;")).doubts
    assert doubt.startswith("Fares.java:8: no traced test reaches `fare = 1;`")


def test_one_test_shows_all_that_a_constant_method_does_but_not_a_computed_one(reviewed):
    constant = reviewed(("return false;", "return true;"), target="FaresTest#refund")
    computed = reviewed(("return false;", "return fine(1) > 0;"), target="FaresTest#refund")
    assert constant.doubts == constant.remarks == computed.doubts == ()
    [remark] = computed.remarks
    assert remark == "Fares.java:18: the statement was rewritten, and no passing test shows what it has to do."


def test_one_more_case_and_a_reworded_error_are_no_doubt_but_a_catch_all_is(reviewed):
    another = ("line == SOUTH", "line == SOUTH || line == WEST")
    assert reviewed(another, ('"No line "', '"Unknown line "'), target="FaresTest#west").doubts == ()
    [doubt] = reviewed(("line == SOUTH", "line == SOUTH || line > 0"), target="FaresTest#west").doubts
    assert doubt == "Fares.java:22: the changed condition is true in every traced test, as a constant would be."
