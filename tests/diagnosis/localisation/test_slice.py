"""The slice follows values and branches, and writes by object, through aliases, arrays and collections."""

import pytest

from pracrepair.diagnosis.localisation.failure import failures_of
from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.errors import BadReference
from pracrepair.settings import load_settings
from pracrepair.testing.coverage.failing_runs import failing_runs
from pracrepair.tools.toolbox import find_tool, run_tool
from pracrepair.workspace.investigation import investigating
from tests.support.projects import junit_class, main_class, plain_project
from tests.support.running import service_of

pytestmark = pytest.mark.jvm

CART = """final java.util.List<Integer> prices = new java.util.ArrayList<>();
  final long[] extras = new long[1];
  double rate;
  public void setRate(double rate) { this.rate = rate; }
  public void resetRate() { rate = 0; }
  public long total() { return prices.get(0) + extras[0] + (long) rate; }
  public String toString() { return "a cart"; }"""
CLERK = """static void scan(java.util.List<Integer> into, int price) { into.add(price); }
  static void wrap(long[] costs, boolean isGift) {
    if (!isGift) {
      costs[0] = 2;
    }
  }"""
TEST = """@Test public void sums() {
    Cart mine = new Cart(), other = new Cart();
    mine.setRate(1);
    other.resetRate();
    Clerk.scan(mine.prices, 5);
    Clerk.wrap(mine.extras, false);
    assertEquals(6, mine.total());
  }"""
FEE = """static int count;
  static int of(int weight) {
    int unused = weight * 7;
    int base = weight * 2;
    count++;
    if (isHeavy(weight)) {
      base = base
          + 5;
    }
    return base;
  }
  static boolean isHeavy(int weight) { return weight > 9; }
  static int parse(String text) {
    int fallback = -1;
    try {
      return Integer.parseInt(text.trim());
    } catch (NumberFormatException unreadable) {
      return fallback;
    }
  }
  static void check(int weight) {
    require(weight);
  }
  static void require(int weight) {
    if (weight < 0) throw new IllegalArgumentException();
  }"""
FEE_TEST = """@Test public void heavy() {
    Fee.parse("1");
    assertEquals(0, Fee.of(10));
  }
  @Test public void caught() { assertEquals(0, Fee.parse("x")); }
  @Test public void silent() { assertThrows(IllegalArgumentException.class, () -> Fee.check(0)); }
  @Test public void late() { int sum = 0; for (int i = 0; i < 700000; i++) sum = Fee.of(10); assertEquals(0, sum); }"""
TARGET = "shop.CartTest#sums"


@pytest.fixture(scope="module")
def investigation(tmp_path_factory):
    files = main_class("Cart", CART) | main_class("Clerk", CLERK) | junit_class("CartTest", TEST)
    files |= main_class("Fee", FEE) | junit_class("FeeTest", FEE_TEST)
    origin = plain_project(tmp_path_factory.mktemp("shop"), files)
    with investigating(origin, load_settings(origin), [TARGET]) as opened:
        yield opened


def last_writes(investigation, field):
    return run_tool(investigation, find_tool("get_last_writes"), {"field": field}).splitlines()


def test_the_slice_has_the_writers_of_the_object_that_was_read_and_of_no_other(investigation):
    [failure] = failures_of(investigation.service, investigation.choose_targets(), investigation.measure_coverage())
    names = {unit.name for unit in failure.units_at(failure.run.slice)}
    assert {"total", "setRate", "scan", "wrap"} <= names
    assert "resetRate" not in names


@pytest.fixture(scope="module")
def sliced(investigation):
    failures = investigation.service.results.known().failures
    runs, sources = failing_runs(investigation.service, failures), investigation.project.sources

    def lines(test):
        places = runs[f"shop.FeeTest#{test}"].slice.items()
        return {sources[path].lines[line - 1].strip(): far for (path, line), far in places if "/main/" in path}

    return lines


@pytest.mark.parametrize("test", ["heavy", "late"])
def test_the_slice_has_the_values_and_branches_that_decided_the_result_and_no_other_line(sliced, test):
    assert sliced(test) == {
        "return base;": 1,
        "base = base": 1,
        "int base = weight * 2;": 1,
        "if (isHeavy(weight)) {": 1,
        "static boolean isHeavy(int weight) { return weight > 9; }": 2,
    }


def test_the_slice_leads_through_a_handler_to_what_threw(sliced):
    assert {"int fallback = -1;", "return Integer.parseInt(text.trim());"} <= sliced("caught").keys()


def test_the_slice_of_an_exception_that_never_came_has_the_branch_that_let_the_call_return(sliced):
    assert "if (weight < 0) throw new IllegalArgumentException();" in sliced("silent")


def test_a_branch_whose_forcing_mends_the_test_raises_its_method(investigation):
    def wrap(**how):
        return next(
            s
            for s in rank(
                service_of(investigation.project),
                investigation.choose_targets(),
                investigation.measure_coverage(),
                **how,
            )
            if s.name == "wrap"
        )

    assert wrap(validator=investigation.prepare_validator()).score > wrap().score


def test_the_tool_tells_each_objects_writes_apart(investigation):
    assert last_writes(investigation, "Cart#rate")[1:] == [
        "Cart@1, last read at Cart.java:9",
        "  set at Cart.java:7 public void setRate(double rate) { this.rate = rate; } <- CartTest.java:9",
        "Cart@2, never read",
        "  set at Cart.java:8 public void resetRate() { rate = 0; } <- CartTest.java:10",
    ]


@pytest.mark.parametrize(("field", "line"), [("prices", 4), ("Cart.extras", 7)])
def test_the_tool_sees_elements_change_through_an_alias(investigation, field, line):
    assert last_writes(investigation, field)[2].startswith(f"  elements changed at Clerk.java:{line} ")


def test_a_field_that_the_test_never_touches_is_advice(investigation):
    with pytest.raises(BadReference, match="touches no field"):
        last_writes(investigation, "Cart#colour")
