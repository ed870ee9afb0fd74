"""Having a workspace ready for a run: kept warm from the last one, or opened ahead of the first."""

import atexit
import contextlib
import threading
from pathlib import Path

from pracrepair.errors import PracRepairError
from pracrepair.project.focus import Focus
from pracrepair.settings import Settings
from pracrepair.system.stopping import Stop, Stopped
from pracrepair.workspace.workspace import Workspace

IDLE_SECONDS = 300


class KeptWorkspace:
    """Holds the workspace of the last run, and closes it when no run has wanted it for a while."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._timer: threading.Timer | None = None
        self._opening: threading.Thread | None = None
        self._opening_stop = Stop()

    def open_ahead(self, origin: Path, settings: Settings, focus: Focus) -> None:
        """Has the build describe the project in the background, if the user's reports spare it running the tests."""

        def work() -> None:
            with contextlib.suppress(PracRepairError, Stopped, OSError):  # The run meets the same fault, and tells it.
                self._workspace = workspace = Workspace(origin, settings, stop=self._opening_stop)
                if workspace.reported_failures(focus):
                    workspace.refresh(focus)

        self._opening = threading.Thread(target=work, daemon=True)
        self._opening.start()

    def take(self, origin: Path, settings: Settings, stop: Stop) -> Workspace:
        """Returns the kept workspace if it suits, or else a new one. The caller closes it, or hands it to `keep`."""
        if self._opening:
            stop.wait_for(self._opening.join)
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
        if self._opening and self._opening.is_alive():
            self._opening_stop.cancel()
            self._opening.join()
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
