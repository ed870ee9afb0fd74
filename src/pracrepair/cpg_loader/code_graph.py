"""A project's code property graph: built in parts as questions need them, held by Neo4j, asked in Cypher."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from pracrepair.cpg_loader.body import BODY, BodyNode, tree
from pracrepair.cpg_loader.call_sites import call_sites
from pracrepair.cpg_loader.callers import calls_of
from pracrepair.cpg_loader.cleaning import remove_old_parts
from pracrepair.cpg_loader.compiled import CompiledClasses
from pracrepair.cpg_loader.joern import ClassPath, Fragment, Joern, Row
from pracrepair.cpg_loader.parts import Part, Parts, method_id
from pracrepair.cpg_loader.server import Neo4jServer, PrivateNeo4j
from pracrepair.cpg_loader.skeleton import resolve, skeleton
from pracrepair.cpg_loader.store import Store, maker
from pracrepair.cpg_loader.usage import using, writing
from pracrepair.errors import EnvironmentFault
from pracrepair.project.project import Project
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method
from pracrepair.system.home import digest
from pracrepair.system.process import Child, Command
from pracrepair.system.progress import reporting

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")

_CALLERS = """
MATCH (method:PracRepair {key: $key}) USING INDEX method:PracRepair(key)
MATCH (method)<-[dispatch:DISPATCHES_TO*0..1]-(named)<-[link:CALL|MAY_CALL]-(call)
WHERE all(step IN dispatch WHERE call.receiver IN step.receivers)
RETURN call.path AS path, call.line AS line, type(link) = 'CALL' AS certain, call.analysed AS analysed,
       CASE WHEN named = method THEN '' ELSE coalesce(named.reference, named.NAME) END AS through,
       named.library IS NOT NULL AS library"""


@dataclass(frozen=True)
class Caller:
    path: str
    line: int
    certain: bool
    """Whether the call surely reaches the method. Otherwise only its name and number of arguments fit."""
    analysed: bool
    """Whether the compiled classes or Joern gave the call's types."""
    through: str
    """The overridden method that the call names, if it does not name this one."""
    library: bool
    """Whether `through` belongs to a library or the JDK."""


class Loaded(NamedTuple):
    """Where a whole graph is."""

    id: str
    server: Neo4jServer


@dataclass(frozen=True)
class _Version:
    """The graph of the project's files as they are between two edits."""

    id: str
    sources: Sources
    classes: CompiledClasses
    parts: Parts


class CodeGraph:
    """A project's code property graph, which follows the project's edits.

    Nothing runs until `start` or the first question. Thread-safe.

    `server` is the user's; by default we start a private one.
    `data_flow` adds Joern's CFG, CDG and REACHING_DEF edges, which can double its time and which no tool reads.
    """

    def __init__(self, project: Project, server: Neo4jServer | None = None, *, data_flow: bool = False) -> None:
        self._project = project
        self._server = server
        self._data_flow = data_flow
        self._lock = threading.Lock()
        self._asking = threading.Lock()
        self._resources = contextlib.ExitStack()
        self._closed = False
        self._connecting: Future[Store] | None = None
        self._version: _Version | None = None
        self._joern = Joern(self._spawn)
        self._use = contextlib.ExitStack()

    @property
    def sources(self) -> Sources:
        """The files that may be shown."""
        return self._project.sources.visible

    def start(self) -> None:
        """Starts Neo4j and Joern for a question that is about to come. Returns at once, even before the build."""

        def warm_up() -> None:
            with self._asking:
                self._joern.warm_up()

        self._start_connecting()
        _in_background(warm_up)  # The question meets any fault again.

    def callers(self, method: Method) -> list[Caller]:
        """Returns the calls of a method, including those in hidden files."""

        def build(version: _Version) -> Fragment:
            return calls_of(method, version.sources, version.classes, version.parts)

        return [Caller(**row) for row in self._ask(_CALLERS, method, "calls", build)]

    def body(self, method: Method) -> BodyNode | None:
        """Returns the tree of a method's body, or None if Joern skipped the method."""

        def build(version: _Version) -> Fragment:
            part = version.parts.get(version.sources[method.path], [method.node.start_byte])
            return part.bodies([declared for declared in part.methods if declared.source == method])

        return tree(self._ask(BODY, method, "body", build))

    def load_whole(self) -> Loaded:
        """Builds and loads every file, with progress."""
        parts: dict[str, Part] = {}
        total = len(self._project.sources.files)

        def progress() -> str:
            return f"Building the code graph: {len(parts)} of {total} files" if len(parts) < total else "Linking calls"

        def load(version: _Version) -> Loaded:
            store = self._store()
            if not store.is_loaded(f"{version.id}:"):
                for part in _one_ahead(map(version.parts.get, version.sources)):
                    self._load(version, f"bodies of {part.file.path}", part.bodies(part.methods))
                    part.drop_bodies()
                    parts[part.file.path] = part
                sites = [site for file in version.sources for site in call_sites(file)]
                readings = version.classes.read(sites)
                calls = {site: resolve(site, readings, parts[site.path]) for site in sites}
                self._load(version, "", skeleton(parts, calls, version.classes.hierarchy(parts.values())))
            return Loaded(version.id, store.server)

        with reporting(progress):
            return self._in_turn(load)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._joern.close()
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, query: str, method: Method, subject: str, build: Callable[[_Version], Fragment]) -> list[Row]:
        """Runs a query about a method, once Neo4j has the piece of the graph that it needs."""
        piece = f"{subject} of {method_id(method)}"

        def ask(version: _Version) -> list[Row]:
            # Joern need not wait for a private Neo4j that is still starting, and is therefore empty.
            is_empty = not self._server and self._connecting and not self._connecting.done()
            if is_empty or not self._store().is_loaded(f"{version.id}:{piece}"):
                self._load(version, piece, build(version))
            return self._store().query(query, key=f"{version.id}:{method_id(method)}")

        return self._in_turn(ask)

    def _in_turn(self, work: Callable[[_Version], _Result]) -> _Result:
        def run() -> _Result:
            self._start_connecting()
            with self._asking:
                return work(self._current())

        return self._project.stop.wait_for(run)

    def _current(self) -> _Version:
        sources = self._project.sources
        if not self._version or self._version.sources is not sources:
            remove_old_parts()
            class_path = ClassPath.of(self._project.layout)
            parts = Parts(self._joern, class_path, data_flow=self._data_flow)
            # The graph depends on this package's code as much as on the project's.
            code = (module.read_bytes() for module in sorted(Path(__file__).parent.glob("*.py")))
            content = (item for file in sources for item in (file.path, file.encoding, file.data))
            id = digest(parts.key, maker(), *code, *content)
            self._use.close()
            self._own(self._use).enter_context(using(id))
            self._version = _Version(id, sources, CompiledClasses(self._joern, class_path, sources), parts)
        return self._version

    def _load(self, version: _Version, piece: str, fragment: Fragment) -> None:
        """Puts a piece of the graph into Neo4j, and marks it as loaded. The empty name marks the whole."""
        store = self._store()
        graph = ("GRAPH", {"id": "", "project": self._project.origin.name, "maker": maker()})
        nodes = [graph, *([("PART", {"id": piece})] if piece else []), *fragment.nodes]
        with writing(version.id):
            store.add(version.id, Fragment(nodes, fragment.edges), completes=[f"{version.id}:{piece}"])

    def _store(self) -> Store:
        assert self._connecting
        return self._connecting.result()

    def _start_connecting(self) -> None:
        """Connects in the background, unless that is done. After a failure it tries anew."""
        with self._lock:
            if not self._connecting or (self._connecting.done() and self._connecting.exception()):
                self._connecting = _in_background(self._connect)

    def _connect(self) -> Store:
        if self._server:
            store = self._own(Store(self._server))
            log.warning(
                "The code graph, with names and fragments of source, goes to %s and stays until `pracrepair clean`.",
                self._server.place,
            )
            store.prepare()
            return store
        private = self._own(PrivateNeo4j())
        store = self._own(Store(private.wait()))
        store.prepare()
        # A cold server takes two seconds to plan its first queries. It can plan them side by side, while Joern works.
        absent = "a key of the usual length"
        planning: list[Future[Any]] = [
            _in_background(lambda: store.add(absent, Fragment([], []))),
            _in_background(lambda: [store.query(query, key=absent) for query in (_CALLERS, BODY)]),
        ]
        if private.archive.is_missing:
            wait(planning)
            private.archive.save(self._spawn)
        return store

    def _spawn(self, command: Command, **options: Any) -> Child:
        return self._own(Child(command, **options))

    def _own(self, resource: contextlib.AbstractContextManager[_Result]) -> _Result:
        """Enters a resource for `close` to end, or ends it now if the graph is closed already."""
        entered = resource.__enter__()  # May wait for another process, so it is outside the lock.
        with self._lock:
            self._resources.push(resource)
            if self._closed:
                self._resources.close()
                raise EnvironmentFault("The code graph was closed while in use.")
        return entered


def _one_ahead(parts: Iterator[Part]) -> Iterator[Part]:
    """Has Joern work on the next file while Neo4j takes in this one."""
    coming = _in_background(lambda: next(parts, None))
    while part := coming.result():
        coming = _in_background(lambda: next(parts, None))
        yield part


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
