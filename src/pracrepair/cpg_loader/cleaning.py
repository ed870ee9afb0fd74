"""Removing the graphs that we made."""

import contextlib
import shutil
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout

from pracrepair.cpg_loader.server import Neo4jServer
from pracrepair.cpg_loader.store import Store
from pracrepair.cpg_loader.usage import in_use, writing
from pracrepair.system.home import home

MOST_GRAPHS = 10


def remove_graphs(server: Neo4jServer | None = None) -> int:
    """Delete our graphs from the cache, and from the server if given, except those in use. Returns how many went."""
    for folder in (home() / "neo4j").glob("*/"):
        with contextlib.suppress(Timeout), FileLock(f"{folder}.lock", timeout=0):
            shutil.rmtree(folder, ignore_errors=True)
    removed = _remove_unused((home() / "graphs").glob("*/"))
    if server:
        with Store(server) as store:
            store.version()
            for graph in store.graphs():
                with writing(graph):
                    if not in_use(graph):
                        store.remove(graph)
                        removed.add(graph)
    return len(removed)


def remove_old_graphs() -> None:
    """Removes all but the latest graphs from the cache, since each edit leads to another graph."""
    made = {}
    for folder in (home() / "graphs").glob("*/"):
        with contextlib.suppress(FileNotFoundError):
            made[folder] = folder.stat().st_mtime
    _remove_unused(sorted(made, key=made.__getitem__, reverse=True)[MOST_GRAPHS:])


def _remove_unused(folders: Iterable[Path]) -> set[str]:
    removed = set()
    for folder in folders:
        with writing(folder.stem):
            if not in_use(folder.stem):
                shutil.rmtree(folder, ignore_errors=True)
                removed.add(folder.stem)
    return removed
