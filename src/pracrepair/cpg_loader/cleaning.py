"""Removing the graphs that we made."""

import contextlib
import shutil
import time

from filelock import FileLock, Timeout

from pracrepair.cpg_loader.server import Neo4jServer
from pracrepair.cpg_loader.store import Store
from pracrepair.cpg_loader.usage import in_use, parts_folder, writing
from pracrepair.system.home import home

_KEPT_SECONDS = 14 * 24 * 3600


def remove_graphs(server: Neo4jServer | None = None) -> int:
    """Deletes the cached parts, and our graphs on the server except those in use. Returns how many graphs went."""
    for folder in (home() / "neo4j").glob("*/"):
        with contextlib.suppress(Timeout), FileLock(f"{folder}.lock", timeout=0):
            shutil.rmtree(folder, ignore_errors=True)
    for folder in (home() / "graphs").glob("*/"):
        shutil.rmtree(folder, ignore_errors=True)
    removed = 0
    if server:
        with Store(server) as store:
            store.version()
            for graph in store.graphs():
                with writing(graph):
                    if not in_use(graph):
                        store.remove(graph)
                        removed += 1
    return removed


def remove_old_parts() -> None:
    """Deletes the parts that no question has needed for two weeks, since each edit leads to further ones."""
    oldest = time.time() - _KEPT_SECONDS
    for part in parts_folder().glob("*"):
        with contextlib.suppress(FileNotFoundError):
            if part.stat().st_mtime < oldest:
                part.unlink()
