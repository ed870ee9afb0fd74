"""What a run holds open while it runs: processes, connections and its lock. None of it is checkpointed."""

import atexit
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pracrepair.llm.credentials import api_key
from pracrepair.llm.exchanges import ExchangeLog, Replay
from pracrepair.llm.messages import Prompt, Responder
from pracrepair.llm.model import Model
from pracrepair.llm.own_model import OwnModel
from pracrepair.nodes.background import Background, Task
from pracrepair.nodes.base import as_patch, laid_on, overlay_of
from pracrepair.nodes.project_changes import patterns_of_new_files
from pracrepair.nodes.waiting_model import WaitedEndpoint
from pracrepair.project.copy.repository import repository_prefix
from pracrepair.project.focus import Focus
from pracrepair.project.language_level import language_level
from pracrepair.prompts.briefing import Briefing
from pracrepair.prompts.rendering import render
from pracrepair.report.exhibits import exhibits
from pracrepair.runs import Run
from pracrepair.source.diffs import readable_diff, unified_diff
from pracrepair.source.patching import changes_of, is_all_java
from pracrepair.source.scrubber import Scrubber
from pracrepair.source.sources import Sources
from pracrepair.state import BaseFile, RepairInput, State, ToolUse, Trial
from pracrepair.system.stopping import Stop
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.tools.toolbox import Toolbox
from pracrepair.values.records import Changes, Edit, on_top
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.verdict.validation.validator import Validator
from pracrepair.verdict.witnesses.probing import Prober
from pracrepair.workspace.investigation import QUICK_COVERAGE_SECONDS, Investigation, starting_focus
from pracrepair.workspace.keeping import KeptWorkspace
from pracrepair.workspace.workspace import Workspace


class Session:
    """A run's open parts. Its maker closes it, as a graph's `Sessions` does. The state is enough to make another."""

    def __init__(self, state: State, chat: "OwnModel | None", stop: Stop, kept: KeptWorkspace) -> None:
        """Locks the run.

        `kept` may have a warm workspace for this run, and gets the run's when that ends as it should.
        """
        self._kept = kept
        self._workspace: Workspace | None = None
        self._investigation: Investigation | None = None
        self.background = Background()
        self.run = Run(state.run)
        self.stop = stop
        self._chat = chat
        self._state = state
        self._for_all: tuple[Coverage, Validator] | None = None
        self._open = ExitStack()
        self._open.enter_context(self.run.locked())
        self._open.callback(self._close_workspace)
        self.exchanges = ExchangeLog(self.run.folder)
        self.begin_node(state)
        atexit.register(self.close)

    def begin_node(self, state: State) -> None:
        if self._investigation and _copy_wanted_by(state) != _copy_wanted_by(self._state):
            self._investigation = None
        self._state, self._began = state, time.monotonic()

    @property
    def seconds(self) -> float:
        """The run's time so far. Time between a stop and a resume does not count."""
        return self._state.seconds + time.monotonic() - self._began

    @property
    def deadline(self) -> float | None:
        """The moment at which the run's time is up, on the clock of `time.monotonic`."""
        max_time = self._state.settings.max_time
        return time.monotonic() + max_time - self.seconds if max_time else None

    @property
    def has_time(self) -> bool:
        return self.deadline is None or time.monotonic() < self.deadline

    def investigate(self) -> Investigation:
        """Returns the investigation of the targets. The first call opens the workspace, which may take a build."""
        self._investigation = self._investigation or self._new_investigation()
        return self._investigation

    def open_workspace(self) -> Workspace:
        return self.investigate().workspace

    def _new_investigation(self) -> Investigation:
        state, settings = self._state, self._state.settings
        if state.fingerprint or state.base or state.searched:
            settings = settings.model_copy(update={"ignore": (*settings.ignore, *patterns_of_new_files(state))})
        origin = Path(state.project)
        request = state.request or RepairInput(project=state.project)
        tests = state.starting_tests or [*state.targets, *state.mended]
        awaits_test = bool(request.report and not tests)
        focus = Focus()
        if not (state.groundwork or state.compile_errors or awaits_test):
            focus = starting_focus(origin, settings, tests, Path(request.project))
        if request.at:  # A place that the user gives may lie in any module.
            focus = focus.model_copy(update={"files": ()})
        # A run whose time was up in `prepare` has no fingerprint either, but keeps the build that it waited for.
        fresh = not state.fingerprint and (not state.seconds or bool(state.base))
        if not self._workspace:
            self._workspace = self._kept.take(origin, settings, self.stop)
        self._workspace.project.lay_over(overlay_of(state.base, self.run))
        if state.compile_errors:
            self._workspace.describe()
        else:
            self._workspace.refresh(focus, with_tests=not awaits_test, fresh=fresh)
        investigation = Investigation(
            self._workspace, request.tests, focus=focus, by_the_build=fresh, failed_run=state.failed_run
        )
        investigation.reproductions.take_up(state.searched)
        if state.targets and (state.episodes or state.confirms_each):
            investigation.turn_to(state.targets)
        if state.targets:
            investigation.aim_at(state.targets)
        if not state.trials:
            investigation.coverage_seconds = QUICK_COVERAGE_SECONDS
        return investigation

    @cached_property
    def _responder(self) -> Responder:
        if replay := self._state.settings.replay:
            return Replay(Path(replay), self.exchanges)
        return WaitedEndpoint(self._state.settings, self._chat, self.stop, self._use_the_wait)

    def _use_the_wait(self) -> None:
        """Start what would slow the way to the first request, and what no verdict waits for."""
        if not self._investigation or not self._state.targets:
            return
        self.open_workspace().warm_up_meanwhile()
        if self._state.variant.additions:
            self.background.start(Task.CALIBRATION, self.prepare_validator().check)

    @property
    def model(self) -> Model:
        settings = self._state.settings
        return Model(self._responder, self.exchanges, settings, self.deadline, self.stop.cancelled, self._scrub)

    def _scrub(self, texts: Sequence[str]) -> list[str]:
        """Masks secrets in a request's texts. Those in the project's files are known once the workspace is open."""
        return (self._workspace.scrubber() if self._workspace else Scrubber()).scrub_all(texts)

    def require_model(self) -> None:
        """Fail now, and not after the build, if the key or the recording is missing."""
        settings = self._state.settings
        if settings.uses_model and not settings.replay and not self._chat:
            api_key(settings)
        if settings.uses_model:
            _ = self._responder

    def briefing(self) -> Briefing:
        return Briefing(self._state, self.open_workspace().project.sources)

    def prompt(self, template: str, state: State, **facts: object) -> Prompt:
        layout = self.open_workspace().project.layout
        module = (state.suspects and layout.module_of(state.suspects[0].path)) or layout.modules[0]
        return render(template, state, self.briefing(), java=language_level(module), **facts)

    def prepare_validator(self) -> Validator:
        """Returns the validator of the targets and of the tests that earlier patches of this run have mended."""
        state = self._state
        if not state.mended:
            return self.investigate().prepare_validator()
        tests, coverage = (*state.targets, *state.mended), self.investigate().measure_coverage()
        if not self._for_all or self._for_all[1].targets != tests or self._for_all[0] is not coverage:
            self._for_all = coverage, self.investigate().validator_for(tests)
        return self._for_all[1]

    def prepare_prober(self) -> Prober | None:
        """Returns what generates inputs near the targets, or None if the settings want no generated inputs."""
        state = self._state
        is_wanted = state.variant.additions and state.settings.trust and state.settings.witness_time
        return self.investigate().prober_for(state.targets) if is_wanted else None

    def changes(self, trial: Trial) -> Changes:
        """Returns the files that a trial changes, on top of the patches for earlier causes."""
        return self.changes_of(on_top(self._state.accepted, trial.edits))

    def changes_of(self, edits: Sequence[Edit]) -> Changes:
        return changes_of(self._sources_of(edits), edits, of_tests_too=self._state.settings.update_tests)

    def diff_of(self, edits: Sequence[Edit]) -> str:
        return readable_diff(self._sources_of(edits), self.changes_of(edits))

    def base_with(self, edits: Sequence[Edit]) -> list[BaseFile]:
        """Returns every file that differs from the user's, once these edits are made too."""
        if not edits:
            return self._state.base
        return laid_on(self._state.base, self.run, self._sources_of(edits), self.changes_of(edits))

    def _sources_of(self, edits: Sequence[Edit]) -> Sources:
        return self.open_workspace().files.sources_with(edit.path for edit in edits)

    @property
    def diff_prefix(self) -> str:
        return repository_prefix(Path(self._state.project))

    def store_patch(self, trial: Trial) -> None:
        """Keep a patch where `apply` finds it, whatever becomes of the run, unless the build is yet to confirm it."""
        if trial.confirmed and not self._state.withholds_guesses:
            self.store_edits(on_top(self._state.accepted, trial.edits))

    def store_edits(self, edits: Sequence[Edit]) -> None:
        """Stores edits as the run's patch.

        `apply` writes updated tests too, but the diff has only the production code.
        """
        files = self.base_with(edits)
        originals, changes = as_patch(files, self.run, "production", "updated test")
        diff = unified_diff(*as_patch(files, self.run, "production"), self.diff_prefix)
        self.run.save_patch({file.path: file.data for file in originals}, changes, diff)

    def keep_exhibits(self, trial: Trial, test: str) -> str:
        changes = self.changes_of(trial.edits)
        if not is_all_java(changes):
            return ""
        return self.run.keep(exhibits(self.open_workspace().tracer, test, changes).model_dump_json().encode())

    def toolbox(self, uses: list[ToolUse]) -> Toolbox:
        """The variant's tools, which add each call to `uses`."""

        def note(call: str, output: str) -> None:
            uses.append(ToolUse(call=call, output=self.run.keep(output.encode())))

        if not self._state.targets:
            return Toolbox(self.investigate(), None, note, reads_only=True)
        last = self._state.trials[-1] if self._state.round else None
        ran = last and last.verdict and last.verdict.outcome != "compilation"
        patched = self.changes(last) if last and ran else self.changes_of(self._state.accepted)
        traceable = patched if patched and is_all_java(patched) else None
        further = self.further_tests() if last and last.objection else None
        return Toolbox(self.investigate(), traceable, note, shown=self.briefing().shown_whole, further=further)

    def further_tests(self) -> FurtherTestClass | None:
        """Returns the further tests of the current cause, which may have no source yet.

        None where no such class can be written.
        """
        state = self._state
        taken = "".join(episode.tests_diff for episode in state.episodes)
        tests = FurtherTestClass.beside(self.open_workspace().project.sources, state.targets[0], taken=taken)
        return replace(tests, source=state.further_tests) if tests and not tests.neighbour.hidden else None

    def finish(self) -> None:
        """Close after a run that has come to its end. One that a limit cut short may have left work in a thread."""
        is_idle = not self._state.resume_point and not self.stop.cancelled.is_set()
        is_the_users = not self._state.base and not self._state.compile_errors
        if self._workspace and self._investigation and is_idle and is_the_users:
            self.background.wait()
            self._kept.keep(self._workspace)
            self._workspace = None
        self.close()

    def close(self) -> None:
        self.stop.cancel()  # For work that was left to another thread.
        atexit.unregister(self.close)
        self._open.close()

    def _close_workspace(self) -> None:
        self.background.wait()
        if self._workspace:
            self._workspace.close()


def _copy_wanted_by(state: State) -> tuple[object, ...]:
    """What decides the content of the working copy. An investigation holds only for one."""
    return state.base, bool(state.compile_errors), len(state.groundwork)
