"""Writes are followed by object, through aliases, arrays and collections."""

import pytest

from pracrepair.diagnosis.localisation.failure import failures_of
from pracrepair.diagnosis.localisation.ranking import rank
from pracrepair.diagnosis.localisation.value_chain import on_value_chain
from pracrepair.errors import BadReference
from pracrepair.settings import Settings
from pracrepair.tools.toolbox import find_tool, run_tool
from pracrepair.workspace.investigation import investigating
from tests.support.projects import junit_class, main_class, maven_project
from tests.support.running import service_of

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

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
TARGET = "shop.CartTest#sums"


@pytest.fixture(scope="module")
def investigation(tmp_path_factory):
    files = main_class("Cart", CART) | main_class("Clerk", CLERK) | junit_class("CartTest", TEST)
    with investigating(maven_project(tmp_path_factory.mktemp("shop"), files), Settings(), [TARGET]) as opened:
        yield opened


def last_writes(investigation, field):
    return run_tool(investigation, find_tool("get_last_writes"), {"field": field}).splitlines()


def test_the_chain_has_the_writers_of_the_object_that_was_read_and_of_no_other(investigation):
    [failure] = failures_of(investigation.service, investigation.choose_targets(), investigation.measure_coverage())
    names = {sign.unit.name for sign in on_value_chain(failure)}
    assert {"total", "setRate", "scan", "wrap"} <= names
    assert "resetRate" not in names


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
