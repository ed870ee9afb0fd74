"""The search for conditions under which a test fails."""

from pracrepair.testing.observations import ORIGINAL, Version
from pracrepair.testing.service import TestService
from pracrepair.values.conditions import Reported, Searched


def search(
    service: TestService,
    test: str,
    reported: Reported | None = None,
    *,
    version: Version = ORIGINAL,
    seed: int = 0,
    seconds: float = 60,
) -> Searched:
    """Looks for conditions under which one test method fails, in the way that was reported if one was."""
    return Searched(complete=False)
