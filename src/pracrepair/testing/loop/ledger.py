"""The latest result of each test, what it reached, and whether an edit since may have changed it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal

from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.reach import Reach, class_hash, joined, unpacked
from pracrepair.testing.loop.impact import Impact
from pracrepair.values.records import TestReport, TestResult

Way = Literal["new", "warm", "fresh", "build", "suite"]
"""Where a class's tests fail as they do in the build. `new` is for one that was written since the last build.

`suite` is for one that fails only after other classes, and so needs the build's run of all.
"""

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS tests (
    id TEXT PRIMARY KEY, class TEXT, passed INT, broken INT, stale INT, results TEXT
);
CREATE INDEX IF NOT EXISTS tests_of_a_class ON tests (class);
CREATE TABLE IF NOT EXISTS reach (id TEXT PRIMARY KEY, class TEXT, hashes BLOB);
CREATE INDEX IF NOT EXISTS reach_of_a_class ON reach (class);
CREATE TABLE IF NOT EXISTS states (class INT PRIMARY KEY, hashes BLOB);
CREATE TABLE IF NOT EXISTS listed (class TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS ways (class TEXT PRIMARY KEY, way TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
"""
"""`listed` has the top-level classes that have run as a whole, and have not been edited since."""


class Ledger:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        self._database = sqlite3.connect(file, check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def fact(self, name: str) -> list[str]:
        rows = self._column("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0]) if rows else []

    def set_fact(self, name: str, value: Iterable[str]) -> None:
        with self._database:
            self._database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(list(value))))

    @property
    def is_empty(self) -> bool:
        return not self._column("SELECT id FROM tests LIMIT 1")

    def ids(self) -> list[str]:
        return self._column("SELECT id FROM tests")

    def failing(self) -> list[str]:
        """When they last ran."""
        return self._column("SELECT id FROM tests WHERE broken ORDER BY id")

    def stale(self) -> list[str]:
        return self._column("SELECT id FROM tests WHERE stale")

    def listed(self) -> set[str]:
        return set(self._column("SELECT class FROM listed"))

    def ways(self) -> dict[str, Way]:
        return dict(self._database.execute("SELECT class, way FROM ways"))

    def passed(self) -> int:
        [count] = self._database.execute("SELECT total(passed) FROM tests").fetchone()
        return int(count)

    def report(self, tests: Iterable[str] | None = None) -> TestReport:
        """The results that still hold, of these tests or of all."""
        query = "SELECT results FROM tests WHERE NOT stale"
        if tests is None:
            rows = self._column(query)
        else:
            rows = [row for test in tests for row in self._column(f"{query} AND id = ?", test)]
        return TestReport(results=[result for row in rows for result in json.loads(row)])

    def set_way(self, name: str, way: Way) -> None:
        with self._database:
            self._database.execute("REPLACE INTO ways VALUES (?, ?)", (name, way))

    def forget_way(self, name: str) -> None:
        with self._database:
            self._database.execute("DELETE FROM ways WHERE class = ?", [name])

    def trust_warm(self, classes: Collection[str]) -> None:
        """Those that have just run, and have no other way. A new class must pass first."""
        rows = [(name,) for name in classes]
        passes = "NOT EXISTS (SELECT * FROM tests WHERE tests.class = ways.class AND broken)"
        with self._database as database:
            database.executemany("INSERT OR IGNORE INTO ways VALUES (?, 'warm')", rows)
            database.executemany(f"UPDATE ways SET way = 'warm' WHERE class = ? AND way = 'new' AND {passes}", rows)

    def record(self, asked: Collection[str], results: Iterable[TestResult], reaches: Sequence[Reach] = ()) -> None:
        """The outcome of running these tests and whole top-level classes. A test that gave no result is gone."""
        classes = [(name,) for name in asked if not TestId.parse(name).method]
        # A class's own row holds a failure of its set-up, which any of its tests would meet again.
        rows = {(name,) for test in asked for name in (test, TestId.parse(test).owner)}
        with self._database as database:
            database.executemany("DELETE FROM tests WHERE class = ?", classes)
            database.executemany("DELETE FROM tests WHERE id = ?", rows)
            database.executemany("DELETE FROM reach WHERE class = ? AND id != class", classes)
            database.executemany("DELETE FROM reach WHERE id = ? AND id != class", rows)
            database.executemany("REPLACE INTO listed VALUES (?)", classes)
            self._insert(results, "REPLACE")
            for reach in reaches:
                self._add_reach(reach)
        if unprobed := {name.partition("$")[0] for reach in reaches for name in reach.unprobed}:
            self.set_fact("unprobed", unprobed.union(self.fact("unprobed")))

    def remember(self, report: TestReport) -> None:
        """Results of the build, for tests that we have none of. They hold until the next edit."""
        with self._database:
            self._insert(report.results, "INSERT OR IGNORE")

    def keep_only(self, exists: Collection[str]) -> None:
        """Drop all top-level classes but these."""
        gone = [(name,) for name in self._column("SELECT DISTINCT class FROM tests") if name not in exists]
        with self._database as database:
            for table in ("tests", "reach", "listed", "ways"):
                database.executemany(f"DELETE FROM {table} WHERE class = ?", gone)

    def classes(self) -> list[str]:
        return self._column("SELECT DISTINCT class FROM tests")

    def reset(self) -> None:
        """After a new build. The results stay, to tell what has changed, but none holds."""
        with self._database as database:
            database.execute("UPDATE tests SET stale = 1")
            for table in ("reach", "states", "listed", "ways", "facts"):
                database.execute(f"DELETE FROM {table}")

    def mark(self, impact: Impact) -> None:
        """Note which results an edit may have changed."""
        if impact.is_none:
            return
        with self._database as database:
            database.executemany("INSERT OR IGNORE INTO ways VALUES (?, 'new')", [(n,) for n in impact.new_classes])
            if impact.everything or not impact.recompiled.isdisjoint(self.fact("unprobed")):
                tests, classes = set[str](), self.listed().union(self.classes())
            else:
                tests, classes = self._affected(impact)
            database.executemany("UPDATE tests SET stale = 1 WHERE id = ?", [(test,) for test in tests])
            database.executemany("UPDATE tests SET stale = 1 WHERE class = ?", [(name,) for name in classes])
            database.executemany("DELETE FROM listed WHERE class = ?", [(name,) for name in classes])

    def _affected(self, impact: Impact) -> tuple[set[str], set[str]]:
        wanted = impact.reached | self._affected_states(impact.feeding)
        moved = set(map(class_hash, impact.recompiled))
        failing = set(self.failing())
        tests: set[str] = set()
        classes = set(impact.test_classes)
        for test, name, hashes in self._database.execute("SELECT id, class, hashes FROM reach"):
            reached = unpacked(hashes)
            # A failure's stack names lines, which may have moved.
            if not wanted.isdisjoint(reached) or (test in failing and not moved.isdisjoint(reached)):
                (classes if test == name else tests).add(test)
        if not impact.in_containers.isdisjoint(classes - impact.test_classes):
            classes |= impact.in_containers
        classes.update(self._column("SELECT class FROM ways WHERE way IN ('fresh', 'build', 'suite')"))
        tests.update(self._column("SELECT id FROM tests WHERE id NOT IN (SELECT id FROM reach)"))
        return tests, classes

    def _affected_states(self, feeding: set[int]) -> set[int]:
        """One class's state may be made from another's."""
        states = {name: unpacked(hashes) for name, hashes in self._database.execute("SELECT * FROM states")}
        affected: set[int] = set()
        latest = feeding
        while latest := {name for name in states.keys() - affected if not latest.isdisjoint(states[name])}:
            affected |= latest
        return affected

    def _insert(self, results: Iterable[TestResult], verb: str) -> None:
        by_id = defaultdict(list)
        for result in results:
            by_id[result.id].append(result)
        for test, own in by_id.items():
            passed = sum(result.status == "passed" for result in own)
            text = json.dumps([result.model_dump(exclude_defaults=True) for result in own])
            row = (test, TestId.parse(test).outer_class, passed, any(result.broken for result in own), text)
            self._database.execute(f"{verb} INTO tests VALUES (?, ?, ?, ?, 0, ?)", row)

    def _add_reach(self, reach: Reach) -> None:
        """Set-ups and static state are added to: in the next JVM another test may be the one that does that work."""
        database = self._database
        for test, hashes in reach.by_test.items():
            for [earlier] in database.execute("SELECT hashes FROM reach WHERE id = ?", [test]).fetchall():
                hashes = joined(earlier, hashes)
            database.execute("REPLACE INTO reach VALUES (?, ?, ?)", (test, TestId.parse(test).outer_class, hashes))
        for name, hashes in reach.by_state.items():
            for [earlier] in database.execute("SELECT hashes FROM states WHERE class = ?", [name]).fetchall():
                hashes = joined(earlier, hashes)
            database.execute("REPLACE INTO states VALUES (?, ?)", (name, hashes))

    def _column(self, query: str, *values: str) -> list[str]:
        return [row[0] for row in self._database.execute(query, values)]
