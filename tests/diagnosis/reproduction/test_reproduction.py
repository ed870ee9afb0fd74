"""A test's name is enough to make it fail on demand, and to name the cause and its line."""

import pytest

from pracrepair.diagnosis.reproduction.search import explain, search
from pracrepair.testing.observations import Conditions, Version
from pracrepair.values.conditions import Under
from pracrepair.values.records import FailedRun, TestResult
from tests.support.flaky_samples import LIMITS, samples, service_of_samples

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
