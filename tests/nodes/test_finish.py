"""Which failures a finished run calls mended."""

import pytest

from pracrepair.nodes.finish import _causes
from pracrepair.state import Episode, State
from pracrepair.values.conditions import Searched
from pracrepair.values.records import Cause, Reproduction, Verdict

COIN = "shop.CoinTest#flips"
IN_TOKYO = Reproduction(kind="zone", under="zone=Asia/Tokyo", culprit="Coin.java:3", failed=5, runs=5)


@pytest.mark.parametrize(
    ("searched", "status"),
    [
        (Searched(failed_alone=6, runs_alone=11), "unmended"),
        (Searched(reproduction=IN_TOKYO, failed_alone=3, runs_alone=3), "unmended"),
        (Searched(failed_alone=3, runs_alone=3), "mended"),
    ],
)
def test_a_pass_in_the_build_mends_only_a_test_that_always_failed(searched, status):
    episode = Episode(cause=Cause(tests=(COIN,), status="unmended"))
    state = State(project=".", episodes=[episode], searched={COIN: searched})
    [cause] = _causes(state, Verdict(outcome="plausible", confirmed=True, mended_too=(COIN,)))
    assert cause.status == status
