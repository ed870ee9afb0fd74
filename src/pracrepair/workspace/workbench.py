"""An investigation with its workspace, for a command or a run that needs no second one."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pracrepair.instrumentation.jvm.worker import Worker
from pracrepair.instrumentation.tracing.tracer import Tracer
from pracrepair.project.copy.overlay import NO_OVERLAY, Overlay
from pracrepair.project.focus import Focus
from pracrepair.settings import Settings
from pracrepair.stopping import Stop
from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.workspace import Workspace

if TYPE_CHECKING:
    from pracrepair.cpg_loader.code_graph import CodeGraph


class Workbench(Investigation):
    def __init__(
        self,
        origin: Path,
        settings: Settings,
        tests: Sequence[str] = (),
        *,
        with_tests: bool = True,
        fresh: bool = False,
        graph_first: bool = False,
        stop: Stop | None = None,
        focus: Focus | None = None,
        workspace: Workspace | None = None,
        overlay: Overlay = NO_OVERLAY,
        compiles: bool = True,
    ) -> None:
        """`with_tests`, `fresh` and `focus` are as in `Workspace.refresh`. It takes over `workspace`, if given one."""
        workspace = workspace or Workspace(origin, settings, stop=stop)
        try:
            if graph_first:
                workspace.start_neo4j()
            workspace.project.lay_over(overlay)
            if compiles:
                workspace.refresh(focus, with_tests=with_tests, fresh=fresh)
            else:
                workspace.describe()
        except BaseException:
            workspace.close()
            raise
        super().__init__(workspace, tests, focus=focus, by_the_build=fresh)
        self.settings = settings

    @property
    def code_graph(self) -> "CodeGraph":
        return self.workspace.code_graph

    @property
    def worker(self) -> Worker:
        return self.workspace.worker

    @property
    def tracer(self) -> Tracer:
        return self.workspace.tracer

    def warm_up(self) -> None:
        self.workspace.warm_up()

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
