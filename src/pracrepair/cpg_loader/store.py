"""Graphs in Neo4j. Every node of ours has the label PracRepair, and a key that starts with its graph's id."""

import contextlib
import logging
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

from pracrepair.cpg_loader.joern import Fragment, Row
from pracrepair.cpg_loader.server import Neo4jServer
from pracrepair.errors import EnvironmentFault
from pracrepair.system.home import digest, home

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

OLDEST_SERVER = (5, 26)
"""The first that takes labels as parameters."""

# The driver logs each lost connection, also when we end the server. What matters reaches us as an exception.
logging.getLogger("neo4j").setLevel(logging.getLogger("neo4j").level or logging.CRITICAL)

_BATCH = 5000
_CONSTRAINT = "CREATE CONSTRAINT pracrepair_key IF NOT EXISTS FOR (n:PracRepair) REQUIRE n.key IS UNIQUE"
# Lists travel inside a map: given a list itself, Neo4j plans the query anew for each order of size.
_ADD_NODES = """
UNWIND $all.nodes AS row
MERGE (n:PracRepair {key: row[1]}) SET n:$(row[0]), n += row[2], n.graph = $all.graph"""
# With EXISTS in place of the list, a plan that is made for an empty store scans all edges for each new one.
_ADD_EDGES = """
UNWIND $all.edges AS row
MATCH (a:PracRepair {key: row[1]}) USING INDEX a:PracRepair(key)
MATCH (b:PracRepair {key: row[2]}) USING INDEX b:PracRepair(key)
WHERE NOT [row[0], b, row[3]] IN [(a)-[known]->(end) | [type(known), end, properties(known)]]
CREATE (a)-[edge:$(row[0])]->(b) SET edge = row[3]"""
_MARK = "UNWIND $all.completes AS key MATCH (n:PracRepair {key: key}) SET n.loaded = true"
_UNMARK = "MATCH (n:PracRepair) WHERE n.key STARTS WITH $prefix AND n.loaded REMOVE n.loaded"
_IS_LOADED = "MATCH (n:PracRepair {key: $key}) RETURN n.loaded AS loaded"
_DELETE_SOME = """
MATCH (n:PracRepair) WHERE n.key STARTS WITH $prefix AND NOT n:GRAPH
WITH n LIMIT $batch DETACH DELETE n RETURN count(*) AS deleted"""


def maker() -> str:
    """Tells this installation's graphs from those of others who share the server."""
    return digest(socket.gethostname(), str(home()))


class Store:
    def __init__(self, server: Neo4jServer) -> None:
        import neo4j  # Takes half a second, and most commands need no graph.

        if not re.fullmatch(r"(bolt|neo4j)(\+s|\+ssc)?://[^@]+", server.uri):
            raise EnvironmentFault(
                "NEO4J_URI has to look like bolt://HOST:7687 or neo4j+s://HOST, with the login in NEO4J_USERNAME "
                "and NEO4J_PASSWORD. Correct it, or unset PRACREPAIR_NEO4J to use a private server."
            )
        self.server = server
        self._lock = threading.Lock()
        self._requests = 0
        self._closed = False
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                server.uri,
                auth=(server.username, server.password),
                connection_timeout=10,
                # A cluster may need a while to elect a leader.
                max_transaction_retry_time=30 if server.uri.startswith("neo4j") else 2,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )

    def version(self) -> str:
        """Connects, and refuses a server that is too old."""
        with self._request():
            version = self._driver.get_server_info().agent.partition("/")[2]
        if tuple(int(part) for part in version.partition("-")[0].split(".")[:2] if part.isdigit()) < OLDEST_SERVER:
            raise EnvironmentFault(f"Neo4j {version} is too old. Use 5.26 or later, or unset PRACREPAIR_NEO4J.")
        return version

    def prepare(self) -> None:
        self.version()
        self.query(_CONSTRAINT)

    def query(self, cypher: str, **parameters: object) -> list[Row]:
        with self._request():
            result = self._driver.execute_query(cypher, parameters, database_=self.server.database)
            return [dict(record) for record in result.records]

    def is_loaded(self, key: str) -> bool:
        return any(row["loaded"] for row in self.query(_IS_LOADED, key=key))

    def add(self, graph: str, fragment: Fragment, completes: Sequence[str] = ()) -> None:
        """Stores what the graph lacks of a fragment, and last marks the nodes with the given keys as loaded."""
        nodes, edges = fragment
        while len(nodes) + len(edges) > _BATCH:
            self._write(graph, Fragment(nodes[:_BATCH], [] if nodes else edges[:_BATCH]), ())
            nodes, edges = nodes[_BATCH:], edges if nodes else edges[_BATCH:]
        self._write(graph, Fragment(nodes, edges), completes)

    def _write(self, graph: str, fragment: Fragment, completes: Sequence[str]) -> None:
        nodes = [
            [label, f"{graph}:{row['id']}", {name: value for name, value in row.items() if name != "id"}]
            for label, row in fragment.nodes
        ]
        edges = [[kind, f"{graph}:{start}", f"{graph}:{end}", values] for kind, start, end, values in fragment.edges]

        def write(transaction: "ManagedTransaction") -> None:
            transaction.run(_ADD_NODES, all={"nodes": nodes, "graph": graph}).consume()
            transaction.run(_ADD_EDGES, all={"edges": edges}).consume()
            transaction.run(_MARK, all={"completes": list(completes)}).consume()

        # Only a transaction that the driver manages is tried again after a deadlock or a lost connection.
        with self._request(), self._driver.session(database=self.server.database) as session:
            session.execute_write(write)

    def graphs(self) -> list[str]:
        """Lists the graphs that this installation made, whole or not."""
        markers = self.query("MATCH (n:PracRepair:GRAPH {maker: $maker}) RETURN n.graph AS graph", maker=maker())
        return [marker["graph"] for marker in markers]

    def remove(self, graph: str) -> None:
        """Deletes a graph. What an interrupted removal leaves is still listed, and none of it counts as loaded."""
        self.query(_UNMARK, prefix=f"{graph}:")
        while self.query(_DELETE_SOME, prefix=f"{graph}:", batch=_BATCH)[0]["deleted"]:
            pass
        self.query("MATCH (n:PracRepair {key: $key}) DELETE n", key=f"{graph}:")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        from neo4j import exceptions

        try:
            yield
        except exceptions.AuthError as error:
            message = f"Neo4j at {self.server.uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            raise EnvironmentFault(message) from error
        except (exceptions.DriverError, exceptions.Neo4jError, ValueError) as error:
            if getattr(error, "code", None) == "Neo.ClientError.Database.DatabaseNotFound" and self.server.database:
                raise EnvironmentFault(
                    f"Neo4j at {self.server.uri} has no database {self.server.database}. Check NEO4J_DATABASE."
                ) from error
            cause = str(error).strip().partition("\n")[0]
            raise EnvironmentFault(
                f"Cannot use Neo4j at {self.server.uri}: {cause.rstrip('.:')}. If it is your own, check "
                "NEO4J_URI and that server, or unset PRACREPAIR_NEO4J to use a private one. Then try again."
            ) from error

    @contextlib.contextmanager
    def _request(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise EnvironmentFault("The code graph was closed while in use.")
            self._requests += 1
        try:
            with self._explained():
                yield
        finally:
            with self._lock:
                self._requests -= 1
                self._close_if_due()

    def close(self) -> None:
        """Returns at once. The driver breaks if closed under a request, so the last one under way closes it."""
        with self._lock:
            self._closed = True
            self._close_if_due()

    def _close_if_due(self) -> None:
        if self._closed and not self._requests:
            self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_server(server: Neo4jServer) -> str:
    """What answers there. Writes nothing; raises EnvironmentFault with the remedy if it cannot be used."""
    with Store(server) as store:
        version = store.version()
        store.query("RETURN 1")
        return f"Neo4j {version} at {server.place}"
