"""What a run holds open while it runs: processes, connections and its lock. None of it is checkpointed."""

import atexit
import logging
import threading
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.llm.credentials import api_key
from pracrepair.llm.exchanges import ExchangeLog, Replay
from pracrepair.llm.messages import Responder
from pracrepair.llm.model import Model, Prompt
from pracrepair.llm.own_model import OwnModel
from pracrepair.project.diffs import repository_prefix, unified_diff
from pracrepair.project.language_level import language_level
from pracrepair.project.patching import changes_of
from pracrepair.project.project import fingerprint
from pracrepair.prompts.briefing import Briefing
from pracrepair.prompts.rendering import render
from pracrepair.records import Changes
from pracrepair.report.exhibits import exhibits
from pracrepair.runs import Run
from pracrepair.state import State, ToolUse, Trial
from pracrepair.tools.toolbox import Toolbox
from pracrepair.tools.workbench import Workbench

log = logging.getLogger(__name__)

_sessions: dict[str, "Session"] = {}
_guard = threading.Lock()


class Session:
    """After a crash, a new one is built from the state alone."""

    def __init__(self, state: State, chat: "OwnModel | None") -> None:
        self.run = Run(state.run)
        self._chat = chat
        self._open = ExitStack()
        self._open.enter_context(self.run.locked())
        self.exchanges = ExchangeLog(self.run.folder)
        self._state = state
        self._began = time.monotonic()

    @classmethod
    def of(cls, state: State, chat: "OwnModel | None") -> "Session":
        """The run's session in this process, for a node that is about to start."""
        stale = _sessions.get(state.run)
        if stale and stale._state.settings != state.settings:
            stale.close()
        with _guard:
            if state.run not in _sessions:
                _sessions[state.run] = cls(state, chat)
            session = _sessions[state.run]
        session._state, session._began = state, time.monotonic()
        return session

    @property
    def seconds(self) -> float:
        """The run's time so far. Time between a stop and a resume does not count."""
        return self._state.seconds + time.monotonic() - self._began

    @cached_property
    def bench(self) -> Workbench:
        state, origin = self._state, Path(self._state.project)
        if state.fingerprint and (
            not origin.is_dir() or fingerprint(origin, state.settings.ignore) != state.fingerprint
        ):
            raise UsageError(
                f"{origin} has changed since run {state.run} began. Undo the change and resume, or start anew with "
                f"`pracrepair fix`; `pracrepair show {state.run}` has what was found so far."
            )
        tests = state.request.tests if state.request else []
        bench = self._open.enter_context(Workbench(origin, state.settings, tests, fresh=not state.fingerprint))
        if state.targets:
            bench.targets = state.targets
        if state.settings.uses_model and state.variant.static_tools:
            bench.code_graph.start()
        return bench

    @cached_property
    def _responder(self) -> Responder:
        if replay := self._state.settings.replay:
            return Replay(Path(replay), self.exchanges)
        from pracrepair.llm.endpoint import Endpoint

        return Endpoint(self._state.settings, self._chat)

    @property
    def model(self) -> Model:
        settings = self._state.settings
        deadline = time.monotonic() + settings.max_time - self.seconds if settings.max_time else None
        return Model(self._responder, self.exchanges, settings, deadline)

    def require_model(self) -> None:
        """Fail now, and not after the build, if the key or the recording is missing."""
        settings = self._state.settings
        if settings.replay:
            _ = self._responder
        elif settings.uses_model and not self._chat:
            api_key(settings)

    @property
    def briefing(self) -> Briefing:
        return Briefing(self._state, self.bench.project.sources)

    def prompt(self, template: str, state: State, **facts: object) -> Prompt:
        layout = self.bench.project.layout
        module = (state.suspects and layout.module_of(state.suspects[0].path)) or layout.modules[0]
        return render(template, state, self.briefing, java=language_level(module), **facts)

    def changes(self, trial: Trial) -> Changes:
        return changes_of(self.bench.project.sources, trial.edits)

    @property
    def diff_prefix(self) -> str:
        return repository_prefix(Path(self._state.project))

    def store_patch(self, trial: Trial) -> None:
        """Keep a plausible patch where `apply` finds it, whatever becomes of the run."""
        sources, changes = self.bench.project.sources, self.changes(trial)
        originals = {path: sources[path].data for path in changes}
        self.run.save_patch(originals, changes, unified_diff(sources, changes, self.diff_prefix))

    def keep_exhibits(self, trial: Trial, test: str) -> str:
        return self.run.keep(exhibits(self.bench.tracer, test, self.changes(trial)).model_dump_json().encode())

    def toolbox(self, uses: list[ToolUse]) -> Toolbox:
        """The variant's tools, which add each call to `uses`."""

        def note(call: str, output: str) -> None:
            uses.append(ToolUse(call=call, output=self.run.keep(output.encode())))

        last = self._state.trials[-1] if self._state.round else None
        ran = last and last.verdict and last.verdict.outcome != "compilation"
        return Toolbox(self.bench, self.changes(last) if last and ran else None, note)

    def close(self) -> None:
        with _guard:
            _sessions.pop(self.run.id, None)
        self._open.close()


@atexit.register
def _close_abandoned() -> None:
    for session in list(_sessions.values()):
        session.close()
