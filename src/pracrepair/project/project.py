"""A compiled working copy of the user's project, and the project's own build as the judge of a patch."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pracrepair.errors import EditRejected, EnvironmentFault, PracRepairError, UsageError
from pracrepair.home import digest, home, write_whole
from pracrepair.process import Command
from pracrepair.project.build_failures import build_error, diagnostics, environment_fault, failed_on_style
from pracrepair.project.confinement import check_sandbox, sandbox
from pracrepair.project.diffs import repository_prefix
from pracrepair.project.explicit import Explicit
from pracrepair.project.gradle import Gradle
from pracrepair.project.jars import offer_wrappers
from pracrepair.project.jdk import default_jdk
from pracrepair.project.job import BuildTool, Job
from pracrepair.project.layout import Layout
from pracrepair.project.maven import Maven
from pracrepair.project.options import BuildOptions
from pracrepair.project.repository import Repository
from pracrepair.project.services import with_service_files
from pracrepair.project.slot import Slot, remove_unused_copies
from pracrepair.project.sources import Sources
from pracrepair.project.watchdog import Watched, run_watched
from pracrepair.project.working_copy import GRADLE_FILES, fingerprint, root_in
from pracrepair.records import Changes, Record, TestReport
from pracrepair.stopping import Stop

__all__ = ["BuildOptions", "BuildResult", "Project", "fingerprint"]

log = logging.getLogger(__name__)


class BuildResult(Record):
    compiled: bool
    """False as well if the build's Checkstyle or Spotless objects."""
    diagnostics: str
    report: TestReport
    timed_out: bool
    log: Path
    """Until the next patch is built."""


class Project:
    """Made by `open`. `root` is the compiled copy, which is never patched; `scratch` is for files derived from it."""

    layout: Layout

    def __init__(
        self, origin: Path, options: BuildOptions, stop: Stop | None = None, hides: Callable[[str], bool] | None = None
    ) -> None:
        self.origin, self.options = origin, options
        self.stop = stop or Stop()
        self.hides = hides or (lambda path: False)
        """Whether the user keeps a file from the model."""
        self._tool = _build_tool(origin, options)
        jdk = default_jdk()
        self.fingerprint = fingerprint(origin, options.ignore)
        self._repository = Repository.around(origin)
        place = repository_prefix(origin).rstrip("/") or origin.name
        self._slot = Slot(digest(self.fingerprint, place, options.model_dump_json(), str(jdk.home)))
        self.root, self.scratch = root_in(self._slot.compiled, origin), self._slot.scratch
        self._closed = threading.Event()
        self._background = futures.ThreadPoolExecutor(1)
        self._first_tests: futures.Future[None] | None = None
        self._passes_style: bool | None = None
        self._baseline_lock, self._trial_lock = threading.Lock(), threading.Lock()

    @classmethod
    def open(
        cls,
        origin: Path,
        options: BuildOptions | None = None,
        *,
        with_tests: bool = False,
        fresh: bool = False,
        stop: Stop | None = None,
        hides: Callable[[str], bool] | None = None,
    ) -> Self:
        """Return once all classes are compiled, or at once if this content was compiled before.

        `with_tests` lets the same build go on to the tests in the background. `fresh` forgets baseline and scratch.
        """
        project = cls(Path(origin).expanduser().resolve(), options or BuildOptions(), stop, hides)
        try:
            project._prepare(with_tests, fresh)
        except BaseException:
            project.close()
            raise
        return project

    @cached_property
    def sources(self) -> Sources:
        return Sources.of(self.layout)

    def baseline(self) -> TestReport:
        """The build's whole test run on the unpatched code. Run no tests in `root` before this has returned."""
        with self._baseline_lock:
            running, self._first_tests = self._first_tests, None
            if running:
                running.result()
            if not self._slot.baseline.is_file():
                self._test_compiled()
            return TestReport.model_validate_json(self._slot.baseline.read_bytes())

    def build_and_test(
        self, changes: Changes, tests: Sequence[str] | None = None, timeout: float | None = None
    ) -> BuildResult:
        """Run the project's own build on a clean, patched copy: all tests, or the whole classes of `tests`."""
        if self.options.confine:
            self.baseline()  # It downloads what the tests need, while there is a network.
        with self._trial_lock:
            job, watched = self._trial(changes, tests, timeout, style=self._passes_style is not False)
            if job.style and watched.finished.status and failed_on_style(watched.finished):
                # A style check that the unpatched code fails says nothing about a patch.
                if self._passes_style is None:
                    self._passes_style = self._trial({}, (), None, style=True, name="style")[1].finished.status == 0
                if not self._passes_style:
                    job, watched = self._trial(changes, tests, timeout, style=False)
        status = watched.finished.status
        if self._closed.is_set():
            raise EnvironmentFault("The project was closed while its build ran.")
        if status and not job.described.exists() and (fault := environment_fault(job, watched.finished)):
            raise fault
        return BuildResult(
            compiled=not status or job.described.exists(),
            diagnostics=diagnostics(job, watched.finished) if status else "",
            report=watched.report,
            timed_out=status is None,
            log=job.log,
        )

    def confined(self, command: Command) -> list[str]:
        """`command` as it must be started if it runs the project's code."""
        return [*self._sandbox([self._slot.compiled, self.scratch]), *map(str, command)]

    def close(self) -> None:
        self._closed.set()
        self._background.shutdown()
        self._slot.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self, with_tests: bool, fresh: bool) -> None:
        if fresh:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self._slot.baseline.unlink(missing_ok=True)
        offer_wrappers(self.root)
        if stored := _usable_layout(self._slot.layout):
            self.layout = stored
            if with_tests and not self._slot.baseline.is_file():
                self._first_tests = self._background.submit(self._test_compiled)
        else:
            remove_unused_copies()
            self._slot.fill(self.origin, self.options.ignore)
            self._lend_repository(self.root)
            self.layout = self._compile(with_tests)
            write_whole(self._slot.layout, self.layout.model_dump_json())
        self.scratch.mkdir(exist_ok=True)

    def _compile(self, with_tests: bool) -> Layout:
        log.info("Building a copy of %s with %s", self.origin.name, self._tool.name)
        job = replace(self._job("build", self.root), test=with_tests)
        building = self._background.submit(self._build_unpatched, job)
        while not futures.wait([building], 0.02).done:
            if with_tests and job.described.exists():
                self._first_tests = building
                break
        else:
            building.result()
        layout = self._tool.layout(job)
        if not any(module.source_roots for module in layout.modules):
            raise UsageError(f"The build in {self.origin} compiles no Java sources. Name the folder of a Java project.")
        return with_service_files(layout, self._slot.folder / "services")

    def _test_compiled(self) -> None:
        self._build_unpatched(replace(self._job("baseline", self.root), compile=False))

    def _build_unpatched(self, job: Job) -> None:
        if job.test:
            log.info("Running the tests with %s", self._tool.name)
        watched = run_watched(self._tool, job, self.options.test_timeout)
        if watched.finished.status != 0:
            raise _with_hint(build_error(job, watched.finished), self.origin)
        if job.test:
            write_whole(self._slot.baseline, watched.report.model_dump_json())

    def _trial(
        self, changes: Changes, tests: Sequence[str] | None, timeout: float | None, *, style: bool, name: str = "trial"
    ) -> tuple[Job, Watched]:
        self._slot.copy_pristine(self._slot.trial)
        root = self._slot.trial / self.root.relative_to(self._slot.compiled)
        self._lend_repository(root)
        for path, data in changes.items():
            if not (root / path).resolve().is_relative_to(root):
                raise EditRejected(f"{path} lies outside the project. Change only the project's own files.")
            write_whole((root / path).resolve(), data)
        job = self._job(name, root, timeout)
        job = replace(
            job,
            test=tests is None or bool(tests),
            only=sorted({test.partition("#")[0].partition("$")[0] for test in tests or ()}),
            style=style,
            offline=self.options.confine,
            sandbox=self._sandbox([self._slot.trial, job.folder], self._tool.state_folders),
        )
        return job, run_watched(self._tool, job, self.options.test_timeout)

    def _lend_repository(self, root: Path) -> None:
        """Not kept with the pristine files, which may have come from another clone with the same content."""
        if self._repository:
            self._repository.lend_to(root)

    def _job(self, name: str, root: Path, timeout: float | None = None) -> Job:
        folder = self._slot.jobs / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return Job(root, folder, time.monotonic() + (timeout or self.options.timeout), self._closed)

    def _sandbox(self, writable: list[Path], throwaway: Sequence[Path] = ()) -> list[str]:
        if not self.options.confine:
            return []
        ours = [home(), (home() / "tools").resolve(), Path(__file__).parents[1]]
        history = [self._repository.objects] if self._repository else []
        return sandbox([*ours, self.origin, *history], writable, throwaway)


def _build_tool(origin: Path, options: BuildOptions) -> BuildTool:
    if not origin.is_dir():
        raise UsageError(f"{origin} is not a folder. Name the folder that holds the project's build file.")
    tool: BuildTool
    if options.modules:
        tool = Explicit(origin, options.modules)
    elif (origin / "pom.xml").is_file():
        tool = Maven(options)
    elif any((origin / name).is_file() for name in GRADLE_FILES):
        tool = Gradle(options)
    else:
        message = (
            f"{origin} is not a Maven or Gradle project. Name the folder that holds pom.xml or build.gradle, "
            "or describe the layout with [[module]] tables in pracrepair.toml."
        )
        raise _with_hint(UsageError(message), origin)
    if options.confine:
        check_sandbox([folder for folder in tool.state_folders if folder.is_dir()])
    return tool


def _with_hint(error: PracRepairError, origin: Path) -> PracRepairError:
    """Only the named folder is copied, so a part of a larger build lacks its parent and its siblings."""
    builds = [folder for folder in origin.parents if any((folder / n).is_file() for n in ("pom.xml", *GRADLE_FILES))]
    hint = f"\nIf this folder is a part of the build in {builds[-1]}, name that folder instead." if builds else ""
    return type(error)(f"{error}{hint}")


def _usable_layout(file: Path) -> Layout | None:
    if not file.is_file():
        return None
    layout = Layout.model_validate_json(file.read_bytes())
    jars = (entry for module in layout.modules for entry in module.tests.class_path if entry.suffix == ".jar")
    whole = layout.root.is_relative_to(file.parent) and layout.root.is_dir() and all(map(Path.exists, jars))
    return layout if whole else None
