"""Compiling a few files against the older release's jar, and running single tests with them."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, cast

from pracrepair.eval.recent.manifest import Build
from pracrepair.eval.recent.pair import Pair
from pracrepair.eval.recent.worker import Worker, WorkerDied, launcher_for
from pracrepair.eval.released.layout import TEST, TEST_RESOURCES, write_files
from pracrepair.eval.released.manifest import JVM_ARGS
from pracrepair.source.test_ids import TestId
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.values.records import Changes

Status = Literal["passed", "failed", "skipped", "slow", "host"]

TEST_SECONDS = 2.0
"""A test method that computes and waits for longer is stopped, and counts as slow."""


class CompileError(NamedTuple):
    path: str
    line: int
    message: str


class Compiled(NamedTuple):
    classes: Path
    errors: list[CompileError]


@dataclass(frozen=True)
class Outcome:
    status: Status
    seconds: float = 0
    failure: str = ""
    line: int = 0
    """The line at which the test failed, in its own class."""
    reached: frozenset[str] = frozenset()
    """The methods of the watched classes that ran, as `pkg.Class#name`."""


class Bench:
    def __init__(self, pair: Pair, scratch: Path) -> None:
        self.pair, self._scratch = pair, scratch
        self.project = pair.make_project((), scratch / "project")
        self._libraries = fetch_jars(_with_launcher(pair.build), [pair.old.coordinate.rpartition(":")[0]])
        self._suite: list[Path] = []
        self.worker = Worker(self._libraries, (*JVM_ARGS, *pair.build.jvm_args), self.project, scratch / "mailbox")

    def compile(self, files: Changes) -> Compiled:
        """Compiles the files, and any class of the older suite that they need."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        classes = folder / "classes"
        classes.mkdir()
        sources = write_files({path: data for path, data in files.items() if path.endswith(".java")}, folder)
        if not sources:
            return Compiled(classes, [])
        build = self.pair.build
        flags = [
            *("--release", build.java_release, "-encoding", build.encoding, "-nowarn", "-proc:none", "-g"),
            *("-Xmaxerrs", 10000, "-XDshould-stop.ifError=FLOW", "-d", classes),
            *("-cp", os.pathsep.join(map(str, (*self._suite, self.pair.old.binary, *self._libraries)))),
            *("-sourcepath", self.project / TEST),
        ]
        errors = []
        for file, line, message in self.worker.ask({"source": sources, "flag": flags}):
            root = folder if Path(file).is_relative_to(folder) else self.project
            errors.append(CompileError(Path(file).relative_to(root).as_posix() if file else "", int(line), message))
        return Compiled(classes, errors)

    def keep_suite(self, classes: Path) -> None:
        """Use the compiled older suite from now on."""
        self._suite = [classes]

    def compile_tests(self, tests: Collection[str]) -> Compiled:
        """Tests of the newer release, in their classes of the older suite."""
        files = self.pair.tests.files(self.pair.members_of_tests(tests))
        write_files(self.pair.resources_for(files.values()), self.project)
        return self.compile(files)

    def run(
        self,
        tests: Iterable[str],
        first: Sequence[Path] = (),
        *,
        watched: Collection[str] = (),
        skipped: Collection[str] = (),
        limit: float = TEST_SECONDS,
    ) -> dict[str, Outcome]:
        """Run test classes or methods in a new class loader, with `first` ahead of the older release.

        Each class has an outcome too, for what happens outside its methods.
        """
        by_class: dict[str, list[str]] = {}
        for test in sorted(tests):
            by_class.setdefault(TestId.parse(test).owner, []).append(test)
        path = [*first, *self._suite, self.project / TEST_RESOURCES, self.pair.old.binary, *self._libraries]
        shared = {"path": path, "watch": watched, "skip": skipped, "limit": [limit]}
        outcomes: dict[str, Outcome] = {}
        for owner, named in by_class.items():
            only = [] if owner in named else named
            outcomes |= dict.fromkeys(only, Outcome("skipped"))
            fresh = [True] if owner == next(iter(by_class)) else []
            try:
                rows = self.worker.ask({**shared, "class": [owner], "only": only, "fresh": fresh})
            except WorkerDied as death:
                outcomes[owner] = Outcome("failed", failure=str(death))
                continue
            if rows[-1] == ["stuck"]:
                rows.pop()
                self.worker.close()
            for test, status, seconds, failure, line, reached in rows:
                outcomes[test] = Outcome(
                    cast(Status, status), float(seconds), failure, int(line), frozenset(reached.split())
                )
        return outcomes

    def passing(self, tests: Collection[str], first: Sequence[Path], limit: float = TEST_SECONDS) -> set[str]:
        outcomes = self.run(tests, first, limit=limit)
        return {test for test in tests if outcomes[test].status == "passed"}


@contextmanager
def open_bench(pair: Pair) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="pracrepair-", ignore_cleanup_errors=True) as scratch:
        bench = Bench(pair, Path(scratch).resolve())
        try:
            yield bench
        finally:
            bench.worker.close()


def _with_launcher(build: Build) -> list[str]:
    """The release's dependencies, and what Surefire would add to run its tests."""
    listed = [*build.dependencies, *build.test_dependencies]
    if build.jupiter:
        listed += [f"org.junit.jupiter:junit-jupiter-engine:{build.jupiter}", launcher_for(build.jupiter)]
    else:
        listed += ["org.junit.vintage:junit-vintage-engine:5.10.2", "junit:junit:4.13.2", launcher_for("5.10.2")]
    versions = dict(coordinate.rsplit(":", 1) for coordinate in listed)
    return [f"{name}:{version}" for name, version in versions.items()]
