"""Running the project's own build: unpatched for the baseline, and on a clean copy for each patch."""

import logging
import re
import shutil
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.project.builds.build_failures import build_error, diagnostics, environment_fault, failed_on_style
from pracrepair.project.builds.build_progress import BuildProgress
from pracrepair.project.builds.job import BuildTool, Job
from pracrepair.project.builds.watchdog import Watched, run_watched
from pracrepair.project.copy import trees
from pracrepair.project.copy.compiled_tree import make_model
from pracrepair.project.copy.confinement import sandbox
from pracrepair.project.copy.observed_writes import read_observed_writes, save_observed_writes
from pracrepair.project.copy.program_connections import REFUSALS
from pracrepair.project.copy.protection import Protection, read_refusals
from pracrepair.project.copy.repository import Repository
from pracrepair.project.copy.slot import Slot
from pracrepair.project.copy.working_copy import root_in
from pracrepair.project.options import BuildOptions
from pracrepair.source.hidden_code import without_hidden_code
from pracrepair.source.layout import Layout
from pracrepair.source.sources import Sources
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import home, write_whole
from pracrepair.system.plain_text import some_of
from pracrepair.system.process import Finished
from pracrepair.system.progress import reporting
from pracrepair.system.stopping import Stop
from pracrepair.toolchain.launchers import user_home
from pracrepair.values.records import DELETED, Changes, Record, TestReport

log = logging.getLogger(__name__)

_HABITS = "habits.tsv"
_COMPILER_ERROR = re.compile(r"^\[ERROR\] (.+\.java):\[\d|^(.+\.java):\d+: error", re.MULTILINE)


class BuildScope(NamedTuple):
    """How much of a build to run. Paths start at the project's root."""

    tests: Sequence[str] | None = None
    """Their whole classes run. None is for all."""
    subjects: Sequence[str] = ()
    changed: Sequence[str] = ()
    """Both as in `Job`."""
    compiled: Sequence[Path] = ()
    """Folders of classes in the compiled copy that no change can affect. The build takes them as they are."""


class BuildResult(Record):
    compiled: bool
    """False as well if the build's Checkstyle or Spotless objects."""
    diagnostics: str
    report: TestReport
    timed_out: bool
    log: Path
    """Until the next patch is built."""
    refused: tuple[str, ...] = ()
    """What the guard kept the tests from doing."""
    tested: Layout | None = None
    """The modules whose tests ran, in the patched copy, which lasts as long as the log."""
    narrowed: bool = False
    """Whether other modules were left out."""
    unbuildable: tuple[str, ...] = ()
    """The modules that were left out since they fail even without the patch."""


class Builder:
    def __init__(
        self,
        tool: BuildTool,
        origin: Path,
        options: BuildOptions,
        slot: Slot,
        protection: Protection | None,
        stop: Callable[[], Stop],
    ) -> None:
        self._tool, self._origin, self._options = tool, origin, options
        self._slot, self._protection, self._stop = slot, protection, stop
        self._repository = Repository.around(origin)
        self._closing = threading.Event()
        self._trial_lock = threading.Lock()
        self._passes_style: bool | None = None
        """Whether the unpatched code does, once that is known."""
        self._first: Job | None = None
        self._builds_unpatched: dict[str, bool] = {}
        """For each module in which a patched build has stopped, by the tool's name for it."""
        self.guards_baseline = False

    def first_job(self, with_tests: bool, scope: BuildScope, *, lenient: bool = False) -> Job:
        self._passes_style, self._builds_unpatched = None, {}
        root = root_in(self._slot.compiled, self._origin)
        self._lend_repository(root)
        self._first = replace(self._job("build", root, scope), test=with_tests, lenient=lenient, for_layout=True)
        return self._first

    @property
    def was_narrowed(self) -> bool:
        """Whether the first job left modules out."""
        return bool(self._first and self._first.left_out("unbuilt"))

    @property
    def unbuildable(self) -> list[str]:
        """The modules that builds leave out, since they fail even without a patch."""
        return sorted(name for name, builds in self._builds_unpatched.items() if not builds)

    def build_clean(self, scope: BuildScope, class_path: Sequence[Path]) -> TestReport:
        with self._trial_lock:
            return self.build_unpatched(self._job("baseline", self._clean_copy(), scope), class_path)

    def build_unpatched(self, job: Job, class_path: Sequence[Path] = ()) -> TestReport:
        if job.test:
            log.info("Running %s with %s. Its log: %s", _which_tests(job), self._tool.name, job.log)
        else:
            log.info("Compiling with %s. Its log: %s", self._tool.name, job.log)
        if job.test and self._protection:
            job = self._for_baseline(job, self._protection, class_path)
        watched = self._run(job, self._options.test_timeout)
        if watched.finished.status != 0:
            raise build_error(job, watched.finished)
        self._keep_habits(job)
        return watched.report

    def build_patched(
        self,
        changes: Changes,
        scope: BuildScope,
        timeout: float | None,
        hang_seconds: float,
        class_path: Sequence[Path],
        sources: Sources,
    ) -> tuple[Job, Watched]:
        def build(changes: Changes, scope: BuildScope, name: str, *, style: bool) -> tuple[Job, Watched]:
            job = replace(self._job(name, self._patched_copy(changes), scope, timeout), style=style)
            job = self._protected(replace(job, compiled=self._lend_classes(scope.compiled)), class_path)
            log.info("Building a %s copy. Its log: %s", "patched" if changes else "clean", job.log)
            watched = self._run(job, hang_seconds)
            # An error in code that compiled unpatched is the patch's, however the build is arranged.
            is_the_patch = _has_errors_in({*changes, *sources.files}, job, watched.finished)
            if watched.finished.status and not job.described.exists() and not is_the_patch:
                if scope.compiled:  # As when a plugin cannot rewrite a class twice.
                    return build(changes, scope._replace(compiled=()), name, style=style)
                if self._leaves_out_failed_modules(job, watched.finished, scope):
                    return build(changes, scope, name, style=style)
                if scope.subjects and job.left_out("unbuilt"):  # It may have needed another module.
                    return build(changes, BuildScope(scope.tests), name, style=style)
            return job, watched

        with self._trial_lock:
            job, watched = build(changes, scope, "trial", style=self._passes_style is not False)
            if job.style and watched.finished.status and failed_on_style(watched.finished):
                # A style check that the unpatched code fails says nothing about a patch.
                if self._passes_style is None:
                    unpatched = build({}, scope._replace(tests=()), "style", style=True)[1]
                    self._passes_style = unpatched.finished.status == 0
                if not self._passes_style:
                    return build(changes, scope, "trial", style=False)
        return job, watched

    def result(self, job: Job, watched: Watched, sources: Sources) -> BuildResult:
        status = watched.finished.status
        if status and not job.described.exists() and (fault := environment_fault(job, watched.finished)):
            raise fault
        told = ""
        if status:
            told = diagnostics(job, Finished(status, without_hidden_code(watched.finished.output, sources)))
        return BuildResult(
            compiled=not status or job.described.exists(),
            diagnostics=told,
            report=watched.report,
            timed_out=status is None,
            log=job.log,
            refused=tuple(read_refusals(job.folder / REFUSALS)),
            tested=self._tested(job) if job.described.exists() else None,
            narrowed=bool(job.left_out("unbuilt") or job.left_out("untested")),
            unbuildable=tuple(job.unbuildable),
        )

    def confinement(self, writable: Sequence[Path], throwaway: Sequence[Path] = ()) -> list[str]:
        if not self._options.confine:
            return []
        ours = [home(), (home() / "tools").resolve(), Path(__file__).parents[1]]
        history = [self._repository.objects] if self._repository else []
        return sandbox([*ours, self._origin, *history], writable, throwaway)

    def close(self) -> None:
        self._closing.set()

    def _run(self, job: Job, hang_seconds: float) -> Watched:
        job.stop.check()
        with reporting(BuildProgress(self._tool.name, job).line):
            watched = run_watched(self._tool, job, hang_seconds)
        job.stop.check_cancelled()
        if self._closing.is_set():
            raise EnvironmentFault("The project was closed while its build ran.")
        return watched

    def _leaves_out_failed_modules(self, job: Job, finished: Finished, scope: BuildScope) -> bool:
        """Tries the modules that stopped a patched build without the patch, and tells whether any fails then too."""
        untried = self._tool.failed_modules(finished) - self._builds_unpatched.keys()
        is_narrowed_by_us = self._first is None or self.was_narrowed  # Otherwise every module has been built.
        if not untried or not is_narrowed_by_us or (job.style and failed_on_style(finished)):
            return False
        # Unprotected, so that a module is never left out for what our sandbox does to it.
        unpatched = self._run(self._job("modules", self._clean_copy(), scope._replace(tests=())), self._options.timeout)
        failing = self._tool.failed_modules(unpatched.finished)
        self._builds_unpatched |= dict.fromkeys(failing or untried, not failing)
        return bool(failing - set(job.unbuildable))

    def _tested(self, job: Job) -> Layout:
        layout, untested = self._tool.layout(job), job.left_out("untested")
        modules = tuple(module for module in layout.modules if module.directory not in untested)
        return layout.model_copy(update={"modules": modules})

    def _keep_habits(self, job: Job) -> None:
        habits = read_observed_writes(job.folder / _HABITS)
        if job.root.is_relative_to(self._slot.compiled):
            inside = [habit for habit in habits if habit.path.is_relative_to(self._slot.compiled)]
            make_model(self._slot.compiled, self._slot.pristine, self._slot.model, inside)
        if self._protection:
            outside = [habit for habit in habits if not habit.path.is_relative_to(self._slot.folder)]
            earlier = read_observed_writes(self._protection.habits) if job.only else []
            save_observed_writes(self._protection.habits, dict.fromkeys([*earlier, *outside]))

    def _for_baseline(self, job: Job, protection: Protection, class_path: Sequence[Path]) -> Job:
        if self.guards_baseline and not self._options.confine:
            return self._protected(job, class_path)
        own = [self._slot.temporary("build"), job.folder]
        if self.guards_baseline:  # Confined, it could not download what the tests need.
            return replace(job, jvm_args=protection.guarding([*own, self._slot.trial]))
        return replace(job, jvm_args=protection.learning(own, job.folder / _HABITS))

    def _protected(self, job: Job, class_path: Sequence[Path]) -> Job:
        if self._options.confine:
            words = self.confinement([self._slot.trial, job.folder], self._tool.state_folders)
            return replace(job, sandbox=words, offline=True)
        if not self._protection:
            return job
        own = [self._slot.temporary("build"), self._slot.trial, job.folder]
        # The build may download a plugin, and its wrapper the tool. The guard keeps the tests out of these folders.
        downloads = [Path.home() / ".m2", user_home("Maven"), *self._tool.state_folders]
        return replace(
            job,
            sandbox=self._protection.sandbox([*own, *downloads]),
            jvm_args=self._protection.refusing(own, class_path, job.folder / REFUSALS),
        )

    def _clean_copy(self) -> Path:
        self._slot.copy_pristine(self._slot.trial)
        root = root_in(self._slot.trial, self._origin)
        self._lend_repository(root)
        return root

    def _patched_copy(self, changes: Changes) -> Path:
        root = self._clean_copy()
        for path, data in changes.items():
            if not (root / path).resolve().is_relative_to(root):
                raise EditRejected(f"{path} lies outside the project. Change only the project's own files.")
            if data is DELETED:
                (root / path).unlink(missing_ok=True)
            else:
                write_whole((root / path).resolve(), data)
        return root

    def _lend_classes(self, folders: Sequence[Path]) -> list[Path]:
        """Copies folders of the compiled copy to their places in the trial copy, and returns those."""
        pairs = ((folder, self._slot.trial / folder.relative_to(self._slot.compiled)) for folder in folders)
        return [shutil.copytree(folder, copy, dirs_exist_ok=True) for folder, copy in pairs if folder.is_dir()]

    def _lend_repository(self, root: Path) -> None:
        """Not kept with the pristine files, which may have come from another clone with the same content."""
        if self._repository:
            self._repository.lend_to(root)

    def _job(self, name: str, root: Path, scope: BuildScope, timeout: float | None = None) -> Job:
        folder = self._slot.jobs / name
        trees.remove(folder)
        folder.mkdir(parents=True)
        return Job(
            root,
            folder,
            time.monotonic() + (timeout or self._options.timeout),
            self._closing,
            test=scope.tests is None or bool(scope.tests),
            only=sorted({TestId.parse(test).outer_class for test in scope.tests or ()}),
            stop=self._stop(),
            subjects=[root / path for path in scope.subjects],
            changed=[root / path for path in scope.changed],
            unbuildable=self.unbuildable,
        )


def _has_errors_in(paths: Collection[str], job: Job, finished: Finished) -> bool:
    """Whether the compiler has an error in one of these files."""
    named = {Path(maven or gradle) for maven, gradle in _COMPILER_ERROR.findall(finished.output)}
    return any(file.is_relative_to(job.root) and file.relative_to(job.root).as_posix() in paths for file in named)


def _which_tests(job: Job) -> str:
    return some_of([name.rpartition(".")[2] for name in job.only], 1) or "the tests"
