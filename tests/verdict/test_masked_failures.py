"""What the text of a patch shows of masking, on the benchmark's patches."""

import pytest

from benchmarks.proofs import CASES, by_text

ONLY_RUNS_TELL = {
    *("the polluter is renamed", "another hour", "another capacity", "the readings are swapped", "volatile alone"),
    *("an atomic get and set", "a latch that nobody opens", "the locks are swapped"),
}


@pytest.mark.parametrize("case", CASES)
def test_no_fix_is_taken_for_masking_and_what_no_run_can_refute_is(case):
    rejected = {name for _, name, objection in by_text(CASES[case]) if objection}
    assert rejected == CASES[case]["masks"].keys() - ONLY_RUNS_TELL
