"""The search for conditions under which a test fails."""

from pracrepair.testing.observations import ORIGINAL, Version
from pracrepair.testing.service import TestService
from pracrepair.values.conditions import Kind, Searched
from pracrepair.values.records import FailedRun, TestResult


def search(
    service: TestService,
    test: str,
    failed_run: FailedRun | None = None,
    *,
    version: Version = ORIGINAL,
    seed: int = 0,
    seconds: float = 60,
    first: Kind | None = None,
) -> Searched:
    """Looks for conditions under which one test method fails, in the way that was reported if one was."""
    return Searched(complete=False)


def explain(service: TestService, failure: TestResult, *, seconds: float = 20) -> Searched:
    """Names the deadlock, hang, race or unspecified order behind a failure that needs no conditions."""
    return Searched(complete=False)
