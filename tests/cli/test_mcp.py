"""The MCP server, through the SDK's own client."""

import asyncio
import difflib
import os
import sys

from mcp import Client, StdioServerParameters

from tests.support.shop import FILES, FIXED, PACKER, TARGET, shop_project


def test_an_agent_locates_traces_checks_and_sees_its_own_edit(tmp_path):
    project = shop_project(tmp_path)
    half = FILES[PACKER].replace("free == 1", "free == 0")
    patch = "".join(difflib.unified_diff(FILES[PACKER].splitlines(True), half.splitlines(True), PACKER, PACKER))
    server = StdioServerParameters(command=sys.executable, args=["-m", "pracrepair", "mcp"], env=dict(os.environ))

    async def session():
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names >= {"locate", "check", "get_callers_of_method", "get_execution_path"}
            located = await call("locate", project=str(project))
            assert TARGET in located
            assert "shop.Packer#boxes" in located.splitlines()[2]
            assert "Did you mean boxes?" in await call("get_code_of_method", fails=True, method="Packer#box")
            assert (await call("check", patch=patch)).startswith("The patch: remaining")
            assert "free == 0" in await call("get_execution_path", method="Packer#boxes", version="patched")
            (project / PACKER).write_text(FIXED)
            assert "no test fails" in await call("locate", fails=True)

    asyncio.run(session())
