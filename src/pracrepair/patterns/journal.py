"""The verdicts that a search has had. The same verdicts give the same order, so with them it resumes where it was."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Callable
from pathlib import Path

from pracrepair.system.home import digest
from pracrepair.values.records import Changes, Verdict


class Journal:
    """Without a file it lasts for one search. Any thread may call."""

    def __init__(self, file: Path | None = None) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(file or ":memory:", check_same_thread=False, isolation_level=None)
        self._database.execute("PRAGMA journal_mode = WAL")
        self._database.execute("PRAGMA synchronous = NORMAL")
        self._database.execute("CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, verdict BLOB)")

    def verdict(self, stage: str, changes: Changes, judge: Callable[[], Verdict]) -> Verdict:
        """What `judge` said of these changes at this stage, now or in an earlier search."""
        key = digest(stage, *(part for item in sorted(changes.items()) for part in item))
        with self._lock:
            row = self._database.execute("SELECT verdict FROM verdicts WHERE key = ?", [key]).fetchone()
        if row:
            return Verdict.model_validate(json.loads(zlib.decompress(row[0])))
        verdict = judge()
        packed = zlib.compress(json.dumps(verdict.model_dump()).encode(), 1)
        with self._lock:
            self._database.execute("INSERT OR IGNORE INTO verdicts VALUES (?, ?)", [key, packed])
        return verdict

    def close(self) -> None:
        self._database.close()
