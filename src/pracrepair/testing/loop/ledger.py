"""The latest result of each test, what it reached, and whether an edit since may have changed it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal

from pracrepair.source.test_ids import TestId
from pracrepair.testing.jvm.reach import OUTSIDE, Reach, joined, unpacked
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
CREATE TABLE IF NOT EXISTS writes (id TEXT PRIMARY KEY, class TEXT, hashes BLOB);
CREATE TABLE IF NOT EXISTS states (class INT PRIMARY KEY, hashes BLOB);
CREATE TABLE IF NOT EXISTS listed (class TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS ways (class TEXT PRIMARY KEY, way TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
"""
"""`listed` has the top-level classes that have run as a whole, and have not been edited since.

`stale` is 2 for a test that reached the edited code itself.
"""


def is_among(test: str, chosen: Collection[str]) -> bool:
    """Whether the test is chosen, by itself or with its top-level class."""
    return test in chosen or TestId.parse(test).outer_class in chosen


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

    def likeliest(self) -> set[str]:
        """The classes with a test that fails, or that reached edited code."""
        return set(self._column("SELECT class FROM tests WHERE broken OR stale = 2"))

    def failing_unaffected(self) -> set[str]:
        """The failing tests that reached nothing which has changed."""
        return set(self._column("SELECT id FROM tests WHERE broken AND stale < 2"))

    def unprobed(self) -> set[str]:
        return set(self.fact("unprobed"))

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

    def note_new(self, classes: Iterable[str]) -> None:
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO ways VALUES (?, 'new')", [(name,) for name in classes])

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
            for table in ("reach", "writes"):
                database.executemany(f"DELETE FROM {table} WHERE class = ?", classes)
                database.executemany(f"DELETE FROM {table} WHERE id = ? AND id != class", rows)
            database.executemany("REPLACE INTO listed VALUES (?)", classes)
            self._insert(results, "REPLACE")
            for reach in reaches:
                self._add_reach(reach)
        if unprobed := {name.partition("$")[0] for reach in reaches for name in reach.unprobed}:
            self.set_fact("unprobed", unprobed | self.unprobed())
        if any(OUTSIDE in unpacked(hashes) for reach in reaches for hashes in reach.by_test.values()):
            self.set_fact("outside", ["reached"])

    def remember(self, report: TestReport) -> None:
        """Results of the build, for tests that we have none of. They hold until the next edit or `test`."""
        with self._database:
            self._insert(report.results, "INSERT OR IGNORE")

    def keep_only(self, exists: Collection[str]) -> None:
        """Drop all top-level classes but these."""
        gone = [(name,) for name in self._column("SELECT DISTINCT class FROM tests") if name not in exists]
        with self._database as database:
            for table in ("tests", "reach", "writes", "listed", "ways"):
                database.executemany(f"DELETE FROM {table} WHERE class = ?", gone)

    def classes(self) -> list[str]:
        return self._column("SELECT DISTINCT class FROM tests")

    def reset(self) -> None:
        """After a new build. The results stay, to tell what has changed, but none holds."""
        with self._database as database:
            database.execute("UPDATE tests SET stale = 1")
            for table in ("reach", "writes", "states", "listed", "ways", "facts"):
                database.execute(f"DELETE FROM {table}")

    def has_reached(self, wanted: set[int]) -> bool:
        rows = self._database.execute("SELECT hashes FROM reach UNION ALL SELECT hashes FROM states")
        return bool(wanted) and any(not wanted.isdisjoint(unpacked(hashes)) for [hashes] in rows)

    def mark_all(self) -> None:
        with self._database as database:
            database.execute("UPDATE tests SET stale = max(stale, 1)")
            database.execute("DELETE FROM listed")

    def mark(self, reached: set[int], classes: Collection[str] = ()) -> None:
        """Voids these classes, the tests that `reached` can affect, failures, and tests of unknown reach."""
        affected = self.affected_by(reached, classes)
        unknown = self._column(
            "SELECT id FROM tests WHERE broken OR id NOT IN (SELECT id FROM reach)"
            " UNION SELECT class FROM ways WHERE way IN ('fresh', 'build', 'suite')"
        )
        self.void([*classes, *unknown])
        self.void(affected, rank=2)

    def mark_unsettled(self) -> None:
        """Voids the results that can change without an edit."""
        self.mark({OUTSIDE} if self.fact("outside") else set())

    def void(self, tests: Collection[str], rank: int = 1) -> None:
        """`tests` holds ids of methods, and top-level classes."""
        with self._database as database:
            rows = [(rank, test, test) for test in tests]
            database.executemany("UPDATE tests SET stale = max(stale, ?) WHERE id = ? OR class = ?", rows)
            database.executemany("DELETE FROM listed WHERE class = ?", [(test,) for test in tests])

    def writes(self) -> dict[str, set[int]]:
        """The shared state that each test, or each class's set-up, left changed."""
        return {test: set(unpacked(hashes)) for test, hashes in self._database.execute("SELECT id, hashes FROM writes")}

    def affected_by(self, reached: set[int], classes: Collection[str] = ()) -> set[str]:
        """Finds the tests and set-ups that reach any of this, or use state that those or these classes leave."""
        writes = self.writes()
        latest = reached.union(*(own for test, own in writes.items() if TestId.parse(test).outer_class in classes))
        if not latest:
            return set()
        rows = {test: unpacked(hashes) for test, hashes in self._database.execute("SELECT id, hashes FROM reach")}
        states = {name: unpacked(hashes) for name, hashes in self._database.execute("SELECT * FROM states")}
        affected: set[str] = set()
        changed: set[int] = set()
        while latest:
            made_from = latest
            while made_from := {name for name in states.keys() - latest if not made_from.isdisjoint(states[name])}:
                latest = latest | made_from
            affected.update(test for test in rows.keys() - affected if not latest.isdisjoint(rows[test]))
            changed |= latest
            latest = {state for test, own in writes.items() if is_among(test, affected) for state in own} - changed
        return affected

    def with_suppliers(self, tests: Collection[str]) -> set[str]:
        """Adds the tests that change shared state which these use. Without them these would not run as in the build."""
        writes, found, latest = self.writes(), set(tests), set(tests)
        while latest and writes:
            used: set[int] = set()
            set_up = {TestId.parse(test).outer_class for test in latest}
            for name in latest | set_up:
                query = "SELECT hashes FROM reach WHERE id = ? OR class = ?"
                for [hashes] in self._database.execute(query, (name, name if name in latest else "")):
                    used.update(unpacked(hashes))
            # A class's set-up runs with any of its tests.
            writes = {test: own for test, own in writes.items() if test not in set_up and not is_among(test, found)}
            latest = {test for test, own in writes.items() if not used.isdisjoint(own)}
            found |= latest
        return found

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
        """Adds to what is known: a set-up may have served only some tests, and a class is initialized once a JVM."""
        database = self._database
        for table, recorded in (("reach", reach.by_test), ("writes", {t: h for t, h in reach.writes.items() if h})):
            for test, hashes in recorded.items():
                for [earlier] in database.execute(f"SELECT hashes FROM {table} WHERE id = ?", [test]).fetchall():
                    hashes = joined(earlier, hashes)
                row = (test, TestId.parse(test).outer_class, hashes)
                database.execute(f"REPLACE INTO {table} VALUES (?, ?, ?)", row)
        for name, hashes in reach.by_state.items():
            for [earlier] in database.execute("SELECT hashes FROM states WHERE class = ?", [name]).fetchall():
                hashes = joined(earlier, hashes)
            database.execute("REPLACE INTO states VALUES (?, ?)", (name, hashes))

    def _column(self, query: str, *values: str) -> list[str]:
        return [row[0] for row in self._database.execute(query, values)]
