"""What an endpoint's errors mean, and the one retry policy."""

import logging
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

import tenacity

from pracrepair.errors import EnvironmentFault
from pracrepair.llm import cancelling

log = logging.getLogger(__name__)

LONGEST_WAIT = 120
_BILLING = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit_balance|(spend|usage)_limit_exceeded", re.IGNORECASE
)
_FINAL = {
    401: "did not accept the key. Check OPENAI_API_KEY (AZURE_OPENAI_API_KEY for Azure)",
    403: "refused access. Check that the key may use this model from your region",
    404: "does not know this address or model. Check --model, and --base-url, which usually ends in /v1",
}


class Refusal(EnvironmentFault):
    """The endpoint objects to the request itself. Another form of it may pass."""

    def __init__(self, complaint: str) -> None:
        super().__init__(f"The model endpoint rejected the request. Check --model and --base-url. It said: {complaint}")
        self.complaint = complaint


class PassingFault(EnvironmentFault):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(f"The model endpoint {cause}. Check that it is up and that --base-url is right.")
        self.cause = cause
        self.wait = wait


def fault_of(status: int, detail: str, headers: Mapping[str, str]) -> EnvironmentFault:
    if status == 402 or _BILLING.search(detail):
        return EnvironmentFault(f"The model account is out of credit or past its limit. Add credit. It said: {detail}")
    if status in _FINAL:
        return EnvironmentFault(f"The model endpoint {_FINAL[status]}. It said: {detail}")
    # llama.cpp answers 500 to tools that it was not started for.
    if (status < 500 and status not in (408, 409, 429)) or "--jinja" in detail:
        return Refusal(detail)
    wait = _asked_wait(headers)
    if wait and wait > LONGEST_WAIT:
        return EnvironmentFault(f"The model endpoint asks us to wait {wait:.0f} s. Try again then. It said: {detail}")
    return PassingFault(f"answered {status}: {detail}", wait)


def retrying(retries: int, deadline: float | None) -> tenacity.Retrying:
    backoff = tenacity.wait_exponential(multiplier=0.5, max=30) + tenacity.wait_random(0, 0.5)

    def fault(state: tenacity.RetryCallState) -> PassingFault:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, PassingFault)
        return error

    def wait(state: tenacity.RetryCallState) -> float:
        asked = fault(state).wait
        return backoff(state) if asked is None else asked

    def stop(state: tenacity.RetryCallState) -> bool:
        return state.attempt_number > retries or bool(deadline and time.monotonic() + state.upcoming_sleep > deadline)

    def announce(state: tenacity.RetryCallState) -> None:
        log.warning("The model endpoint %s; trying again in %.1f s", fault(state).cause, state.upcoming_sleep)

    retry = tenacity.retry_if_exception_type(PassingFault)
    return tenacity.Retrying(
        retry=retry, wait=wait, stop=stop, sleep=cancelling.sleep, before_sleep=announce, reraise=True
    )


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    except ValueError:
        return None
