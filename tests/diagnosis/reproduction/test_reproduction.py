"""A test's name is enough to make it fail on demand, and to name the cause and its line."""

import pytest

from pracrepair.diagnosis.reproduction.search import explain, search
from pracrepair.testing.observations import Conditions, Version
from pracrepair.values.conditions import Under
from pracrepair.values.records import FailedRun, TestResult
from tests.support.flaky_samples import LIMITS, samples, service_in, service_of_samples
from tests.support.projects import junit_class, main_class, mockito_project, plain_project, price

pytestmark = pytest.mark.jvm

SAMPLES = samples()
ONE_OF_EACH = {"chargesFullPrice", "listsStops", "tellsTheHour", "isPackedAndSentOnOneDay", "movesBothWays"}
ONE_OF_EACH |= {"ships", "pairsKeysWithValues"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with service_of_samples(tmp_path_factory.mktemp("depot")) as opened:
        yield opened


def patched(service, name, old, new):
    file = service.project.sources.file(name)
    assert old in file.text
    return Version(service.compile({file.path: file.text.replace(old, new).encode()}))


def failures(service, test, under, version):
    return service.run([test], version, Conditions(LIMITS, under=Under.parse(under))).report.failures


@pytest.mark.parametrize("name", [pytest.param(n, marks=() if n in ONE_OF_EACH else pytest.mark.slow) for n in SAMPLES])
def test_the_cause_and_its_line_are_named_and_a_steady_test_gets_no_claim(service, name):
    searched = search(service, SAMPLES[name].test, seconds=240)

    assert SAMPLES[name].is_explained_by(searched.reproduction), searched
    assert searched.complete


def test_the_delays_of_a_race_still_bite_where_lines_have_moved_and_not_once_it_is_mended(service):
    test = SAMPLES["countsEveryScan"].test
    found = search(service, test, seconds=240).reproduction
    moved = patched(service, "Dock.java", "public void scan() {", "\n\npublic void scan() { Thread.yield();")
    mended = patched(service, "Dock.java", "public void scan()", "public synchronized void scan()")

    assert SAMPLES["countsEveryScan"].is_explained_by(found)
    assert found.at_fault == "code"
    assert failures(service, test, found.under, moved)
    assert not failures(service, test, found.under, mended)
    assert not search(service, test, version=mended, seed=1, seconds=240).reproduction


@pytest.mark.parametrize("expected", ["SMALL,LARGE", "LARGE,SMALL"])
def test_an_order_that_each_jvm_chooses_anew_gets_conditions_whichever_ours_has_chosen(service, expected):
    version = patched(service, "ParcelsTest.java", "SMALL,LARGE", expected)

    assert search(service, SAMPLES["listsSizes"].test, version=version, seconds=240).reproduction.under


@pytest.mark.slow
def test_a_fresh_search_outlasts_a_longer_sleep(service):
    longer = patched(service, "DockTest.java", "sleep(200)", "sleep(900)")

    found = search(service, SAMPLES["shipsSoon"].test, version=longer, seconds=240).reproduction

    assert "the sleep of 900 ms" in found.culprit


def test_only_the_reported_failure_counts_and_the_reported_locale_is_tried(service):
    test = SAMPLES["printsTheWeight"].test
    other = TestResult(id=test, status="error", exception="java.io.IOException", message="The disk is full")
    same = TestResult(id=test, status="failed", message="expected: <2.5> but was: <2,5>")

    assert not search(service, test, FailedRun(failures=(other,)), seconds=240).reproduction
    assert search(service, test, FailedRun(failures=(same,), locale="pl-PL")).reproduction.under == "locale=pl-PL"


def test_a_class_is_searched_as_a_whole_and_the_method_that_fails_is_named(service):
    searched = search(service, "depot.PricesTest", seconds=240)

    assert SAMPLES[searched.failure.id.partition("#")[2]].is_explained_by(searched.reproduction)


def test_an_ordinary_failure_has_no_such_explanation_and_a_sure_deadlock_needs_no_conditions(service):
    [ordinary] = service.run(["depot.CarriersTest#namesItsWarehouse"]).report.failures
    stuck = TestResult(id=SAMPLES["meetsHalfWay"].test, status="timeout")

    assert not explain(service, ordinary, seconds=240).reproduction
    found = explain(service, stuck, seconds=240).reproduction
    assert (found.kind, found.under) == ("deadlock", "")
    assert '"worker-0" holds Dock #2 and wants Dock #1' in found.explanation


@pytest.mark.slow
def test_a_failure_that_shows_only_when_the_tests_own_wait_runs_out_is_found(tmp_path):
    gate = """volatile boolean open;
  void pass() { try { if (!open) { synchronized (this) { wait(); } } } catch (InterruptedException e) { } }
  synchronized void open() { open = true; notifyAll(); }"""
    test = """@Test public void opens() throws Exception {
    Gate gate = new Gate();
    Thread guest = new Thread(gate::pass);
    guest.setDaemon(true);
    guest.start();
    Thread.sleep(20);
    gate.open();
    guest.join(5000);
    assertFalse("left outside", guest.isAlive());
  }"""
    with service_in(plain_project(tmp_path, main_class("Gate", gate) | junit_class("GateTest", test))) as service:
        searched = search(service, "shop.GateTest#opens", seconds=240)

    assert (bool(searched.reproduction), searched.failure.message) == (True, "left outside")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "told"),
    [("meter.ended.get()", '"main" calls AtomicInteger.get'), ("String.valueOf(meter.ended)", "await() at src/test")],
)
def test_other_threads_are_not_blamed_for_a_test_that_does_not_wait_for_them(tmp_path, count, told):
    meter = """final java.util.concurrent.atomic.AtomicInteger ended = new java.util.concurrent.atomic.AtomicInteger();
  void run(Runnable task) { new Thread(() -> { task.run(); ended.incrementAndGet(); }).start(); }"""
    test = """@Test public void counts() throws Exception {
    Meter meter = new Meter();
    java.util.concurrent.CountDownLatch done = new java.util.concurrent.CountDownLatch(2);
    meter.run(done::countDown);
    meter.run(done::countDown);
    done.await(9, java.util.concurrent.TimeUnit.SECONDS);
    for (long start = System.nanoTime(); System.nanoTime() - start < 20_000_000; ) Thread.yield();
    assertEquals("2", "" + COUNT);
  }""".replace("COUNT", count)
    with service_in(plain_project(tmp_path, main_class("Meter", meter) | junit_class("MeterTest", test))) as service:
        found = search(service, "shop.MeterTest#counts", seconds=240).reproduction

    assert found.at_fault != "code"
    assert told in found.explanation


@pytest.mark.slow
@pytest.mark.parametrize("is_reported", [False, True])
def test_a_test_that_can_run_only_once_in_a_jvm_is_searched_in_new_ones(tmp_path, is_reported):
    test = """@Test public void prints() {
    java.net.URL.setURLStreamHandlerFactory(protocol -> null);
    assertEquals("1.5", String.format("%.1f", 1.5));
  }"""
    failure = TestResult(id="shop.TextTest#prints", status="failed", message="expected:<1[.]5> but was:<1[,]5>")
    with service_in(plain_project(tmp_path, price(1) | junit_class("TextTest", test))) as service:
        searched = search(service, failure.id, FailedRun(failures=(failure,) * is_reported), seconds=240)

    assert searched.reproduction.under == "locale=de-DE"


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.9.5", "4.11.0"])
def test_a_mocks_short_time_limit_is_named(tmp_path, version):
    test = """@Test public void rings() {
    Runnable bell = org.mockito.Mockito.mock(Runnable.class);
    new Thread(() -> bell.run()).start();
    org.mockito.Mockito.verify(bell, org.mockito.Mockito.timeout(400)).run();
  }"""
    mockito_project(tmp_path, price(1) | junit_class("BellTest", test), f"mockito-core:{version}")
    with service_in(tmp_path) as service:
        assert "the time limit of 400 ms" in search(service, "shop.BellTest#rings", seconds=240).reproduction.culprit
