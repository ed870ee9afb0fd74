"""Where a run's checkpoints are kept: its own SQLite file, or the PostgreSQL database in PRACREPAIR_CHECKPOINTS."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver

from pracrepair.errors import EnvironmentFault
from pracrepair.runs import Run

VARIABLE = "PRACREPAIR_CHECKPOINTS"
"""The variable that names the store. Its value may hold a password, so it is no setting and is never kept or shown."""

_SETUP_LOCK = int.from_bytes(b"tables", "big")


@contextmanager
def checkpointer_for(run: Run) -> Iterator[BaseCheckpointSaver[Any]]:
    """Opens the store of a run's checkpoints. A run stays in the store that it began in."""
    url = os.environ.get(VARIABLE)
    marker = run.folder / "checkpoints-in-postgresql"
    if marker.exists() and not url:
        raise EnvironmentFault(f"The checkpoints of run {run.id} are in PostgreSQL. Set {VARIABLE} to its URL.")
    if url and not run.checkpoints.exists():
        with _postgres(url) as saver:
            marker.touch()
            yield saver
    else:
        with closing(sqlite3.connect(run.checkpoints, check_same_thread=False)) as database:
            yield SqliteSaver(database)


@contextmanager
def _postgres(url: str) -> Iterator[BaseCheckpointSaver[Any]]:
    try:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver
        from psycopg.rows import dict_row
    except ImportError:
        raise EnvironmentFault(
            f"{VARIABLE} needs an extra. In a clone of PracRepair: pip install '.[cluster]'"
        ) from None
    try:
        options: dict[str, Any] = {"connect_timeout": 20} | psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # Its message would quote the password.
        raise EnvironmentFault(f"Cannot read {VARIABLE}. Write it as postgresql://USER@HOST/DATABASE.") from None
    try:
        with psycopg.connect(**options, autocommit=True, prepare_threshold=None, row_factory=dict_row) as connection:
            saver = PostgresSaver(connection)
            # First runs would race to make the tables. Behind a pooler only a transaction keeps its session, and
            # so its lock; and in a transaction no index can be built concurrently.
            saver.MIGRATIONS = [step.replace(" CONCURRENTLY", "") for step in saver.MIGRATIONS]
            with connection.transaction():
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [_SETUP_LOCK])
                saver.setup()
            yield saver
    except psycopg.Error as error:
        raise EnvironmentFault(f"PostgreSQL failed. Check the server and {VARIABLE}.\n{error}") from None
