"""What the MCP server does for a call: the workspace of the project at hand, and the tools that are its own."""

import argparse
import threading
from pathlib import Path
from typing import Any

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.mcp_answers import ToolResult
from pracrepair.cli.results import METHODS_SHOWN, diagnosis_of, ranking, ranking_text
from pracrepair.diagnosis.history.branch import merge_base
from pracrepair.errors import PracRepairError, storage_faults
from pracrepair.llm.messages import JsonObject
from pracrepair.project.copy.build_top import build_top
from pracrepair.project.focus import Focus
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.report import screen
from pracrepair.report.cause_text import causes_text
from pracrepair.report.diagnosis import diagnose_all
from pracrepair.report.reviews import check_screen, review_screen
from pracrepair.settings import Settings, existing_folder, load_settings, settings_folder
from pracrepair.source.patch_files import parse_patch
from pracrepair.source.patching import is_all_java
from pracrepair.source.scrubber import Scrubber
from pracrepair.system.stopping import Stop
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.tools.definition import Tool
from pracrepair.tools.toolbox import ALL_TOOLS, NEED_NO_FAILURE, find_tool, run_tool
from pracrepair.values.records import Changes
from pracrepair.workspace.branch_review import review_branch
from pracrepair.workspace.investigation import Investigation, starting_focus
from pracrepair.workspace.patch_checks import PatchChecker, changes_by
from pracrepair.workspace.workspace import Workspace


class McpSession:
    """The state of an MCP server: one warm workspace, which each call brings up to date."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._project: str = args.project
        self._tests: tuple[str, ...] = tuple(args.test)
        self._workspace: Workspace | None = None
        self._investigation: Investigation | None = None
        self._checker: PatchChecker | None = None
        self._named: set[str] = set(args.test)
        """Every test that a call has named. A suite that was added for one stays, so that the workspace does too."""
        self._last_settled: tuple[object, Settings] | None = None
        self._stop = Stop()
        """The signal that ends the workspace's processes."""
        self._calling: Stop | None = None
        self._cancelling = threading.Lock()
        self.patched: Changes | None = None
        self.structured: JsonObject | None = None
        """The answer of the tool that is being called, as data. It must say all that the text says."""

    @property
    def is_building(self) -> bool:
        """Whether the call under way has yet to finish a build that later calls will use."""
        workspace = self._workspace
        return not workspace or not workspace.project.is_whole

    def is_up_to_date(self) -> bool:
        """Whether the user's files are those that the last call worked on."""
        return self._workspace is not None and self._workspace.project.has_users_files()

    def answer(self, name: str, arguments: JsonObject, stop: Stop) -> ToolResult:
        """Calls one tool at a time, and masks the secrets in its result. `stop` is this call's own, for `cancel`."""
        with storage_faults():
            self._calling, self.structured = stop, None
            try:
                stop.check_cancelled()
                text = self._call(name, dict(arguments))
                return self._scrubbed(text, self.structured)
            except PracRepairError as error:
                error.args = (self._scrubbed(str(error), None).text,)
                raise
            finally:
                with self._cancelling:
                    self._calling = None
                if self._stop.cancelled.is_set():
                    self.close()

    def _scrubbed(self, text: str, structured: JsonObject | None) -> ToolResult:
        scrubber = self._workspace.scrubber() if self._workspace else Scrubber()

        def clean(value: Any) -> Any:
            if isinstance(value, dict):
                return {scrubber.scrub(str(key)): clean(inner) for key, inner in value.items()}
            if isinstance(value, list | tuple):
                return list(map(clean, value))
            return scrubber.scrub(value) if isinstance(value, str) else value

        return ToolResult(clean(text), clean(structured))

    def cancel(self, stop: Stop) -> None:
        """End a call. If it is under way, all processes go with it. The workspace's files stay."""
        with self._cancelling:
            stop.cancel()
            if self._calling is stop:
                self._stop.cancel()

    def _call(self, name: str, arguments: JsonObject) -> str:
        self._project = str(existing_folder(str(arguments.pop("project", None) or self._project)))
        tool = find_tool(name, (*OWN_TOOLS, *ALL_TOOLS))
        tool.check(arguments)
        if test := arguments.get("test"):
            self._named.add(test)
        if tool in OWN_TOOLS:
            return tool(self, **arguments)
        needs_failures = tool not in NEED_NO_FAILURE and not arguments.get("test")
        return run_tool(self.investigation(with_tests=needs_failures), tool, arguments, self.patched)

    def workspace(self) -> Workspace:
        """Opens the workspace, or returns the open one, which may be behind the user's files."""
        folder = existing_folder(self._project)
        top = build_top(folder)
        settings = load_settings(settings_folder(folder, top), given_settings(self._args))
        settings = self._settled(top, settings)
        if self._workspace and not self._workspace.suits(top, settings):
            if self._workspace.project.origin != top:
                self._tests = ()
            self.close()
        self._workspace = self._workspace or Workspace(top, settings, stop=self._stop)
        self._workspace.settings = settings
        return self._workspace

    def _settled(self, top: Path, settings: Settings) -> Settings:
        """Adds the integration tests that are wanted. Looking for their reports takes too long for every call."""
        asked = top, settings, sorted(self._named)
        if not self._last_settled or self._last_settled[0] != asked:
            self._last_settled = asked, with_integration_tests_settled(*asked)
        return self._last_settled[1]

    def investigation(self, test: str | None = None, *, with_tests: bool = True, whole: bool = False) -> Investigation:
        """Returns the investigation, brought up to date.

        `test` chooses the target from now on. `whole` is for a caller who will need every test's result.
        """
        workspace = self.workspace()
        tests = (test,) if test else self._tests
        origin, folder = workspace.project.origin, existing_folder(self._project)
        focus = Focus()
        if not whole and (with_tests or tests):
            focus = starting_focus(origin, workspace.settings, tests, folder)
        workspace.refresh(focus, with_tests=with_tests)
        if not self._investigation or not self._investigation.is_current:
            self._investigation = self._checker = self.patched = None
        if not self._investigation or tests != self._tests or not self._investigation.has_targets:
            self._investigation, self._checker = Investigation(workspace, tests, focus=focus), None
        self._tests = tests
        return self._investigation

    def checker(self, investigation: Investigation) -> PatchChecker:
        self._checker = self._checker or PatchChecker(investigation)
        return self._checker

    def close(self) -> None:
        workspace = self._workspace
        self._workspace = self._investigation = self._checker = self.patched = None
        if workspace:
            workspace.close()
        with self._cancelling:
            self._stop = Stop()
            if self._calling and self._calling.cancelled.is_set():
                self._stop.cancel()


@Tool
def run_tests(session: McpSession, test: str | None = None, all: bool = False, under: str | None = None) -> str:
    """Compile the edits and run the tests that they can affect, in a warm JVM: use it in place of Maven or Gradle.

    `test` runs only that class or Class#method, and `all` runs every test, whatever has changed. Tells what fails,
    what newly passes and what was not run. `under` runs `test` under the conditions that `why` gave for a flaky test.
    """
    run = session.workspace().run_tests([test] if test else [], again=all, under=under)
    session.structured = run.model_dump(mode="json")
    return str(run)


@Tool
def locate(session: McpSession, test: str | None = None) -> str:
    """Run the tests and rank the methods that may hold the fault. `test` chooses the target, for later calls too."""
    investigation = session.investigation(test)
    suspects, targets = investigation.rank_suspects(), investigation.choose_targets()
    failures = [failure for failure in investigation.service.results.known().failures if failure.id in targets]
    session.structured = {
        "targets": targets,
        "failure": Diagnostics(investigation.project.sources).describe(failures),
        "methods": ranking(suspects[:METHODS_SHOWN]),
        "methods_ranked_lower": len(suspects[METHODS_SHOWN:]),
        "other_failures": investigation.find_causes()[1:],
    }
    return ranking_text(investigation)


@Tool
def why(session: McpSession, test: str | None = None) -> str:
    """Explain each failure: the commit or edit that broke it, the suspects, the failing path and its values."""
    investigation = session.investigation(test, whole=not test)
    causes = diagnose_all(investigation)
    if investigation.has_targets:
        investigation.aim_at(causes[0].tests)
    session.structured = diagnosis_of(causes)
    return causes_text(causes, with_status=False)


@Tool
def check(session: McpSession, patch: str, test: str | None = None) -> str:
    """Judge a unified diff without applying it: the verdict, how it changes the failing run, and other inputs that
    it changes.

    The diff may change tests too; one that deletes, disables or weakens any is `weakened`. Afterwards the trace
    tools show its run with version=patched.
    """
    parsed = parse_patch(patch, "The patch")
    investigation = session.investigation(test, whole=True)
    result = session.checker(investigation).check("The patch", parsed)
    if result.verdict != "compilation" and is_all_java(changes := changes_by(investigation.workspace, parsed)):
        session.patched = changes
    session.structured = result.model_dump(mode="json")
    return screen.as_text(check_screen(result, verbose=True))


@Tool
def review(session: McpSession, base: str | None = None) -> str:
    """Compare the working tree with its merge base with `base`, by default the main branch. It needs no failing test.

    Tells the smallest inputs whose results changed, tests that newly fail or were weakened, and changed code that no
    test reaches.
    """
    workspace = session.workspace()
    found = review_branch(workspace, merge_base(workspace.project.origin, base))
    session.structured = found.model_dump(mode="json")
    return screen.as_text(review_screen(found, verbose=True))


OWN_TOOLS: tuple[Tool[Any], ...] = (run_tests, locate, why, check, review)
