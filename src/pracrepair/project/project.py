"""A compiled working copy of the user's project, and the project's own build as the judge of a patch."""

import logging
from collections.abc import Callable, Sequence
from concurrent import futures
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Self

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.home import digest, write_whole
from pracrepair.process import Command
from pracrepair.project.builder import Builder, BuildResult
from pracrepair.project.builds.explicit import Explicit
from pracrepair.project.builds.gradle import Gradle
from pracrepair.project.builds.job import BuildTool, Job
from pracrepair.project.builds.maven import Maven
from pracrepair.project.builds.services import with_service_files
from pracrepair.project.copy import trees
from pracrepair.project.copy.compiled_tree import CompiledTree
from pracrepair.project.copy.confinement import check_sandbox
from pracrepair.project.copy.protection import Protection
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.project.copy.slot import Slot, remove_unused_copies
from pracrepair.project.copy.working_copy import GRADLE_FILES, fingerprint, root_in
from pracrepair.project.options import BuildOptions
from pracrepair.records import Changes, TestReport
from pracrepair.source.layout import Layout, Module
from pracrepair.source.sources import Sources
from pracrepair.stopping import Stop
from pracrepair.toolchain.jars import offer_wrappers
from pracrepair.toolchain.jdk import default_jdk

__all__ = ["BuildOptions", "BuildResult", "Project", "fingerprint"]

log = logging.getLogger(__name__)


class Surroundings(NamedTuple):
    """How one of our test JVMs must be started."""

    prefix: list[str]
    jvm_args: list[str]


class Project:
    """Made by `open`. `root` is the compiled copy, which is never patched; `scratch` is for files derived from it."""

    layout: Layout

    def __init__(
        self, origin: Path, options: BuildOptions, stop: Stop | None = None, hides: Callable[[str], bool] | None = None
    ) -> None:
        self.origin, self.options = origin, options
        self.stop = stop or Stop()
        self._hides = hides or (lambda path: False)
        self._tool = _build_tool(origin, options)
        jdk = default_jdk()
        self.fingerprint = fingerprint(origin, options.ignore)
        place = repository_prefix(origin).rstrip("/") or origin.name
        deciding = options.model_dump_json(exclude={"timeout", "writable", "ignore"})  # The fingerprint has the last.
        self._slot = Slot(digest(self.fingerprint, place, deciding, str(jdk.home)))
        self.root, self.scratch = root_in(self._slot.compiled, origin), self._slot.scratch
        writable = [origin / Path(name).expanduser() for name in options.writable]
        self.protection: Protection | None = None
        if options.protect:
            self.protection = Protection(self._slot.protection, writable, confined=options.confine)
        self._builder = Builder(self._tool, origin, options, self._slot, self.protection, self.stop)
        self._tree: CompiledTree | None = None
        self._background = futures.ThreadPoolExecutor(1)
        self._first_tests: futures.Future[None] | None = None
        self._baseline_lock = Lock()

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
        `hides` tells which sources the user keeps from the model.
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
        return Sources.of(self.layout).hiding(self._hides)

    def baseline(self) -> TestReport:
        """The build's whole test run on the unpatched code, in a tree where no test had run before."""
        self._await_baseline()
        return TestReport.model_validate_json(self._slot.baseline.read_bytes())

    def build_and_test(
        self, changes: Changes, tests: Sequence[str] | None = None, timeout: float | None = None
    ) -> BuildResult:
        """Run the project's own build on a clean, patched copy: all tests, or the whole classes of `tests`."""
        # The baseline downloads what the tests need, and shows where they write.
        passed = (result.seconds for result in self.baseline().results if result.status == "passed")
        hang_seconds = max(self.options.test_timeout, 3 * max(passed, default=0))
        class_path = [entry for module in self.layout.modules for entry in module.tests.class_path]
        job, watched = self._builder.build_patched(changes, tests, timeout, hang_seconds, class_path)
        return self._builder.result(job, watched, self.sources)

    def confined(self, command: Command) -> list[str]:
        """`command` as it must be started under the setting `confine`, if it runs the project's code."""
        return [*self._builder.confinement([self._slot.compiled, self.scratch]), *map(str, command)]

    def surroundings(self, module: Module, *, patched: bool) -> Surroundings:
        """For a JVM that will run the module's tests. Ask within `running_tests`."""
        assert self._tree
        if self.options.confine or not self.protection:
            return Surroundings(self.confined([]), [])
        own = [self._tree.temporary, self._slot.compiled, self.scratch]
        if not patched:
            return Surroundings([], self.protection.learning(own))
        return Surroundings(self.protection.sandbox(own), self.protection.refusing(own, module.tests.class_path))

    def running_tests(self) -> AbstractContextManager[None]:
        """Surrounds each run of tests in `root`, and undoes what that run does to the files."""
        assert self._tree
        self._await_baseline()
        return self._tree.in_use()

    def close(self) -> None:
        self._builder.close()
        self._background.shutdown()
        if self._tree:
            self._tree.close()
        self._slot.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self, with_tests: bool, fresh: bool) -> None:
        if fresh:
            trees.remove(self.scratch)
            self._slot.baseline.unlink(missing_ok=True)
        offer_wrappers(self.root)
        if stored := _usable_layout(self._slot):
            self.layout = stored
            if with_tests and not self._slot.baseline.is_file():
                self._first_tests = self._background.submit(self._builder.take_baseline)
        else:
            remove_unused_copies()
            self._slot.fill(self.origin, self.options.ignore)
            self.layout = self._compile(with_tests)
            write_whole(self._slot.layout, self.layout.model_dump_json())
        self.scratch.mkdir(exist_ok=True)
        if self.protection:
            self.protection.forget_refusals()
        self._tree = CompiledTree(self._slot.compiled, self._slot.model, self._slot.temporary("tests"))
        self._tree.restore()  # The last command may have been killed while a candidate ran.

    def _compile(self, with_tests: bool) -> Layout:
        log.info("Building a copy of %s with %s", self.origin.name, self._tool.name)
        job = self._builder.first_job(with_tests)
        building = self._background.submit(self._build_first, job)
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

    def _build_first(self, job: Job) -> None:
        try:
            self._builder.build_unpatched(job)
        except PracRepairError as error:
            raise _with_hint(error, self.origin) from None

    def _await_baseline(self) -> None:
        with self._baseline_lock:
            running, self._first_tests = self._first_tests, None
            if running:
                running.result()
            if not self._slot.baseline.is_file():
                self._builder.take_baseline()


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


def _usable_layout(slot: Slot) -> Layout | None:
    if not slot.layout.is_file():
        return None
    if slot.tested.exists() and not slot.model.is_dir():
        return None  # The first run of the tests was cut short, and may have left anything behind.
    layout = Layout.model_validate_json(slot.layout.read_bytes())
    # Those inside the copy are restored with it.
    entries = (entry for module in layout.modules for entry in module.tests.class_path)
    jars = (entry for entry in entries if entry.suffix == ".jar" and not entry.is_relative_to(slot.compiled))
    whole = layout.root.is_relative_to(slot.folder) and layout.root.is_dir() and all(map(Path.exists, jars))
    return layout if whole else None
