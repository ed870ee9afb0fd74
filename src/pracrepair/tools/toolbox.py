"""The tools on offer in one situation, bound to an investigation."""

import difflib
import logging
from collections.abc import Callable, Collection
from typing import Any

from pracrepair.errors import BadReference, EditRejected
from pracrepair.llm.messages import JsonObject
from pracrepair.source.syntax import Declaration
from pracrepair.tools import offers
from pracrepair.tools.code_as_run import code_as_run
from pracrepair.tools.debugger_tools import DEBUGGER_TOOLS
from pracrepair.tools.definition import Tool
from pracrepair.tools.file_tools import FILE_TOOLS
from pracrepair.tools.runs import Runs
from pracrepair.tools.source_tools import get_code_of_method
from pracrepair.tools.static_tools import GRAPH_TOOLS, STATIC_TOOLS
from pracrepair.tools.trace_tools import TRACE_TOOLS
from pracrepair.values.records import Changes
from pracrepair.values.variants import VARIANTS
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.workspace.investigation import Investigation

log = logging.getLogger(__name__)

ALL_TOOLS: tuple[Tool[Any], ...] = (*STATIC_TOOLS, *TRACE_TOOLS, *DEBUGGER_TOOLS, *FILE_TOOLS)
NEED_NO_FAILURE: tuple[Tool[Any], ...] = (*STATIC_TOOLS, *FILE_TOOLS)


def find_tool(name: str, among: tuple[Tool[Any], ...] = ALL_TOOLS) -> Tool[Any]:
    tools = {tool.name: tool for tool in among}
    if name in tools:
        return tools[name]
    close = difflib.get_close_matches(name, tools, n=1, cutoff=0.8)
    advice = f"Did you mean {close[0]}?" if close else f"The tools are {', '.join(tools)}."
    raise BadReference(f"There is no tool {name}. {advice}")


def run_tool(
    investigation: Investigation,
    tool: Tool[Any],
    arguments: JsonObject,
    patched: Changes | None = None,
    further: FurtherTestClass | None = None,
) -> str:
    tool.check(arguments)
    if tool in STATIC_TOOLS:
        return tool(investigation.workspace.code_graph, **arguments)
    if tool in FILE_TOOLS:
        return tool(investigation.workspace, **arguments)
    # A call that names its test needs no failing one, and no coverage to choose among those that fail.
    targets = investigation.choose_targets() if investigation.has_targets or not arguments.get("test") else ()
    return tool(
        Runs(
            investigation.workspace.tracer, targets, patched, lambda: investigation.measure_coverage(), further=further
        ),
        **arguments,
    )


class Toolbox:
    """The tools that the run's variant allows, as a model uses them: a bad argument comes back as advice."""

    def __init__(
        self,
        investigation: Investigation,
        patched: Changes | None,
        on_result: Callable[[str, str], None],
        *,
        shown: Collection[Declaration] = (),
        reads_only: bool = False,
        further: FurtherTestClass | None = None,
    ) -> None:
        """`shown` are the methods that the prompt has in full. `reads_only` is for when no test can be traced."""
        self._bench, self._patched, self._on_result = investigation, patched, on_result
        variant = VARIANTS[investigation.workspace.settings.variant]
        self._is_frugal = variant.additions
        self._shown = set(shown)
        self._further = further
        tools: tuple[Tool[Any], ...] = (
            *(STATIC_TOOLS if variant.static_tools else ()),
            *(TRACE_TOOLS if variant.trace_tools else ()),
            *(DEBUGGER_TOOLS if variant.additions and investigation.workspace.settings.debugger else ()),
            *(FILE_TOOLS if variant.additions else ()),
        )
        self.tools = tuple(t for t in tools if not reads_only or (t in NEED_NO_FAILURE and t not in GRAPH_TOOLS))

    @property
    def specifications(self) -> list[JsonObject]:
        return offers.frugal(self.tools) if self._is_frugal else [offers.in_full(tool) for tool in self.tools]

    def call(self, name: str, arguments: JsonObject) -> str:
        try:
            name, arguments = offers.unwrapped(name, arguments)
        except BadReference as error:
            return f"Error: {error}"
        written = " ".join([name, *(f"{key}={value}" for key, value in arguments.items() if value is not None)])
        log.debug("  %s", written)
        try:
            tool = find_tool(name, self.tools)
            output = self._code_as_run(tool, arguments)
            output = output or run_tool(self._bench, tool, arguments, self._patched, self._further)
        except (BadReference, EditRejected) as error:
            output = f"Error: {error}"
        output = output.encode("utf-8", "backslashreplace").decode()
        self._on_result(written, output)
        return output

    def _code_as_run(self, tool: Tool[Any], arguments: JsonObject) -> str:
        """Answers for `get_code_of_method` where the variant may join the code and the run, and else is empty."""
        if not self._is_frugal or tool is not get_code_of_method:
            return ""
        given = dict(tool.check(arguments))
        if given["line"] is not None:
            return ""
        ran: dict[str, set[int]] = {}
        for test in self._bench.choose_targets() if self._bench.has_targets else ():
            for path, lines in self._bench.measure_coverage().lines_of(test).items():
                ran.setdefault(path, set()).update(lines)
        return code_as_run(self._bench.project.sources.visible, given["method"], ran, self._shown, given["page"])
