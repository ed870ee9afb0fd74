"""`mcp`: the test runner, the debugger and the judge for a coding agent, over stdio."""

import argparse
import itertools
import json
from typing import Any

from pracrepair.cli.mcp_session import OWN_TOOLS, McpSession, ToolResult
from pracrepair.errors import EnvironmentFault, PracRepairError
from pracrepair.llm.messages import JsonObject
from pracrepair.llm.schemas import parameters_schema
from pracrepair.source.scrubber import Scrubber
from pracrepair.system import progress
from pracrepair.system.stopping import Stop
from pracrepair.tools.definition import Tool
from pracrepair.tools.toolbox import ALL_TOOLS

_INSTRUCTIONS = (
    "A test runner and debugger for a Java project. After each edit call run_tests, which is much quicker than Maven "
    "or Gradle. If a test fails, why tells what broke it, and get_execution_path shows the failing run. check judges "
    "a diff by the project's own build. Nothing here writes to the project; edits to it are noticed."
)
_PROJECT = {"project": {"type": "string", "description": "The project's folder; default: the last one used"}}
_PROGRESS_SECONDS = 1


def serve(args: argparse.Namespace) -> int:
    try:
        import anyio
        from mcp import types
        from mcp.server import Server, ServerRequestContext
        from mcp.server.stdio import stdio_server
    except ImportError:
        raise EnvironmentFault("The MCP server is an extra. In a clone of PracRepair: pip install '.[mcp]'") from None
    session, scrubber = McpSession(args), Scrubber()

    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = (*OWN_TOOLS, *ALL_TOOLS)
        return types.ListToolsResult(
            tools=[types.Tool(name=t.name, description=t.description, input_schema=_schema(t)) for t in tools]
        )

    async def report_progress(context: ServerRequestContext[Any]) -> None:
        for seconds in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
            await anyio.sleep(_PROGRESS_SECONDS)
            await context.session.report_progress(seconds, message=scrubber.scrub(progress.current() or "Working"))

    async def answer(call: types.CallToolRequestParams) -> types.CallToolResult:
        stop = Stop()
        try:
            arguments = call.arguments or {}
            result = await anyio.to_thread.run_sync(session.answer, call.name, arguments, stop, abandon_on_cancel=True)
            failed = False
        except PracRepairError as error:
            result, failed = ToolResult(str(error), {"error": str(error)}), True
        except anyio.get_cancelled_exc_class():
            session.cancel(stop)
            raise
        content = types.TextContent(type="text", text=result.text.encode("utf-8", "backslashreplace").decode())
        structured = json.loads(json.dumps(result.structured, ensure_ascii=False).encode("utf-8", "replace"))
        return types.CallToolResult(content=[content], structured_content=structured, is_error=failed)

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(report_progress, context)
            result = await answer(call)
            tasks.cancel_scope.cancel()
        return result

    async def run() -> None:
        server = Server("pracrepair", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    try:
        anyio.run(run)
    finally:
        session.close()
    return 0


def _schema(tool: Tool[Any]) -> JsonObject:
    schema = parameters_schema(tool.arguments)
    return schema | {"properties": schema["properties"] | _PROJECT}
