"""The exceptions of any provider's client library, as our faults."""

import json
import re
from collections.abc import Iterator, Mapping

from langchain_core.exceptions import ContextOverflowError, ModelError

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.credentials import without_keys
from pracrepair.llm.faults import NotFound, PassingFault, Refusal, asked_wait, fault_of
from pracrepair.llm.limits import OVERFLOW
from pracrepair.llm.providers import Route

TIMED_OUT = "did not answer in time (see the setting request_timeout)"


def fault_from(error: Exception, route: Route) -> EnvironmentFault | None:
    """What an exception means. None if it does not come from an exchange with a server."""
    if isinstance(error, EnvironmentFault):
        return error
    said = one_line(str(error))
    if isinstance(error, ContextOverflowError):
        return Refusal(said if OVERFLOW.search(said) else f"The context window is exceeded: {said}")
    for cause in _causes(error):
        if fault := _fault_of_response(cause, route) or _fault_of_network(cause, route):
            return fault
    if isinstance(error, ModelError):
        return PassingFault(f"failed: {said}") if error.is_retryable else Refusal(said)
    return Refusal(said) if OVERFLOW.search(said) else None


def fault_in_body(error: object) -> EnvironmentFault:
    """An error that came with status 200."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if code.isdigit() else 400 if code.startswith("invalid") else 500
    return fault_of(status, one_line(json.dumps(error)), {})


def one_line(body: str) -> str:
    """An error body in one short line. Some servers echo the key, and proxies answer in HTML."""
    text = re.sub(r"<[^>]*>", " ", body) if body.lstrip().startswith("<") else body
    return " ".join(without_keys(text).split())[:600]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _fault_of_response(error: BaseException, route: Route) -> EnvironmentFault | None:
    response = getattr(error, "response", None)
    statuses = [getattr(error, "status_code", None), getattr(response, "status_code", None)]
    statuses.append(getattr(error, "code", None))
    if isinstance(response, Mapping):  # botocore's
        statuses.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    status = next((status for status in statuses if isinstance(status, int)), None)
    if status is None:
        return None
    body = getattr(response, "text", None) or str(error)
    if status == 200:
        return _fault_of_unreadable_reply(body)
    headers = getattr(response, "headers", {})
    # Ollama gives -1 for an error in the middle of a reply.
    return fault_of(status if status > 0 else 500, one_line(body), headers, route, asked_wait(headers, body))


def _fault_of_unreadable_reply(body: str) -> EnvironmentFault:
    try:
        reply = json.loads(body)
    except ValueError:
        return PassingFault(f"sent something other than JSON: {one_line(body)}")
    if isinstance(reply, dict) and reply.get("error"):
        return fault_in_body(reply["error"])
    if isinstance(reply, dict) and "choices" in reply:
        return NotFound("a chat completion, to a request for another API")
    return PassingFault(f"sent a reply that cannot be read: {one_line(body)}")


def _fault_of_network(error: BaseException, route: Route) -> PassingFault | None:
    """Recognises a network error by the names of its classes, since each library has its own, with no common base."""
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if re.search("Timeout|DeadlineExceeded", kinds):
        return PassingFault(TIMED_OUT)
    if re.search("ConnectionError|TransportError", kinds):
        where = f"at {route.url}" if route.url else f"of {route.provider.name}"
        return PassingFault(f"{where} cannot be reached ({one_line(str(error.__cause__ or error))})")
    if "JSONDecodeError" in kinds:
        return PassingFault("sent broken JSON")
    return None
