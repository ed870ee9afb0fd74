"""Serving a project's whole graph to people who want to query it themselves."""

import contextlib
import time

from pracrepair.cli.output import harmless
from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.cpg_loader.server import Neo4jServer
from pracrepair.project.project import Project


def explore(project: Project, server: Neo4jServer | None) -> None:
    """Load the graph and say how to reach it. A private server then runs until Ctrl-C."""
    with CodeGraph(project, server, data_flow=True) as graph:
        loaded = graph.load_whole()
        lines = [
            f"The graph of {project.origin.name} is in Neo4j.",
            f"  Address:  {loaded.server.place}",
            f"  User:     {loaded.server.username}",
            f"  Password: {'your own' if server else loaded.server.password}",
            f"  Graph:    {loaded.id}",
            "Connect with Neo4j Desktop, cypher-shell or a driver, and try:",
            f"  MATCH (m:METHOD {{graph: '{loaded.id}'}}) RETURN m.reference, m.path LIMIT 10",
            "It stays on your server until `pracrepair clean`." if server else "Press Ctrl-C to stop the server.",
        ]
        with contextlib.suppress(KeyboardInterrupt):
            print(harmless("\n".join(lines)), flush=True)
            while not server:
                time.sleep(3600)
