"""`mcp`: the test runner, the debugger and the judge for a coding agent, over stdio."""

import argparse
import itertools
import json
from typing import Any

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.mcp_answers import ToolResult
from pracrepair.cli.mcp_calls import Calls
from pracrepair.cli.mcp_session import OWN_TOOLS, McpSession
from pracrepair.errors import EnvironmentFault, PracRepairError
from pracrepair.llm.messages import JsonObject
from pracrepair.llm.schemas import parameters_schema
from pracrepair.project.copy.build_top import build_top
from pracrepair.settings import existing_folder, load_settings, settings_folder
from pracrepair.source.scrubber import Scrubber
from pracrepair.system import progress
from pracrepair.tools.definition import Tool
from pracrepair.tools.toolbox import ALL_TOOLS, NEED_NO_FAILURE

_INSTRUCTIONS = (
    "A test runner and debugger for a Java project. After each edit call run_tests, which is much quicker than Maven "
    "or Gradle. If a test fails, why tells what broke it, and get_execution_path shows the failing run. check judges "
    "a diff by the project's own build. Before you finish, review shows what your edits change. Nothing here writes "
    "to the project; edits to it are noticed. The first call builds the project. If a call times out, its work goes "
    "on: make the same call again for the answer."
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
    calls, scrubber = Calls(McpSession(args)), Scrubber()

    async def list_tools(*_: object) -> types.ListToolsResult:
        is_guarded = _guards_changed_code(args)
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=_schema(tool),
                annotations=types.ToolAnnotations(**_hints(tool, is_guarded=is_guarded)),
            )
            for tool in (*OWN_TOOLS, *ALL_TOOLS)
        ]
        return types.ListToolsResult(tools=tools)

    async def report_progress(context: ServerRequestContext[Any]) -> None:
        for seconds in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
            await anyio.sleep(_PROGRESS_SECONDS)
            await context.session.report_progress(seconds, message=scrubber.scrub(progress.current() or "Working"))

    async def answer(request: types.CallToolRequestParams) -> types.CallToolResult:
        call = calls.start(request.name, request.arguments or {})
        try:
            result, failed = await anyio.to_thread.run_sync(call.answer.result, abandon_on_cancel=True), False
        except PracRepairError as error:
            result, failed = ToolResult(str(error)), True
        except anyio.get_cancelled_exc_class():
            calls.abandon(call)
            raise
        result = ToolResult(result.text.encode("utf-8", "backslashreplace").decode(), result.structured).bounded()
        structured = json.loads(json.dumps(result.structured, ensure_ascii=False).encode("utf-8", "replace"))
        content = types.TextContent(type="text", text=result.text)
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
        calls.close()
    return 0


def _schema(tool: Tool[Any]) -> JsonObject:
    schema = parameters_schema(tool.arguments)
    return schema | {"properties": schema["properties"] | _PROJECT}


def _hints(tool: Tool[Any], *, is_guarded: bool) -> JsonObject:
    """Returns a tool's annotations. Codex asks before each call of one that is destructive or has an open world.

    A tool that runs tests is not read-only, since they do whatever they do in the user's own build.
    """
    reads_only = tool in NEED_NO_FAILURE
    is_unbounded = not reads_only and not is_guarded
    return {
        "read_only_hint": reads_only,
        "idempotent_hint": reads_only,
        "destructive_hint": is_unbounded,
        "open_world_hint": is_unbounded,
    }


def _guards_changed_code(args: argparse.Namespace) -> bool:
    """Whether patches and expressions are kept from the user's files and servers, in the server's own project."""
    try:
        folder = existing_folder(args.project)
        settings = load_settings(settings_folder(folder, build_top(folder)), given_settings(args))
    except PracRepairError:  # Each call is then refused with this error.
        return True
    return settings.protect and not settings.allow_services
