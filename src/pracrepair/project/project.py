"""A compiled working copy of the user's project, and the project's own build as the judge of a patch."""

import itertools
import logging
import shutil
import threading
import time
from collections.abc import Sequence
from concurrent import futures
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import BaseFileLock, FileLock, Timeout

from pracrepair.errors import UsageError
from pracrepair.home import digest, home, write_whole
from pracrepair.process import Command
from pracrepair.project.jdk import default_jdk
from pracrepair.project.job import BuildTool, Job
from pracrepair.project.layout import Layout
from pracrepair.project.maven import Maven
from pracrepair.project.options import BuildOptions
from pracrepair.project.sources import Sources
from pracrepair.project.working_copy import copy_project, fingerprint, root_in
from pracrepair.records import Changes, Record, TestReport

__all__ = ["BuildOptions", "BuildResult", "Project", "fingerprint"]

log = logging.getLogger(__name__)


class BuildResult(Record):
    compiled: bool
    diagnostics: str
    report: TestReport
    timed_out: bool
    log: Path


class Project:
    layout: Layout

    def __init__(self, origin: Path, options: BuildOptions) -> None:
        self.origin, self.options = origin, options
        if not (origin / "pom.xml").is_file():
            raise UsageError(f"{origin} is not a Java project.")
        self._tool: BuildTool = Maven(options)
        self.fingerprint = fingerprint(origin)
        key = digest(self.fingerprint, origin.name, options.model_dump_json(), str(default_jdk().home))
        self._slot, self._lock = _claim(key)
        self.root = root_in(self._slot / "compiled", origin)
        self.scratch = self._slot / "scratch"
        self._closed = threading.Event()
        self._background = futures.ThreadPoolExecutor(1)
        self._running: futures.Future[None] | None = None
        self._guard = threading.Lock()
        self._trial_guard = threading.Lock()

    @classmethod
    def open(
        cls, origin: Path, options: BuildOptions | None = None, *, with_tests: bool = False, fresh: bool = False
    ) -> Self:
        project = cls(Path(origin).expanduser().resolve(), options or BuildOptions())
        try:
            project._prepare(with_tests, fresh)
        except BaseException:
            project.close()
            raise
        return project

    @cached_property
    def sources(self) -> Sources:
        return Sources.of(self.layout)

    def _prepare(self, with_tests: bool, fresh: bool) -> None:
        stored = self._slot / "layout.json"
        if fresh:
            shutil.rmtree(self.scratch, ignore_errors=True)
            (self._slot / "baseline.json").unlink(missing_ok=True)
        if stored.is_file():
            self.layout = Layout.model_validate_json(stored.read_bytes())
        else:
            shutil.rmtree(self._slot, ignore_errors=True)
            copy_project(self.origin, self._slot / "pristine")
            shutil.copytree(self._slot / "pristine", self._slot / "compiled", symlinks=True)
            job = self._job("build", self.root, test=with_tests)
            running = self._background.submit(self._run, job)
            while not (with_tests and job.described.exists()) and not futures.wait([running], 0.02).done:
                pass
            if running.done():
                running.result()
            self._running = running if with_tests else None
            self.layout = self._tool.layout(job)
            write_whole(stored, self.layout.model_dump_json())
        self.scratch.mkdir(exist_ok=True)

    def _job(
        self,
        name: str,
        root: Path,
        *,
        test: bool = True,
        compile: bool = True,
        only: Sequence[str] = (),
        timeout: float | None = None,
    ) -> Job:
        folder = self._slot / "jobs" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        deadline = time.monotonic() + (timeout or self.options.timeout)
        return Job(root, folder, folder / "build.log", deadline, compile, test, only, cancelled=self._closed)

    def _run(self, job: Job) -> None:
        finished = self._tool.run(job)
        if finished.status != 0:
            raise UsageError(f"The project does not build. The log is {job.log}.\n{finished.tail(30)}")
        if job.test:
            write_whole(
                self._slot / "baseline.json", TestReport(results=tuple(self._tool.results(job))).model_dump_json()
            )

    def baseline(self) -> TestReport:
        with self._guard:
            if self._running:
                self._running.result()
            if not (self._slot / "baseline.json").is_file():
                self._run(self._job("baseline", self.root, compile=False))
            return TestReport.model_validate_json((self._slot / "baseline.json").read_bytes())

    def build_and_test(
        self, changes: Changes, tests: Sequence[str] | None = None, timeout: float | None = None
    ) -> BuildResult:
        with self._trial_guard:
            tree = self._slot / "trial"
            shutil.rmtree(tree, ignore_errors=True)
            shutil.copytree(self._slot / "pristine", tree, symlinks=True)
            root = root_in(tree, self.origin)
            for path, data in changes.items():
                write_whole(root / path, data)
            job = self._job("trial", root, only=[test.partition("#")[0] for test in tests or ()], timeout=timeout)
            finished = self._tool.run(job)
            compiled = job.described.exists()
            return BuildResult(
                compiled=compiled,
                diagnostics="" if compiled else finished.tail(30),
                report=TestReport(results=tuple(self._tool.results(job))),
                timed_out=finished.status is None,
                log=job.log,
            )

    def confined(self, command: Command) -> list[str]:
        return list(map(str, command))

    def close(self) -> None:
        self._closed.set()
        self._background.shutdown()
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _claim(key: str) -> tuple[Path, BaseFileLock]:
    """The first folder for this content that nobody has open."""
    (home() / "projects").mkdir(parents=True, exist_ok=True)
    for number in itertools.count():
        slot = home() / "projects" / f"{key}-{number}"
        lock = FileLock(f"{slot}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return slot, lock
    raise AssertionError
