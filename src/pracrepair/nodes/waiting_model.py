"""A model endpoint as a run waits for it: made in the background, stoppable, and with the wait put to use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from pracrepair.llm.messages import Reply, Request, Responder
from pracrepair.llm.own_model import OwnModel
from pracrepair.settings import Settings
from pracrepair.system.progress import reporting
from pracrepair.system.stopping import Stop


class WaitedEndpoint:
    """The model's endpoint, asked in a thread. A stop does not wait for it, as a request cannot be called back."""

    def __init__(
        self, settings: Settings, chat: "OwnModel | None", stop: Stop, while_thinking: Callable[[], None]
    ) -> None:
        """Starts to load the model's client. `while_thinking` is called for each request."""
        self._stop, self._while_thinking = stop, while_thinking
        # A provider's client takes seconds to import, which can pass while the project is built.
        thread = ThreadPoolExecutor(1)
        self._endpoint = thread.submit(_endpoint, settings, chat)
        thread.shutdown(wait=False)

    def respond(self, request: Request, node: str, deadline: float | None) -> Reply:
        self._while_thinking()
        endpoint = self._stop.wait_for(self._endpoint.result)
        with reporting(lambda: f"Waiting for the model ({node})"):
            return self._stop.wait_for(lambda: endpoint.respond(request, node, deadline))


def _endpoint(settings: Settings, chat: "OwnModel | None") -> Responder:
    from pracrepair.llm.endpoint import Endpoint

    return Endpoint(settings, chat)
