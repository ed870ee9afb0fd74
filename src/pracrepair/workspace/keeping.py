"""Keeping a workspace warm between one run and the next."""

import atexit
import threading
from pathlib import Path

from pracrepair.settings import Settings
from pracrepair.system.stopping import Stop
from pracrepair.workspace.workspace import Workspace

IDLE_SECONDS = 300


class KeptWorkspace:
    """Holds the workspace of the last run, and closes it when no run has wanted it for a while."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._timer: threading.Timer | None = None

    def take(self, origin: Path, settings: Settings, stop: Stop) -> Workspace:
        """Returns the kept workspace if it suits, or else a new one. The caller closes it, or hands it to `keep`."""
        workspace = self._swap(None)
        if workspace and workspace.suits(origin, settings):
            workspace.settings, workspace.project.stop = settings, stop
            return workspace
        if workspace:
            workspace.close()
        return Workspace(origin, settings, stop=stop)

    def keep(self, workspace: Workspace) -> None:
        workspace.rest()
        workspace.project.stop = Stop()
        if earlier := self._swap(workspace):
            earlier.close()

    def close(self) -> None:
        if workspace := self._swap(None):
            workspace.close()

    def _swap(self, workspace: Workspace | None) -> Workspace | None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
                atexit.unregister(self.close)
            if workspace:
                self._timer = threading.Timer(IDLE_SECONDS, self.close)
                self._timer.daemon = True
                self._timer.start()
                atexit.register(self.close)
            earlier, self._workspace = self._workspace, workspace
            return earlier
