"""A compiled copy of the user's project, and the project's own build as the judge of a patch."""

import contextlib
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent import futures
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.project.builder import Builder, BuildResult, BuildScope
from pracrepair.project.builds.job import Job
from pracrepair.project.builds.services import with_service_files
from pracrepair.project.builds.weaving import is_woven
from pracrepair.project.copy.build_top import builds_outside
from pracrepair.project.copy.compiled_tree import CompiledTree
from pracrepair.project.copy.outside_servers import OutsideServers
from pracrepair.project.copy.overlay import NO_OVERLAY, Overlay
from pracrepair.project.copy.protection import Protection
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.project.copy.size_limits import entries_of
from pracrepair.project.copy.slot import Slot, remove_unused_copies
from pracrepair.project.copy.snapshot import Edits, Snapshot
from pracrepair.project.copy.working_copy import fingerprint, root_in
from pracrepair.project.focus import Focus
from pracrepair.project.options import BuildOptions
from pracrepair.project.stored_layout import StoredLayout
from pracrepair.project.tool_choice import build_tool, with_hint
from pracrepair.project.users_build import UsersBuild
from pracrepair.source.layout import Layout, Module
from pracrepair.source.sources import Sources, qualified_name
from pracrepair.source.test_ids import TestId
from pracrepair.system.home import digest
from pracrepair.system.process import Command
from pracrepair.system.stopping import Stop
from pracrepair.toolchain.jars import offer_wrappers
from pracrepair.toolchain.jdk import default_jdk
from pracrepair.values.records import Changes, TestReport

log = logging.getLogger(__name__)


class Surroundings(NamedTuple):
    """How one of our test JVMs must be started."""

    prefix: list[str]
    jvm_args: list[str]
    runs_changed_code: bool


class _ClassesUnfit(PracRepairError):
    """The classes of the user's last build do not serve, so the project must be compiled anew."""


class Project:
    """Made by `open`. `root` is the compiled copy, which is never patched; `scratch` is for files derived from it."""

    layout: Layout

    def __init__(
        self, origin: Path, options: BuildOptions, stop: Stop | None = None, hides: Callable[[str], bool] | None = None
    ) -> None:
        """Takes the project's working copy as the last command left it: absent, or perhaps behind the user's files."""
        self.origin, self.options = origin, options
        self.stop = stop or Stop()
        self._hides = hides or (lambda path: False)
        self._tool = build_tool(origin, options)
        deciding = options.model_dump_json(exclude={"timeout", "writable", "ignore", "allow_services"})
        key = digest(str(origin), repository_prefix(origin), self._tool.name, deciding, str(default_jdk().home))
        self._slot = Slot(key)
        self.root, self.scratch = root_in(self._slot.compiled, origin), self._slot.scratch
        self.pristine_root = root_in(self._slot.pristine, origin)
        """The user's files, as no build or test has touched them."""
        self.lasting = self._slot.lasting
        """A folder that outlives edits and new builds."""
        writable = [origin / Path(name).expanduser() for name in options.writable]
        self.servers = OutsideServers(origin, self._slot.protection / "servers.txt", allow_all=options.allow_services)
        self.protection: Protection | None = None
        if options.protect:
            self.protection = Protection(
                self._slot.protection, writable, confined=options.confine, servers=self.servers
            )
        self._builder = Builder(self._tool, origin, options, self._slot, self.protection, lambda: self.stop)
        self.generation = 0
        """It rises whenever what was known of the tests is to be forgotten."""
        self._background = futures.ThreadPoolExecutor(1)
        self._building: futures.Future[None] | None = None
        self._tested: tuple[Sequence[str], TestReport] | None = None
        self._overlay = NO_OVERLAY
        self._sources: Sources | None = None
        self._tree: CompiledTree | None = None
        self._snapshot: Snapshot | None = None
        self._stored = StoredLayout.load(self._slot)
        if self._stored:
            self.layout, self._snapshot = self._stored.layout, Snapshot.load(self._slot.snapshot)
            self._take_up_tree()

    @classmethod
    def open(
        cls,
        origin: Path,
        options: BuildOptions | None = None,
        *,
        with_tests: bool = False,
        stop: Stop | None = None,
        hides: Callable[[str], bool] | None = None,
    ) -> Self:
        """Return once all classes are compiled, or at once if no file has changed. Only `Workspace` follows edits.

        `with_tests` lets the same build go on to the tests in the background.
        `hides` tells which sources the user keeps from the model.
        """
        project = cls(Path(origin).expanduser().resolve(), options or BuildOptions(), stop, hides)
        try:
            if project.edits() or project.layout.unbuilt:
                project.rebuild(with_tests=with_tests)
        except BaseException:
            project.close()
            raise
        return project

    @property
    def fingerprint(self) -> str:
        """A key for the content of the copy."""
        return self._snapshot.fingerprint if self._snapshot else fingerprint(self.origin, self.options.ignore)

    def digests(self) -> dict[str, str]:
        """The SHA-256 of each file of the copy, by its path from the root."""
        assert self._snapshot
        return self._snapshot.digests()

    @property
    def sources(self) -> Sources:
        if self._sources is None:
            self._sources = Sources.of(self.layout).hiding(self._hides)
        return self._sources

    @property
    def is_whole(self) -> bool:
        """Whether the copy is built, and no longer being built. Unlike `is_built`, this does not wait."""
        return self._stored is not None

    @property
    def is_built(self) -> bool:
        self.wait()
        return self.is_whole

    def has_users_files(self) -> bool:
        """Whether the copy was made from the user's files as they are now, even if it then failed to build."""
        now = Snapshot.take(self.origin, self.options.ignore, self._snapshot, self._overlay)
        return self._snapshot is not None and now.fingerprint == self._snapshot.fingerprint

    def is_woven(self, path: str) -> bool:
        """Whether the build weaves code into this source's classes, which our own compiler would leave out."""
        return path in self.sources.files and is_woven(self.layout, self.sources[path])

    def only_build_can_run(self, paths: Collection[str]) -> bool:
        """Whether our JVMs would misjudge a change to these files. They know a class by its name, and weave nothing."""
        return self.sources.has_namesakes(paths) or any(map(self.is_woven, paths))

    def lay_over(self, overlay: Overlay) -> None:
        """From now on these files count as the user's."""
        self._overlay = overlay
        self._builder.guards_baseline = overlay.is_untried

    def edits(self) -> Edits | None:
        """What the user has changed since the copy was last brought up to date."""
        is_built = self.is_built
        now = Snapshot.take(self.origin, self.options.ignore, self._snapshot, self._overlay)
        if not (is_built and self._stored and self._snapshot):
            return Edits(now, beyond="it has not been built")
        if not self._stored.has_same_libraries(self._slot):
            return Edits(now, beyond="a library or your settings for the build tool have changed")
        edits = now.edits_since(self._snapshot)
        if not edits and now.items != self._snapshot.items:  # Only times differ.
            self._snapshot = now
            now.save(self._slot.snapshot)
        return edits

    def apply(self, edits: Edits, outputs: Mapping[Path, bytes | None], layout: Layout, *, same_results: bool) -> None:
        """Bring the copy up to date. `outputs` are the classes and resources that a build would write or not have."""
        assert self._tree
        self._tree.restore()
        self._stored = None
        self._slot.write(self.root, edits, outputs)
        self._snapshot = edits.snapshot
        self.layout = layout
        if self._sources is not None:
            self._sources = self._sources.edited(layout, edits.files, self._hides)
        if not same_results:
            self.forget_results(after_edit=True)
        self._mark_whole()

    def rebuild(self, focus: Focus | None = None, *, with_tests: bool = False) -> None:
        """Copy and compile anew: the modules that `focus` needs, or all. `with_tests` goes on to its tests, or all."""
        focus = focus or Focus()
        if with_tests and self._overlay.is_untried:  # The sandbox for a model's code depends on the layout.
            self.rebuild(focus)
            self.start_tests(focus.classes)
            return None
        try:
            with contextlib.suppress(_ClassesUnfit):
                return self._rebuild(focus, with_tests, reuse=True)
            self._rebuild(focus, with_tests)
        except UsageError:
            if not self._builder.was_narrowed:
                raise
            log.info("These modules do not build without the others")
            self._rebuild(Focus(classes=focus.classes), with_tests)

    def describe(self) -> None:
        """Copy anew, and learn the layout of code that does not compile. The copy does not count as built."""
        self._rebuild(Focus(), with_tests=False, lenient=True)

    def start_tests(self, classes: Sequence[str]) -> None:
        """Have the build run these top-level classes, or all, in the background. `take_tested` has its report."""

        def run() -> None:
            self._tested = classes, self.run_unpatched(classes)

        self.wait()
        self._building = self._background.submit(run)

    def wait(self) -> None:
        """Wait for a build that runs in the background, and raise its error."""
        if building := self._building:
            try:
                building.result()
            finally:
                self._building = None

    def take_tested(self) -> tuple[Sequence[str], TestReport] | None:
        """Hands over, once, the classes that were run in the background (none stands for all) with their report."""
        self.wait()
        tested, self._tested = self._tested, None
        return tested

    def forget_results(self, *, after_edit: bool = False) -> None:
        self.take_tested()
        self.servers.forget()
        self._slot.clear_scratch(after_edit=after_edit)
        self.generation += 1

    def users_build(self) -> UsersBuild:
        """What the user's own last build left. Nothing of it counts once a run has laid its files over theirs."""
        entries = () if self._overlay.files else entries_of(self.origin, self.options.ignore)
        return UsersBuild(self._tool.name, entries)

    def run_unpatched(self, classes: Sequence[str]) -> TestReport:
        """Have the build run these top-level classes, or all, on a clean copy, as the user's build would."""
        report = self._builder.build_clean(BuildScope(classes or None, self._files_of(classes)), self._class_path())
        if self._overlay.is_untried:
            self.servers.require_allowed()
        return self._selected(classes, report)

    def build_and_test(
        self,
        changes: Changes,
        tests: Sequence[str] | None = None,
        timeout: float | None = None,
        *,
        targets: Sequence[str] = (),
        slowest_test: float = 0,
    ) -> BuildResult:
        """As `TestService.build`. A test counts as hanging only once it takes thrice the slowest known one."""
        self.wait()
        hang_seconds = max(self.options.test_timeout, 3 * slowest_test)
        subjects = self._files_of([*targets, *(tests or ())]) if targets else ()
        scope = BuildScope(tests, subjects, tuple(changes) if subjects and tests is None else ())
        scope = scope._replace(compiled=self._upstream_classes(changes))
        self.servers.require_allowed()
        job, watched = self._builder.build_patched(
            changes, scope, timeout, hang_seconds, self._class_path(), self.sources
        )
        self.servers.require_allowed()  # Tests that had not run before may have been refused.
        return self._builder.result(job, watched, self.sources)

    def confined(self, command: Command) -> list[str]:
        """`command` as it must be started under the setting `confine`, if it runs the project's code."""
        return [*self._builder.confinement([self._slot.compiled, self.scratch]), *map(str, command)]

    def surroundings(self, module: Module, *, patched: bool) -> Surroundings:
        """For a JVM that will run the module's tests. Ask within `running_tests`."""
        assert self._tree
        patched = patched or self._overlay.is_untried
        if self.options.confine or not self.protection:
            return Surroundings(self.confined([]), [], patched)
        own = [self._tree.temporary, self._slot.compiled, self.scratch]
        if not patched:
            return Surroundings([], self.protection.learning(own), patched)
        jvm_args = self.protection.refusing(own, module.tests.class_path)
        return Surroundings(self.protection.sandbox(own), jvm_args, patched)

    def running_tests(self) -> AbstractContextManager[None]:
        """Surrounds each run of tests in `root`, and undoes what that run does to the files."""
        assert self._tree
        self.wait()
        return self._tree.in_use()

    def repeating_tests(self) -> AbstractContextManager[None]:
        """Surrounds repeats of unpatched tests. Each sees what the last wrote outside, as it would for the user."""
        assert self._tree
        return self._tree.keeping_shadow()

    def close(self) -> None:
        self._builder.close()
        self._background.shutdown()
        self.servers.close()
        if self._tree:
            self._tree.close()
        self._slot.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rebuild(self, focus: Focus, with_tests: bool, *, lenient: bool = False, reuse: bool = False) -> None:
        with contextlib.suppress(PracRepairError):  # Of a build that no longer matters.
            self.wait()
        self._stored = self._sources = None
        self.forget_results()
        remove_unused_copies()
        self._snapshot = self._slot.fill(self.origin, self.options.ignore, self._snapshot, self._overlay)
        offer_wrappers(self.root)
        for path in builds_outside(self.origin):
            log.warning(
                "The included build %s lies outside the project, so a fault in it cannot be repaired here", path
            )
        job = self._builder.first_job(with_tests, BuildScope(focus.classes or None, focus.files), lenient=lenient)
        theirs = self.users_build() if reuse else None
        if reused := theirs.copy_classes(self.root) if theirs else []:
            log.info("Taking the classes of your last build")
        building = self._background.submit(self._build_first, replace(job, compiled=reused))
        while not futures.wait([building], 0.02).done:
            if with_tests and job.described.exists():
                break
        else:
            building.result()
        layout = self._tool.layout(job).model_copy(update={"unbuilt": job.left_out("unbuilt")})
        if theirs and reused and not theirs.suits(layout, reused):
            futures.wait([building])
            raise _ClassesUnfit
        if not any(module.source_roots for module in layout.modules):
            raise UsageError(f"The build in {self.origin} compiles no Java sources. Name the folder of a Java project.")
        self.layout = with_service_files(layout, self._slot.folder / "services")
        if lenient:
            return
        self._take_up_tree()

        def finish() -> None:
            report = building.result()
            if with_tests:
                self._tested = job.only, self._selected(job.only, report)
            self._mark_whole()

        self._building = self._background.submit(finish)

    def _build_first(self, job: Job) -> TestReport:
        try:
            return self._builder.build_unpatched(job)
        except PracRepairError as error:
            if job.compiled and not job.described.exists():  # As when a plugin cannot rewrite a class twice.
                raise _ClassesUnfit from None
            raise with_hint(error, self.origin) from None

    def _take_up_tree(self) -> None:
        offer_wrappers(self.root)
        self.scratch.mkdir(exist_ok=True)
        if self.protection:
            self.protection.forget_refusals()
        if self._tree:
            self._tree.close()
        self._tree = CompiledTree(self._slot.compiled, self._slot.model, self._slot.temporary("tests"))
        if self._stored:
            self._tree.restore()  # The last command may have been killed while a candidate ran.

    def _mark_whole(self) -> None:
        assert self._snapshot
        self._snapshot.save(self._slot.snapshot)
        self._stored = StoredLayout.save(self._slot, self.layout)

    def _upstream_classes(self, changes: Changes) -> list[Path]:
        """The class folders of the modules that every changed one is compiled against."""
        changed = [self.layout.module_of(path) for path in changes]
        folders: list[Path] = []
        for module in self.layout.modules if changed and self.layout.tool != "javac" else ():
            if all(other and other is not module and module.classes in other.compile_class_path for other in changed):
                # Under Gradle a project's tests may depend on a project that depends on it.
                folders += (module.classes, *(module.test_classes if self.layout.tool == "Maven" else ()))
        return [folder for folder in folders if folder.is_relative_to(self._slot.compiled)]

    def _class_path(self) -> list[Path]:
        return [entry for module in self.layout.modules for entry in module.tests.class_path]

    def _selected(self, classes: Sequence[str], report: TestReport) -> TestReport:
        """Asked for classes by name, a build also runs those that it otherwise leaves out. They do not count."""
        modules = self.layout.modules
        if not classes or any(module.tests.suite_files for module in modules):
            return report
        selected = {TestId.parse(name).outer_class for module in modules for name in module.tests.classes}
        unselected = {qualified_name(file) for file in self.sources if file.role == "test"} - selected
        return TestReport(results=tuple(r for r in report.results if TestId.parse(r.id).outer_class not in unselected))

    def _files_of(self, tests: Sequence[str]) -> tuple[str, ...]:
        """The sources of these tests, if we know them all."""
        classes = {TestId.parse(test).outer_class for test in tests}
        names = {file.path: qualified_name(file) for file in self.sources if file.role == "test"}
        for name in classes - set(names.values()):  # It may lie in a module that we have not built.
            ending = f"/{name.replace('.', '/')}.java"
            names |= {path: name for path in self.digests() if path.endswith(ending)}
        if not classes <= set(names.values()):
            return ()
        return tuple(path for path, name in names.items() if name in classes)
