"""What an endpoint's errors mean, and the one retry policy."""

import logging
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

import tenacity

from pracrepair.errors import EnvironmentFault
from pracrepair.llm import cancelling
from pracrepair.llm.providers import OPENAI, Route
from pracrepair.settings import OWN_PROTOCOLS

log = logging.getLogger(__name__)

LONGEST_WAIT = 120
_BILLING = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|(spend|usage)_limit_exceeded", re.IGNORECASE
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)")  # Gemini says so with a 400.
_FILTERED = re.compile(r"content[_ ]filter|content management policy|safety system|usage polic|moderation", re.I)
_TOO_LARGE = re.compile(r"request too large", re.IGNORECASE)
_WAIT_IN_BODY = re.compile(r"""(?:retryDelay['"]: ?['"]|retry in )(\d+(?:\.\d+)?)s""")


class Refusal(EnvironmentFault):
    """The endpoint objects to the request itself. Another form of it may pass."""

    of_form = True

    def __init__(self, complaint: str, advice: str = "rejected the request. Check --model and --base-url") -> None:
        super().__init__(f"The model endpoint {advice}. It said: {complaint}")
        self.complaint = complaint


class NotFound(Refusal):
    """The endpoint has no such address or model. Only another API may pass."""

    of_form = False

    def __init__(self, complaint: str, route: Route | None = None) -> None:
        super().__init__(complaint, f"does not know this address or model. {_address_advice(route)}")
        self.names_model = re.search("model_not_found|DeploymentNotFound", complaint) is not None


class KeyRefused(EnvironmentFault):
    """The endpoint wants another key than it got."""


class PassingFault(EnvironmentFault):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(f"The model endpoint {cause}. Check that it is up and that --base-url is right.")
        self.cause = cause
        self.wait = wait


def fault_of(
    status: int, detail: str, headers: Mapping[str, str], route: Route | None = None, wait: float | None = None
) -> EnvironmentFault:
    if cause := _final_cause(status, detail, route):
        return (KeyRefused if status == 401 else EnvironmentFault)(f"{cause}. It said: {detail}")
    if status in (404, 405) and "support tool use" not in detail:  # OpenRouter's way to refuse tools.
        return NotFound(detail, route)
    if status == 413:
        return Refusal(f"Request too large: {detail}")
    # A request larger than a minute's tokens never passes. llama.cpp answers 500 to tools that it was not started for.
    if (status < 500 and status not in (408, 409, 429)) or _TOO_LARGE.search(detail) or "--jinja" in detail:
        return Refusal(detail)
    wait = asked_wait(headers, detail) if wait is None else wait
    if wait and wait > LONGEST_WAIT:
        return EnvironmentFault(f"The model endpoint asks us to wait {wait:.0f} s. Try again then. It said: {detail}")
    return PassingFault(f"answered {status}: {detail}", wait)


def _final_cause(status: int, detail: str, route: Route | None) -> str | None:
    """Why no retry and no other form of the request can pass, and what to do."""
    if status == 402 or _BILLING.search(detail):
        return "The model account is out of credit or past its limit. Add credit"
    if status == 401 or _BAD_KEY.search(detail):
        key = (route.provider if route else OPENAI).key_variable or "the provider's credentials"
        return f"The model endpoint did not accept the key. Check {key}"
    if status in (400, 403) and _FILTERED.search(detail):
        return (
            "The model endpoint's content filter blocked the prompt, which quotes the project's code and test data. "
            "Keep those files out with --exclude, have the filter eased, or resume with another --model"
        )
    if status == 403:
        return "The model endpoint refused access. Check that the key may use this model from your region"
    return None


def _address_advice(route: Route | None) -> str:
    if route and route.provider is not OPENAI:
        return f"Check --model, and that {route.provider.name} has a model {route.model}"
    prefix = route.model.partition(":")[0] if route else ""
    if prefix in OWN_PROTOCOLS:
        return f"Check --model. For {prefix}'s own protocol, give --base-url without /v1"
    return "Check --model, and --base-url, which usually ends in /v1"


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


def asked_wait(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that a server asks us to wait. Gemini gives them in the body."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    if found := _WAIT_IN_BODY.search(body):
        return float(found[1])
    try:
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    except ValueError:
        return None
