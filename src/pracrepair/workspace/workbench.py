"""An investigation with a workspace of its own, for a command or a run that needs no second one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.instrumentation.jvm.worker import Worker
from pracrepair.instrumentation.tracing.tracer import Tracer
from pracrepair.settings import Settings
from pracrepair.stopping import Stop
from pracrepair.workspace.investigation import Investigation
from pracrepair.workspace.workspace import Workspace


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
    ) -> None:
        workspace = Workspace(origin, settings, with_tests=with_tests, fresh=fresh, graph_first=graph_first, stop=stop)
        super().__init__(workspace, tests)
        self.settings = settings

    @property
    def code_graph(self) -> CodeGraph:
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
