"""Taking an MCP client's calls in turn, so that work which outlasts the client's time-out is not lost."""

import math
import threading
import time
from concurrent import futures
from dataclasses import dataclass, field

from pracrepair.cli.mcp_answers import ToolResult
from pracrepair.cli.mcp_session import McpSession
from pracrepair.llm.messages import JsonObject
from pracrepair.system.stopping import Stop

_TIME_OUT_SECONDS = 30
"""A client's time-out arrives as a cancel. We take a cancel for one if the call has run this long."""
_RETRY_SECONDS = 60
"""How long the answer to a cancelled call waits for the same call to come again."""
_GLANCE_SECONDS = 0.05


@dataclass(eq=False)
class Call:
    request: tuple[str, JsonObject]
    """The tool's name and its arguments."""
    answer: "futures.Future[ToolResult]" = field(init=False)
    stop: Stop = field(default_factory=Stop)
    came: float = field(default_factory=time.monotonic)
    ended: float = math.inf
    is_abandoned: bool = False


class Calls:
    """The queue of one session's calls. A call that repeats an unanswered one gets that one's answer."""

    def __init__(self, session: McpSession) -> None:
        self._session = session
        self._worker = futures.ThreadPoolExecutor(1)
        self._newest: Call | None = None
        self._worked_on: Call | None = None

    def start(self, name: str, arguments: JsonObject) -> Call:
        call = self._newest = Call((name, arguments))
        call.answer = self._worker.submit(self._answer, call)
        return call

    def abandon(self, call: Call) -> None:
        """Ends a cancelled call, unless it is building the project or its client may only have timed out."""
        call.is_abandoned = True
        if call.answer.cancel():
            return
        if self._session.is_building or time.monotonic() - call.came >= _TIME_OUT_SECONDS:
            threading.Thread(target=self._end_once_replaced, args=[call], daemon=True).start()
        else:
            self._session.cancel(call.stop)

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        if self._worked_on:
            self._session.cancel(self._worked_on.stop)
        self._worker.shutdown()
        self._session.close()

    def _answer(self, call: Call) -> ToolResult:
        earlier, self._worked_on = self._worked_on, call
        try:
            if earlier and self._serves(earlier, call):
                return earlier.answer.result()
            return self._session.answer(*call.request, call.stop)
        finally:
            call.ended = time.monotonic()

    def _serves(self, earlier: Call, call: Call) -> bool:
        # Some clients stop waiting without a cancel. Their retry comes while the earlier call is still at work.
        is_retry = call.came < earlier.ended + (_RETRY_SECONDS if earlier.is_abandoned else 0)
        is_whole = not earlier.stop.cancelled.is_set()
        return is_retry and is_whole and earlier.request == call.request and self._session.is_up_to_date()

    def _end_once_replaced(self, call: Call) -> None:
        """Makes way for a different call, though not before the project is built, which that one needs too."""
        while not futures.wait([call.answer], _GLANCE_SECONDS).done:
            if self._newest and self._newest.request != call.request and not self._session.is_building:
                self._session.cancel(call.stop)
