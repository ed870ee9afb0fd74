"""The repeats that keep a lucky pass from certifying a patch."""

import itertools

import pytest

from pracrepair.values.records import TestReport, TestResult
from pracrepair.verdict.validation.proof import failures_between_passes
from pracrepair.verdict.validation.validator import Validator
from tests.support.judging import open_plain_court
from tests.support.projects import changes, plain_project, price, price_test
from tests.support.running import service_of

TARGET = "shop.PriceTest#isTwo"


@pytest.mark.parametrize(("outcomes", "flips"), [("ppfp", True), ("p", False), ("ppf", False), ("fp", False)])
def test_only_a_failure_between_two_passes_is_put_down_to_luck(outcomes, flips):
    statuses = ("passed" if letter == "p" else "failed" for letter in itertools.chain(outcomes, outcomes[-1] * 99))

    def run():
        return TestReport(results=(TestResult(id=TARGET, status=next(statuses)),))

    assert bool(failures_between_passes(run, [TARGET])) == flips


@pytest.mark.jvm
def test_a_patch_that_passes_in_most_runs_is_not_plausible(tmp_path):
    # The JDK numbers its pools, so the third run in one JVM fails, and the build's only one would pass.
    pool = "java.util.concurrent.Executors.defaultThreadFactory().newThread(null).getName()"
    with open_plain_court(plain_project(tmp_path, price(1) | price_test())) as court:
        validator = Validator(service_of(court.project), [TARGET])
        validator.check()
        verdict = validator.confirm(changes(price(f'{pool}.startsWith("pool-3-") ? 1 : 2')))
    assert verdict.outcome == "remaining"
    assert verdict.diagnostics.startswith("With the patch the targets pass only at times.")
