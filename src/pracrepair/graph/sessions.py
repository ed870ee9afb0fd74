"""The owner of a graph's sessions. Each lives for one invocation: until the run ends, pauses, fails or is cancelled.

Only the workspace of a run that came to its end lives on, for the graph's next run.
"""

import threading
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pracrepair.llm.own_model import OwnModel
from pracrepair.nodes.session import Session
from pracrepair.state import State
from pracrepair.system.stopping import Cancelled, Stop
from pracrepair.workspace.keeping import KeptWorkspace

INVOCATION = "__pracrepair_invocation"
"""The key in `configurable` that tells a node which invocation it is part of. LangGraph stores no key like this."""

_PATIENCE_SECONDS = 3
"""How long a cancelled node may take to end by itself."""


@dataclass
class _Invocation:
    stop: Stop = field(default_factory=Stop)
    working: threading.Lock = field(default_factory=threading.Lock)
    """Held while a node runs."""
    session: Session | None = None


class Sessions:
    def __init__(self) -> None:
        self._invocations: dict[str, _Invocation] = {}
        self.kept = KeptWorkspace()
        weakref.finalize(self, self.kept.close)

    def close(self) -> None:
        """End the JVMs that were kept warm."""
        self.kept.close()

    def begin(self) -> str:
        """Name a new invocation, which the caller must end."""
        name = uuid.uuid4().hex
        self._invocations[name] = _Invocation()
        return name

    def end(self, name: str) -> None:
        """Cancel the invocation's node, if one still runs, end its processes and release its run."""
        invocation = self._invocations.pop(name)
        invocation.stop.cancel()
        invocation.working.acquire(timeout=_PATIENCE_SECONDS)
        if invocation.session:
            invocation.session.close()

    @contextmanager
    def lend(self, name: str, state: State, chat: "OwnModel | None") -> Iterator[Session]:
        """Lends the invocation's session to one node. Raises Cancelled if the invocation has ended."""
        invocation = self._invocations.get(name)
        if not invocation or not invocation.working.acquire(blocking=False):
            raise Cancelled
        try:
            if not invocation.session:
                invocation.session = Session(state, chat, invocation.stop, self.kept)
            invocation.session.begin_node(state)
            yield invocation.session
        finally:
            invocation.working.release()
