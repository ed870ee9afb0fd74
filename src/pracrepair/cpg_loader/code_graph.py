"""A project's code property graph: built in the background, held by Neo4j, asked in Cypher."""

import contextlib
import json
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from pracrepair.cpg_loader.body import BODY, BodyNode, tree
from pracrepair.cpg_loader.call_sites import call_sites, called_name
from pracrepair.cpg_loader.cleaning import remove_old_graphs
from pracrepair.cpg_loader.joern import Fragment, Joern, Row, read_body
from pracrepair.cpg_loader.server import Neo4jServer, PrivateNeo4j
from pracrepair.cpg_loader.skeleton import calls_of, skeleton, split
from pracrepair.cpg_loader.store import Store, maker
from pracrepair.cpg_loader.usage import graph_folder, using, writing
from pracrepair.errors import EnvironmentFault
from pracrepair.project.project import Project
from pracrepair.source.syntax import Method
from pracrepair.system.home import cached, digest
from pracrepair.system.process import Child, Command

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")

_BODIES_A_TRANSACTION = 50
_THE_METHOD = """
MATCH (file:PracRepair {key: $file}) USING INDEX file:PracRepair(key)
MATCH (file)<-[:SOURCE_FILE]-(method:METHOD {start: $start})"""
_WHERE_BODY = " RETURN method.key AS key, method.body AS body"
_CALLERS = """
MATCH (method)<-[dispatch:DISPATCHES_TO*0..1]-(named)<-[link:CALL|MAY_CALL]-(call)
WHERE all(step IN dispatch WHERE call.receiver IN step.receivers)
RETURN call.path AS path, call.line AS line, type(link) = 'CALL' AS certain, call.analysed AS analysed,
       CASE WHEN named = method THEN '' ELSE coalesce(named.reference, named.NAME) END AS through,
       named.library IS NOT NULL AS library"""
_ALL_METHODS = "MATCH (method:PracRepair:METHOD) WHERE method.key STARTS WITH $prefix AND method.body IS NOT NULL"


@dataclass(frozen=True)
class Caller:
    path: str
    line: int
    certain: bool
    """Whether the call surely reaches the method. Otherwise only its name and number of arguments fit."""
    analysed: bool
    """Whether Joern analysed the call, and did not skip it."""
    through: str
    """The overridden method that the call names, if it does not name this one."""
    library: bool
    """Whether `through` belongs to a library or the JDK."""


@dataclass(frozen=True)
class Loaded:
    id: str
    server: Neo4jServer
    store: Store
    parts: dict[str, Fragment]
    """The rest of the skeleton. Each part goes into the store when it is first asked for."""


class CodeGraph:
    """A project's code property graph.

    Nothing runs until `start` or the first query. Thread-safe.

    `server` is the user's, or a private one that the caller started early and will close; by default we start one.
    `data_flow` adds Joern's CDG and REACHING_DEF edges, which can double its time and which no tool reads.
    """

    def __init__(
        self,
        project: Project,
        server: Neo4jServer | PrivateNeo4j | None = None,
        *,
        data_flow: bool = False,
    ) -> None:
        self.sources = project.sources.visible
        """The files that may be shown."""
        self._project = project
        self._server = server
        self._data_flow = data_flow
        self._lock = threading.Lock()
        self._resources = contextlib.ExitStack()
        self._closed = False
        self._loading: Future[Loaded] | None = None

    def start(self) -> None:
        """Returns at once."""
        self._started()

    def wait(self) -> Loaded:
        return self._project.stop.wait_for(self._started().result)

    def callers(self, method: Method) -> list[Caller]:
        """Returns the calls of a method, including those in hidden files."""
        self._load_part(calls_of(called_name(method)))
        return [Caller(**row) for row in self._about(method, _CALLERS)]

    def body(self, method: Method) -> BodyNode | None:
        """Returns the tree of a method's body, or None if Joern skipped the method."""
        [row] = self._about(method, _WHERE_BODY)
        if not row["body"]:
            return None
        self._load_bodies([row])
        return tree(row["key"], self.wait().store.query(BODY, key=row["key"]))

    def load_every_body(self) -> None:
        loaded = self.wait()
        for name in loaded.parts:
            self._load_part(name)
        rows = loaded.store.query(_ALL_METHODS + _WHERE_BODY, prefix=f"{loaded.id}:")
        log.info("Loading the bodies of %d methods", len(rows))
        for start in range(0, len(rows), _BODIES_A_TRANSACTION):
            self._load_bodies(rows[start : start + _BODIES_A_TRANSACTION])

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _about(self, method: Method, question: str) -> list[Row]:
        loaded = self.wait()
        rows = loaded.store.query(_THE_METHOD + question, file=f"{loaded.id}:{method.path}", start=method.start)
        if not rows and not loaded.store.is_loaded(f"{loaded.id}:"):
            raise EnvironmentFault("The code graph was removed from Neo4j while in use. Try again to load it anew.")
        return rows

    def _load_part(self, name: str) -> None:
        loaded = self.wait()
        with writing(loaded.id):
            if (part := loaded.parts.get(name)) and not loaded.store.is_loaded(f"{loaded.id}:{name}"):
                marked = Fragment([*part.nodes, ("PART", {"id": name})], part.edges)
                loaded.store.add(loaded.id, marked, completes=[f"{loaded.id}:{name}"])

    def _load_bodies(self, methods: Sequence[Row]) -> None:
        loaded = self.wait()
        with writing(loaded.id):
            if missing := [method for method in methods if not loaded.store.is_loaded(method["key"])]:
                bodies = [read_body(graph_folder(loaded.id), *method["body"]) for method in missing]
                whole = Fragment([n for body in bodies for n in body.nodes], [e for body in bodies for e in body.edges])
                loaded.store.add(loaded.id, whole, completes=[method["key"] for method in missing])

    def _started(self) -> Future[Loaded]:
        with self._lock:
            if not self._loading:
                self._loading = _in_background(self._load)
            return self._loading

    def _load(self) -> Loaded:
        connecting = _in_background(self._connect)
        if isinstance(self._server, Neo4jServer):
            connecting.result()  # A wrong address or password should not wait for Joern.
        graph = self._build()
        methods, parts = split(Fragment(*json.loads((graph_folder(graph) / "skeleton.json").read_bytes())))
        server, store = connecting.result()
        with writing(graph):
            if not store.is_loaded(f"{graph}:"):
                store.load(graph, self._project.origin.name, methods)
        log.info("The code graph is ready")
        return Loaded(graph, server, store, parts)

    def _connect(self) -> tuple[Neo4jServer, Store]:
        chosen = self._server or self._own(PrivateNeo4j())
        server = chosen.wait() if isinstance(chosen, PrivateNeo4j) else chosen
        store = self._own(Store(server))
        if isinstance(chosen, Neo4jServer):
            log.warning(
                "The code graph, with names and fragments of source, goes to %s and stays until `pracrepair clean`.",
                server.place,
            )
        store.prepare()
        # A cold server takes seconds to plan its first queries. It can do that while Joern works.
        absent = "a key of the usual length"
        store.add(absent, Fragment([], []))
        store.is_loaded(absent)
        for question in (_CALLERS, _WHERE_BODY):
            store.query(_THE_METHOD + question, file=absent, start=0)
        store.query(BODY, key=absent)
        if isinstance(chosen, PrivateNeo4j):
            chosen.archive.save(self._spawn)
        return server, store

    def _build(self) -> str:
        """Have the graph in the cache, and return its id."""
        files = [file for file in self._project.sources if not file.path.endswith("module-info.java")]
        joern = Joern(self._project.layout, files, self._spawn, self._data_flow)

        def fill(folder: Path) -> None:
            log.info("Building the code graph of %d files", len(files))
            remove_old_graphs()
            # Joern keeps only one core busy at first, so our own reading of the files costs no time.
            sites = _in_background(lambda: {file.path: list(call_sites(file)) for file in files})
            (folder / "skeleton.json").write_text(json.dumps(skeleton(files, joern.run(folder), sites.result())))

        # The skeleton depends on this package's code as much as on the project's.
        code = (module.read_bytes() for module in sorted(Path(__file__).parent.glob("*.py")))
        graph = digest(joern.key(), maker(), *code)
        self._own(using(graph))
        cached(graph_folder(graph), fill)
        return graph

    def _spawn(self, command: Command) -> Child:
        return self._own(Child(command))

    def _own(self, resource: contextlib.AbstractContextManager[_Result]) -> _Result:
        """Enters a resource for `close` to end, or ends it now if the graph is closed already."""
        entered = resource.__enter__()  # May wait for another process, so it is outside the lock.
        with self._lock:
            self._resources.push(resource)
            if self._closed:
                self._resources.close()
                raise EnvironmentFault("The code graph was closed before it was ready.")
        return entered


def _in_background(work: Callable[[], _Result]) -> Future[_Result]:
    """Unlike an executor's thread, this one does not hold up the end of the process."""
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in whoever waits
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
