"""`mcp`: the debugger and the judge for a coding agent, over stdio."""

import argparse
import threading
from pathlib import Path
from typing import Any

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.results import ranking_text
from pracrepair.errors import EnvironmentFault, PracRepairError, storage_faults
from pracrepair.llm.messages import JsonObject
from pracrepair.llm.schemas import parameters_schema
from pracrepair.project.project import fingerprint
from pracrepair.records import Changes
from pracrepair.settings import existing_folder, load_settings
from pracrepair.source.patch_files import apply_patch, parse_patch
from pracrepair.stopping import Stop
from pracrepair.tools.definition import Tool
from pracrepair.tools.toolbox import ALL_TOOLS, find_tool, run_tool
from pracrepair.workspace.patch_checks import PatchChecker
from pracrepair.workspace.workbench import Workbench

_INSTRUCTIONS = (
    "A debugger for a Java project with a failing test. Start with locate, look at the failing run with "
    "get_execution_path, and try a fix with check. Nothing here writes to the project; edits to it are noticed."
)
_PROJECT = {"project": {"type": "string", "description": "The project's folder; default: the last one used"}}


class McpSession:
    """The workbench of the project that the agent is working on, opened anew when its files change."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._project: str = args.project
        self._tests: tuple[str, ...] = tuple(args.test)
        self._key: tuple[Path, str, tuple[str, ...]] | None = None
        self._bench: Workbench | None = None
        self._checker: PatchChecker | None = None
        self._turn = threading.Lock()
        self._stop = Stop()
        """The workbench's."""
        self._calling: Stop | None = None
        self._cancelling = threading.Lock()
        self.patched: Changes | None = None

    def call(self, name: str, arguments: JsonObject, stop: Stop | None = None) -> str:
        """`stop` is this call's own, for `cancel`."""
        stop = stop or Stop()
        with self._turn, storage_faults():
            self._calling = stop
            try:
                stop.check_cancelled()
                return self._call(name, dict(arguments))
            finally:
                with self._cancelling:
                    self._calling = None
                if self._stop.cancelled.is_set():
                    self.close()

    def cancel(self, stop: Stop) -> None:
        """End a call. If it is under way, its workbench goes with it, and all the processes."""
        with self._cancelling:
            stop.cancel()
            if self._calling is stop:
                self._stop.cancel()

    def _call(self, name: str, arguments: JsonObject) -> str:
        self._project = str(existing_folder(str(arguments.pop("project", None) or self._project)))
        tool = find_tool(name, (*_OWN_TOOLS, *ALL_TOOLS))
        if tool in _OWN_TOOLS:
            return tool(self, **arguments)
        return run_tool(self.bench(), tool, arguments, self.patched)

    def bench(self, test: str | None = None) -> Workbench:
        project, tests = Path(self._project), (test,) if test else self._tests
        if self._key and self._key[0] != project and not test:
            tests = ()
        settings = load_settings(project, given_settings(self._args))
        key = (project, fingerprint(project, settings.ignore), tests)
        if not self._bench or key != self._key:
            self.close()
            self._bench = Workbench(project, settings, tests, stop=self._stop)
            self._key, self._tests = key, tests
        return self._bench

    def checker(self, bench: Workbench) -> PatchChecker:
        self._checker = self._checker or PatchChecker(bench)
        return self._checker

    def close(self) -> None:
        bench = self._bench
        self._bench = self._checker = self.patched = None
        if bench:
            bench.close()
        with self._cancelling:
            self._stop = Stop()
            if self._calling and self._calling.cancelled.is_set():
                self._stop.cancel()


@Tool
def locate(desk: McpSession, test: str | None = None) -> str:
    """Run the tests and rank the methods that may hold the fault. `test` chooses the target, for later calls too."""
    return ranking_text(desk.bench(test))


@Tool
def check(desk: McpSession, patch: str, test: str | None = None) -> str:
    """Judge a unified diff without applying it: the verdict, and how it changes the failing run.

    Afterwards the trace tools show its run with version=patched.
    """
    bench, parsed = desk.bench(test), parse_patch(patch, "The patch")
    result = desk.checker(bench).check("The patch", parsed)
    if result.verdict != "compilation":
        desk.patched = apply_patch(bench.project.sources, bench.project.layout, parsed)
    return str(result)


_OWN_TOOLS: tuple[Tool[Any], ...] = (locate, check)


def serve(args: argparse.Namespace) -> int:
    try:
        import anyio
        from mcp import types
        from mcp.server import Server
        from mcp.server.stdio import stdio_server
    except ImportError:
        raise EnvironmentFault("The MCP server is an extra. In a clone of PracRepair: pip install '.[mcp]'") from None
    desk = McpSession(args)

    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = (*_OWN_TOOLS, *ALL_TOOLS)
        return types.ListToolsResult(
            tools=[types.Tool(name=t.name, description=t.description, input_schema=_schema(t)) for t in tools]
        )

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        stop = Stop()
        try:
            text = await anyio.to_thread.run_sync(
                desk.call, call.name, call.arguments or {}, stop, abandon_on_cancel=True
            )
            failed = False
        except PracRepairError as error:
            text, failed = str(error), True
        except anyio.get_cancelled_exc_class():
            desk.cancel(stop)
            raise
        content = types.TextContent(type="text", text=text.encode("utf-8", "backslashreplace").decode())
        return types.CallToolResult(content=[content], is_error=failed)

    async def run() -> None:
        server = Server("pracrepair", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        anyio.run(run)
    finally:
        desk.close()
    return 0


def _schema(tool: Tool[Any]) -> JsonObject:
    schema = parameters_schema(tool.arguments)
    return schema | {"properties": schema["properties"] | _PROJECT}
