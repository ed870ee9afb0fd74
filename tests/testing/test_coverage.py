import pytest

from pracrepair.project.project import Project
from pracrepair.testing.coverage.agent import Place
from pracrepair.testing.coverage.failing_runs import failing_runs
from pracrepair.testing.coverage.measuring import measure_coverage
from tests.support.projects import junit_class, maven_project, price
from tests.support.running import baseline_of, service_of
from tests.support.tracing import observed

pytestmark = pytest.mark.jvm

SHOP, RATES, HUGE, OLD = (f"src/main/java/shop/{name}.java" for name in ("Shop", "Rates", "Huge", "Old"))
FILES = {
    SHOP: """\
/* package elsewhere; */
package shop;

public class Shop {
  int stock;

  static int length(String text) {
    return text.length(); // throws
  }

  static int lenient(String text) {
    try {
      return length(text); // swallowed
    } catch (NullPointerException absent) {
      return 0;
    }
  }

  static Object label(boolean sale) {
    return
        new StringBuilder(sale ? "sale" : "full"); // new
  }

  static void open() {
    System.nanoTime(); // set-up
  }

  static void deliver() {
    System.nanoTime(); // thread
  }

  void fill(int count) {
    stock = count; // write
  }

  int left() { return counted(); } // outer

  int counted() { return stock; } // read
}
""",
    RATES: """\
package shop;

class Rates {
  static int[] table = build(); // initializer

  static int[] build() {
    return new int[] {1, 2}; // built
  }
}
""",
    HUGE: "package shop;\nclass Huge {\nstatic int n;\nstatic void small() { n++; } // small\nstatic void large() {\n"
    + "n += 2;\n" * 7000
    + "}}\n",
    "src/test/java/shop/ShopTest.java": """\
package shop;

import static org.junit.Assert.*;
import org.junit.*;

public class ShopTest {
  @Test(expected = NullPointerException.class) public void uncaught() { Shop.length(null); }
  @Test public void swallowed() { Shop.lenient(null); }
  @Test public void old() { Old.one(); }
  @Test public void creates() { Shop.label(true); }
  @Test public void firstReader() { assertEquals(2, Rates.table.length); }
  @Test public void secondReader() { assertEquals(1, Rates.table[0]); }
  @Test public void huge() { Huge.large(); Huge.small(); }
  @Test(timeout = 60000) public void moved() { Shop.deliver(); }

  @Test public void helper() throws Exception {
    Thread thread = new Thread(Shop::deliver);
    thread.start();
    thread.join();
  }

  @Test public void members() {
    assertEquals(1, Shop.class.getDeclaredFields().length);
    assertEquals(8, Shop.class.getDeclaredMethods().length);
  }
}
""",
    "src/test/java/shop/OpenTest.java": """\
package shop;

import org.junit.*;

public class OpenTest {
  @BeforeClass public static void open() { Shop.open(); }
  @Test public void one() {}
  @Test public void two() {}
}
""",
    "src/test/java/shop/StockTest.java": """\
package shop;

import static org.junit.Assert.*;
import org.junit.*;

public class StockTest {
  @Test public void fails() {
    Shop shop = new Shop();
    assertEquals(0, Shop.lenient(null)); // holds
    shop.fill(2); // fills
    assertEquals(3, shop.left()); // fails
  }

  @Test public void loops() {
    Shop shop = new Shop();
    for (int i = 0; i < 200000; i++) {
      shop.fill(i);
    }
    assertEquals(-1, shop.left()); // after the loop
  }
}
""",
    OLD: "// Saved long ago.\rpackage shop;\rclass Old {\r  static int one() {\r    return 1; // bare\r  }\r}\r",
    "src/test/java/far/SlowTest.java": """\
package far;

public class SlowTest {
  @org.junit.Test public void waits() throws Exception { Thread.sleep(1200); }
}
""",
}


def at(marker):
    [place] = (
        Place(path, number)
        for path, text in FILES.items()
        for number, line in enumerate(text.splitlines(), 1)
        if line.endswith(f"// {marker}")
    )
    return place


def covering(coverage, marker):
    return {test.partition("#")[2] for test in coverage.tests_covering(at(marker).path, [at(marker).line])}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project.open(maven_project(tmp_path_factory.mktemp("café shop"), FILES), with_tests=True) as opened:
        yield opened


@pytest.fixture(scope="module")
def coverage(project):
    return measure_coverage(service_of(project))


@pytest.fixture(scope="module")
def runs(project, coverage):
    return failing_runs(service_of(project), coverage.report.failures)


def test_probes_change_no_outcome_and_add_no_member(project, coverage):
    assert {(r.id, r.status) for r in coverage.report.results} == {
        (r.id, r.status) for r in baseline_of(project).results
    }
    assert {"shop.ShopTest#members", "shop.ShopTest#creates"} <= coverage.passing


def test_a_test_has_exactly_its_own_lines(coverage):
    assert coverage.lines_of("shop.ShopTest#uncaught") == {SHOP: {at("throws").line}}
    assert coverage.lines_of("shop.ShopTest#members") == {}


def test_a_line_that_throws_is_covered_whether_or_not_the_exception_is_caught(coverage):
    assert covering(coverage, "throws") == {"uncaught", "swallowed", "fails"}
    assert coverage.passing_counts(SHOP)[at("throws").line] == 2


def test_a_line_that_begins_by_creating_an_object_across_a_branch_is_covered(coverage):
    assert covering(coverage, "new") == {"creates"}


def test_an_initializer_is_credited_to_every_test_that_reads_the_class(coverage):
    assert covering(coverage, "initializer") == covering(coverage, "built") == {"firstReader", "secondReader"}


def test_class_set_up_is_credited_to_every_test_of_the_class(coverage):
    assert covering(coverage, "set-up") == {"one", "two"}
    assert at("set-up").line in coverage.lines_of("shop.OpenTest")[SHOP]


def test_other_threads_count(coverage):
    assert covering(coverage, "thread") == {"helper", "moved"}


def test_a_method_too_large_for_probes_is_named_and_spares_its_class(coverage):
    assert coverage.unmeasured == ("shop.Huge#large: it is too large for probes",)
    assert covering(coverage, "small") == {"huge"}


def test_a_bare_carriage_return_ends_a_line_for_us_as_for_javac(project, coverage):
    with service_of(project) as service:
        assert observed(project, service, "shop.ShopTest#old", "shop.Old#one") == ([at("bare").line],) * 2


def test_a_second_measurement_is_the_stored_one(project, coverage):
    assert measure_coverage(service_of(project)).report == coverage.report


@pytest.mark.slow
def test_a_time_budget_leaves_out_slow_classes_and_says_so(project, coverage):
    assert (
        "far.SlowTest#waits" in measure_coverage(service_of(project), ["shop.StockTest#fails"], seconds=1).passing
    )  # Kept.
    project.forget_results()
    baseline_of(project)
    cut = measure_coverage(service_of(project), ["shop.StockTest#fails"], seconds=1)
    assert "far.SlowTest" in cut.left_out
    assert coverage.left_out == ()
    assert "far.SlowTest#waits" not in cut.passing
    assert cut.lines_of("shop.StockTest#fails") == coverage.lines_of("shop.StockTest#fails")


def test_a_failing_run_has_the_tests_lines_in_order_each_with_what_it_ran(runs):
    holds, fills, fails = runs["shop.StockTest#fails"].steps[-3:]
    assert [step.place for step in (holds, fills, fails)] == [at("holds"), at("fills"), at("fails")]
    assert [step.checked for step in (holds, fills, fails)] == [True, False, False]
    assert fails.lines == (at("outer"), at("read"))
    assert holds.raised == (at("throws"),)


def test_a_long_failing_run_is_bounded_and_keeps_its_end(runs):
    steps = runs["shop.StockTest#loops"].steps
    assert len(steps) <= 502
    assert at("write") in steps[0].lines
    assert steps[-1].place == at("after the loop")


@pytest.mark.slow
def test_running_other_tests_than_the_build_does_is_announced(tmp_path, caplog):
    two = junit_class("TwoTest", "@Test public void one() {} @Test public void two() {}")
    origin = maven_project(tmp_path, price(1) | two, surefire="<test>TwoTest#one</test>")
    with Project.open(origin, with_tests=True) as project:
        measure_coverage(service_of(project))
    assert "Our own JVM runs 1 of the build's 1 test methods, and 1 others." in caplog.text
