"""One project, kept up to date with the user's edits, and the processes that work on it."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.project.copy.build_top import build_top
from pracrepair.project.focus import Focus, named_focus
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.project.options import BuildOptions, ExplicitModule
from pracrepair.project.project import Project
from pracrepair.project.text_files import TextFiles
from pracrepair.settings import FILE_NAME, Settings, existing_folder, load_settings, settings_folder
from pracrepair.source.masking import SECRET_NAMES
from pracrepair.source.scrubber import Scrubber
from pracrepair.system.stopping import Stop, Stopped
from pracrepair.testing.loop.edit_kinds import NeedsBuild
from pracrepair.testing.loop.ledger import Ledger
from pracrepair.testing.loop.test_runs import TestRun, TestRuns, conditions_of
from pracrepair.testing.loop.updating import follow_edits, follow_environment, note_environment
from pracrepair.testing.results import Baseline, Observer, classes_of
from pracrepair.testing.service import TestService
from pracrepair.testing.tracer import Tracer
from pracrepair.values.records import TestReport
from pracrepair.verdict.witnesses.explorer import Explorer

if TYPE_CHECKING:
    from pracrepair.cpg_loader.code_graph import CodeGraph

log = logging.getLogger(__name__)

_CONTENT = "content"


def build_options(settings: Settings) -> BuildOptions:
    try:
        modules = tuple(ExplicitModule.model_validate(table) for table in settings.module)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(
            f"Bad [[module]] in {FILE_NAME}: {fault['loc'][0]}: {fault['msg'].lower()}. "
            f"Its keys are {', '.join(ExplicitModule.model_fields)}."
        ) from None
    return BuildOptions(
        build=settings.build,
        build_args=settings.build_args,
        modules=modules,
        integration_tests=settings.integration_tests,
        confine=settings.confine and settings.protect,
        protect=settings.protect,
        allow_services=settings.allow_services,
        writable=settings.writable,
        ignore=settings.ignore,
        timeout=settings.build_timeout,
        test_timeout=settings.hang_timeout,
    )


class Workspace:
    """A project's working copy with the processes that serve it.

    It takes up the copy that the last command left. `refresh` brings that up to date; processes start on need.
    """

    def __init__(self, origin: Path, settings: Settings, *, stop: Stop | None = None) -> None:
        self.settings = settings
        self.version = 0
        """A counter that rises whenever what was known of the code and the tests may no longer hold."""
        self._environment = dict(os.environ)
        self._scrubber = Scrubber((*SECRET_NAMES, *settings.mask))
        self._scrubbed: dict[str, str] = {}
        self._graph: CodeGraph | None = None
        self._warming: threading.Thread | None = None
        with ExitStack() as opened:
            origin = Path(origin).expanduser().resolve()
            self.project = opened.enter_context(Project(origin, build_options(settings), stop, settings.hides))
            self.ledger = opened.enter_context(contextlib.closing(Ledger(self.project.lasting / "ledger.sqlite")))
            self.service = opened.enter_context(TestService(self.project))
            self.explorer = Explorer(self.project, (*SECRET_NAMES, *settings.mask))
            opened.callback(self.explorer.close)
            self._open = opened.pop_all()

    @classmethod
    def open(cls, project: str | Path, *, tests: Sequence[str] = (), **options: object) -> Self:
        """The workspace of the build that holds this folder. `options` are settings, by their names.

        Failsafe's tests run if one of them is among `tests`.
        """
        folder = existing_folder(str(project))
        top = build_top(folder)
        settings = load_settings(settings_folder(folder, top), options)
        return cls(top, with_integration_tests_settled(top, settings, tests))

    def suits(self, origin: Path, settings: Settings) -> bool:
        """Whether this workspace's copy and processes are what these settings would start."""
        own = (self.project.origin, self.project.options, self.settings.exclude, self.settings.mask, self._environment)
        return own == (origin, build_options(settings), settings.exclude, settings.mask, dict(os.environ))

    def refresh(
        self, focus: Focus | None = None, *, with_tests: bool = False, fresh: bool = False, trust_reports: bool = True
    ) -> None:
        """Follow the user's edits.

        Only the modules that `focus` needs must be built. `with_tests` has the build run its tests, or all, in the
        background, unless the ledger can tell their results. `fresh` asks the build again whatever is known.
        With `trust_reports`, up-to-date reports of the user's own build stand in for that run.
        """
        self._end_warming()
        project = self.project
        with_tests = with_tests and (fresh or self.ledger.is_empty)
        if with_tests and focus and trust_reports and (reported := self.reported_failures(focus)):
            self.refresh(focus, fresh=fresh)
            self.service.results.record(Observer.USER, Baseline(report=reported))
            return
        edits = project.edits()
        if project.is_built and self.ledger.fact(_CONTENT) != [project.fingerprint]:
            self.ledger.reset()
            self.ledger.set_fact(_CONTENT, [project.fingerprint])
        try:
            if not project.is_built:
                raise NeedsBuild("")
            if not self._has_modules_for(focus):
                focus = Focus(classes=focus.classes) if focus else None
                raise NeedsBuild("more of its modules are needed")
            follow_environment(project, self.ledger, self._environment)
            changed = bool(edits and follow_edits(self.service, self.ledger, edits))
        except NeedsBuild as reason:
            if str(reason):
                log.info("Building %s anew, as %s", project.origin.name, reason)
            self._rebuild(focus, with_tests=with_tests and (fresh or not self._remember_results()))
            return
        if edits:
            self.ledger.set_fact(_CONTENT, [project.fingerprint])
        if changed or fresh:
            self.explorer.close()
            self.version += 1
        if fresh:
            project.forget_results()
        if with_tests and (fresh or self.ledger.is_empty):
            self.service.results.build_in_background(focus)

    def reported_failures(self, focus: Focus) -> TestReport | None:
        """Returns the user's up-to-date reports, if they hold every class of `focus` and a failure in one."""
        report = self.project.users_build().report()
        is_telling = classes_of(report.results) >= set(focus.classes) and classes_of(report.failures) & {*focus.classes}
        return report if is_telling else None

    def describe(self) -> None:
        """Reads the layout of code that does not compile, in place of `refresh`.

        Only its files can be looked at then.
        """
        self._forget_the_build()
        self.project.describe()

    def require_all_modules(self) -> None:
        if self.project.layout.unbuilt:
            log.info("Building %s anew, as all of its modules are needed", self.project.origin.name)
            self._rebuild(None, with_tests=self.ledger.is_empty)

    def run_tests(self, tests: Sequence[str] = (), *, again: bool = False, under: str | None = None) -> TestRun:
        """Follow the edits, and run the named tests, or else those that edits can affect, or with `again` all.

        `under` gives conditions for the named tests, as a reproduction states them.
        """
        began, conditions = time.monotonic(), conditions_of(under, tests)
        focus = named_focus(self.project.origin, self.settings.ignore, tests) if tests else Focus()
        self.refresh(focus, with_tests=bool(focus), trust_reports=False)
        if conditions:
            return self.test_runs().run_under(tests, conditions, began=began)
        return self.test_runs().run(tests, again=again or bool(tests), began=began)

    def test_runs(self) -> TestRuns:
        return TestRuns(self.service, self.ledger)

    @property
    def code_graph(self) -> "CodeGraph":
        # Neo4j's driver takes long to import, and many commands never need it.
        from pracrepair.cpg_loader.code_graph import CodeGraph
        from pracrepair.cpg_loader.server import users_neo4j

        if not self._graph:
            self._graph = CodeGraph(self.project, users_neo4j())
        return self._graph

    def warm_up(self) -> None:
        """javac's first file takes a second, which is best spent while something else is waited for."""
        files = (file.path for file in self.project.sources if file.role == "main" and "-info." not in file.path)
        if path := next(files, None):
            self.service.compile({}, also=[path])

    def warm_up_meanwhile(self) -> None:
        def work() -> None:
            with contextlib.suppress(PracRepairError, Stopped):  # Whoever needs the compiler meets the same fault.
                self.warm_up()

        if not self._warming:
            self._warming = threading.Thread(target=work, daemon=True)
            self._warming.start()

    @property
    def files(self) -> TextFiles:
        return TextFiles(self.project, self.settings.hides, (*SECRET_NAMES, *self.settings.mask))

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.service, (*SECRET_NAMES, *self.settings.mask), self.settings.hides)

    def scrubber(self) -> Scrubber:
        """Returns the gate for all that leaves, once it has read the files that are new to it."""
        if hasattr(self.project, "layout"):  # There is none before the first build.
            files = self.files
            for path, content in self.project.digests().items():
                if self._scrubbed.get(path) != content and (file := files.get(path)):
                    self._scrubber.read(file)
                self._scrubbed[path] = content
        return self._scrubber

    def rest(self) -> None:
        """End all but the warm JVMs."""
        self.explorer.close()
        self._end_warming()
        if graph := self._graph:
            self._graph = None
            graph.close()

    def close(self) -> None:
        self.rest()
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _has_modules_for(self, focus: Focus | None) -> bool:
        layout = self.project.layout
        files = [layout.root / path for path in focus.files] if focus else []
        if not files:
            return not layout.unbuilt
        return not any(file.is_relative_to(folder / "src") for file in files for folder in layout.unbuilt)

    def _remember_results(self) -> bool:
        """Whether the ledger has any."""
        if self.project.is_built:
            self.ledger.remember(self.service.results.build().report)
        return not self.ledger.is_empty

    def _rebuild(self, focus: Focus | None, *, with_tests: bool) -> None:
        self._forget_the_build()
        self.project.rebuild(focus, with_tests=with_tests)
        self.ledger.set_fact(_CONTENT, [self.project.fingerprint])
        note_environment(self.ledger, self._environment)

    def _forget_the_build(self) -> None:
        self.version += 1
        self._remember_results()
        self.ledger.reset()
        self._end_warming()
        self.explorer.close()
        self.service.close()
        self.service.forget(())

    def _end_warming(self) -> None:
        if self._warming:
            self._warming.join()
