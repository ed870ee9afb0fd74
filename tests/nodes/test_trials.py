"""Which patch a run offers, and what it spends on one that fell short."""

from unittest.mock import Mock

import pytest

from pracrepair.nodes import extract_feedback
from pracrepair.state import State, Trial
from pracrepair.values import records
from pracrepair.values.doubts import Doubt, DoubtKind


def failing_further(count, name):
    doubts = [Doubt(kind=DoubtKind.FAILS_FURTHER_TEST, subject=f"case{number}") for number in range(count)]
    verdict = records.Verdict(outcome="plausible")
    return Trial(origin="model", explanation=name, verdict=verdict, doubts=doubts, objection="Failed." * count)


@pytest.mark.parametrize(
    ("counts", "best"), [((1, 2), "0"), ((2, 1), "1"), ((1, 1), "1"), ((2, 1, 3), "1"), ((1, 0), "1")]
)
def test_the_best_patch_fails_the_fewest_further_tests_and_of_equals_is_the_latest(counts, best):
    trials = [failing_further(count, str(number)) for number, count in enumerate(counts)]
    assert State(project="shop", trials=trials).best.explanation == best


@pytest.mark.parametrize(("status", "exhibits"), [("timeout", ""), ("failed", "kept")])
def test_a_patch_that_hangs_is_traced_for_the_model_and_not_again_for_the_report(monkeypatch, status, exhibits):
    monkeypatch.setattr(extract_feedback, "describe_trace_diff", lambda *_: "how it differs")
    verdict = records.Verdict(outcome="runtime", failures=[records.TestResult(id="a.ATest#b", status=status)])
    state = State(project="shop", trials=[Trial(origin="model", verdict=verdict)])
    session = Mock(keep_exhibits=lambda *_: "kept", changes=lambda _: {"A.java": b""})
    [trial] = extract_feedback.extract_feedback(state, session)["trials"]
    assert (trial.trace_diff, trial.exhibits) == ("how it differs", exhibits)
