"""The miner, its proof and its score, on two releases of a small library with real JVMs."""

import pytest

from pracrepair.eval.recent.bench import open_bench
from pracrepair.eval.recent.fixes import Fixes
from pracrepair.eval.recent.manifest import Build, Manifest
from pracrepair.eval.recent.mining import mine_pair
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.recent.proof import failing_further_tests, objections
from tests.support.ledger import OLD_MAIN, releases

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

BUILD = Build(has_suite=True, test_dependencies=("org.junit.jupiter:junit-jupiter-api:5.13.1",))
CLAMP = "ledger.Ledger#clamp(int, int)"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return Pair(*releases(tmp_path_factory.mktemp("ledger"), compiled=True), BUILD)


@pytest.fixture(scope="module")
def mined(pair):
    return mine_pair(pair, Manifest())


@pytest.fixture(scope="module")
def clamp(mined):
    return next(bug for bug in mined.bugs if CLAMP in bug.fix)


@pytest.fixture(scope="module")
def bench(pair):
    with open_bench(pair) as opened:
        yield opened


def test_each_fix_is_a_smallest_set_and_neither_new_api_nor_a_new_message_is_a_bug(mined):
    assert {bug.triggering_tests: (bug.failure, bug.fix) for bug in mined.bugs} == {
        ("ledger.LedgerTest#clampsNearValues",): ("org.opentest4j.AssertionFailedError", (CLAMP,)),
        ("ledger.LedgerTest#labelsNull",): (
            "java.lang.NullPointerException",
            ("ledger.Ledger#label(String)", "ledger.Ledger#orEmpty(String)"),
        ),
    }
    assert [bug.id for bug in mined.bugs] == ["Ledger-r1", "Ledger-r2"]


def test_tests_that_wait_listen_or_exit_are_left_out_of_the_suite(mined, clamp):
    build = mined.build(clamp)
    assert build.left_out == {
        "ledger.LedgerTest#exits": "failed",
        "ledger.LedgerTest#listens": "host",
        "ledger.LedgerTest#waits": "slow",
    }
    assert build.suite_tests == 2


@pytest.mark.parametrize(
    ("condition", "failing"),
    [
        ("most < value", set()),
        ("value > most + 1 || value == 11", {"ledger.LedgerTest#clampsNegativeValues"}),
        ("?", {"ledger.LedgerTest#clampsNegativeValues"}),
    ],
    ids=["right", "overfitted", "not compiling"],
)
def test_the_fixs_other_test_is_held_back_and_judges_a_patch(clamp, bench, condition, failing):
    patched = OLD_MAIN["ledger/Ledger.java"].replace("value > most + 1", condition)
    assert failing_further_tests(clamp, bench, {"src/main/java/ledger/Ledger.java": patched.encode()}) == failing


@pytest.mark.parametrize(
    ("forged", "expected"),
    [
        ({}, []),
        ({"fix": ("ledger.Ledger#twice(int)",)}, ["ledger.LedgerTest#clampsNearValues fails with the developers' fix"]),
        (
            {"failure": "java.io.IOException"},
            ["the failure is another: org.opentest4j.AssertionFailedError: expected: <10> but was: <11>"],
        ),
        (
            {"further_tests": ("ledger.LedgerTest#labelsNull",)},
            ["ledger.LedgerTest#labelsNull fails with the developers' fix"],
        ),
    ],
    ids=["as mined", "another fix", "another failure", "another bug's test"],
)
def test_the_proof_objects_to_a_false_entry(clamp, bench, forged, expected):
    assert list(objections(clamp.model_copy(update=forged), bench, Fixes(bench))) == expected


_SPINNING_TEST = """package ledger;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class SpinTest {
    @Test void spins() {
        assertTimeoutPreemptively(java.time.Duration.ofMillis(200), () -> { while (true) { %s } });
    }
    @Test void isAlone() {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            assertFalse(thread.getName().startsWith("junit-timeout") && thread.getState() == Thread.State.RUNNABLE);
        }
    }
}
"""


@pytest.mark.parametrize("body", ["Ledger.twice(1);", ""], ids=["with a call", "without a call"])
def test_an_endless_loop_does_not_outlive_the_test_that_timed_it_out(bench, body):
    classes = bench.compile({"src/test/java/ledger/SpinTest.java": (_SPINNING_TEST % body).encode()}).classes
    assert bench.run(["ledger.SpinTest#spins"], [classes])["ledger.SpinTest#spins"].status == "failed"
    assert bench.passing(["ledger.SpinTest#isAlone"], [classes])
