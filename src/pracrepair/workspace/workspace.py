"""One project and the processes that work on it, each started when it is first needed."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.cpg_loader.server import PrivateNeo4j, users_neo4j
from pracrepair.errors import UsageError
from pracrepair.instrumentation.jvm.worker import Worker
from pracrepair.instrumentation.tracing.tracer import SECRET_NAMES, Tracer
from pracrepair.project.options import BuildOptions, ExplicitModule
from pracrepair.project.project import Project
from pracrepair.settings import FILE_NAME, Settings
from pracrepair.stopping import Stop


def build_options(settings: Settings) -> BuildOptions:
    try:
        modules = tuple(ExplicitModule.model_validate(table) for table in settings.module)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(
            f"Bad [[module]] in {FILE_NAME}: {fault['loc'][0]}: {fault['msg'].lower()}. "
            f"Its keys are {', '.join(ExplicitModule.model_fields)}."
        ) from None
    return BuildOptions(
        build_args=settings.build_args,
        modules=modules,
        confine=settings.confine and settings.protect,
        protect=settings.protect,
        writable=settings.writable,
        ignore=settings.ignore,
        timeout=settings.build_timeout,
        test_timeout=settings.hang_timeout,
    )


class Workspace:
    def __init__(
        self,
        origin: Path,
        settings: Settings,
        *,
        with_tests: bool = True,
        fresh: bool = False,
        graph_first: bool = False,
        stop: Stop | None = None,
    ) -> None:
        """`with_tests` and `fresh` are as in `Project.open`.

        `graph_first` is for a caller who will wait for the code graph at once: Neo4j then starts beside the build.
        """
        self.settings = settings
        with ExitStack() as opened:
            self._neo4j = opened.enter_context(PrivateNeo4j()) if graph_first and not users_neo4j() else users_neo4j()
            project = Project.open(
                origin, build_options(settings), with_tests=with_tests, fresh=fresh, stop=stop, hides=settings.hides
            )
            self.project = opened.enter_context(project)
            self._open = opened.pop_all()

    @cached_property
    def code_graph(self) -> CodeGraph:
        return self._open.enter_context(CodeGraph(self.project, self._neo4j))

    @cached_property
    def worker(self) -> Worker:
        return self._open.enter_context(Worker(self.project))

    def warm_up(self) -> None:
        """javac's first file takes a second. While the build runs its tests there is a core to spare for that."""
        files = (file.path for file in self.project.sources if file.role == "main" and "-info." not in file.path)
        if path := next(files, None):
            self.worker.compile({}, also=[path])

    @cached_property
    def tracer(self) -> Tracer:
        self.project.baseline()  # Two test runs in one folder would disturb each other.
        return Tracer(self.project, self.worker, (*SECRET_NAMES, *self.settings.mask))

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
