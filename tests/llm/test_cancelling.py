import threading

import pytest

from pracrepair.errors import EnvironmentFault
from tests.support.endpoint import STALL, Endpoint, error


def test_no_request_starts_in_a_cancelled_run(client):
    cancelled = threading.Event()
    cancelled.set()
    with Endpoint(["{}"]) as server, pytest.raises(EnvironmentFault, match="cancelled"):
        client(server, cancelled=cancelled).ask()
    assert server.requests == []


@pytest.mark.parametrize(
    "reply", [error(429, "slow down", {"Retry-After": "100"}), error(400, "no temperature"), "{}", STALL]
)
def test_a_cancel_ends_retries_adaptations_and_corrections(client, reply):
    cancelled = threading.Event()

    def script(request):
        cancelled.set()
        return reply

    with Endpoint(script) as server, pytest.raises(EnvironmentFault, match="cancelled"):
        client(server, cancelled=cancelled).ask()
    assert len(server.requests) == 1
