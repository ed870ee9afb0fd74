"""The MCP server, through the SDK's own client."""

import asyncio
import difflib
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.processes import ends, running_jvms
from tests.support.shop import FILES, FIXED, PACKER, TARGET, shop_project


@pytest.mark.jvm
def test_an_agent_locates_traces_checks_and_sees_its_own_edit(tmp_path):
    project = shop_project(tmp_path)
    half = FILES[PACKER].replace("free == 1", "free == 0")
    patch = "".join(difflib.unified_diff(FILES[PACKER].splitlines(True), half.splitlines(True), PACKER, PACKER))
    server = StdioServerParameters(command=sys.executable, args=["-m", "pracrepair", "mcp"], env=dict(os.environ))
    progress = []

    async def note_progress(done, total, message):
        progress.append(message)

    async def session():
        async with Client(server) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names >= {"locate", "check", "get_callers_of_method", "get_execution_path"}
            result = await client.call_tool("locate", {"project": str(project)}, progress_callback=note_progress)
            assert any("Maven is at work" in message for message in progress)
            assert result.structured_content["targets"] == [TARGET]
            located = result.content[0].text
            assert TARGET in located
            assert "shop.Packer#boxes" in located.splitlines()[2]
            assert "Did you mean boxes?" in await call("get_code_of_method", fails=True, method="Packer#box")
            assert (await call("check", patch=patch)).startswith("The patch: remaining")
            assert "free == 0" in await call("get_execution_path", method="Packer#boxes", version="patched")
            assert (await client.call_tool("run_tests", {})).structured_content["failing"] == [TARGET]
            jvms = running_jvms()
            (project / PACKER).write_text(FIXED)
            run = (await client.call_tool("run_tests", {"test": "PackerTest"})).structured_content
            assert (run["failing"], run["passed"], run["newly_passing"]) == ([], 2, [TARGET])
            assert jvms and running_jvms() == jvms
            assert "no test fails" in await call("locate", fails=True)

    asyncio.run(session())


@pytest.mark.jvm
@pytest.mark.slow
def test_a_cancel_ends_the_call_and_its_jvms_and_the_next_call_works(tmp_path):
    running, hold = tmp_path / "running", tmp_path / "hold"
    hold.touch()
    waits = (
        f'new java.io.File("{running.as_posix()}").mkdir(); '
        f'while (new java.io.File("{hold.as_posix()}").exists()) '
        "java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);"
    )
    project = shop_project(
        tmp_path / "shop", {PACKER: FILES[PACKER].replace("return boxes;", f"{waits} return boxes;")}
    )
    server = StdioServerParameters(command=sys.executable, args=["-m", "pracrepair", "mcp"], env=dict(os.environ))

    async def session():
        async with Client(server) as client:
            call = asyncio.create_task(client.call_tool("locate", {"project": str(project)}))
            while not running.exists():
                assert not call.done(), call.result()
                await asyncio.sleep(0.05)
            jvms = running_jvms()
            call.cancel()
            assert jvms
            assert await asyncio.to_thread(ends, *jvms, seconds=10)
            hold.unlink()
            assert TARGET in (await client.call_tool("locate", {})).content[0].text

    asyncio.run(session())


def test_a_home_that_cannot_be_written_is_named_as_the_cause(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"PRACREPAIR_HOME": str(tmp_path / "file" / "home")}
    server = StdioServerParameters(command=sys.executable, args=["-m", "pracrepair", "mcp"], env=environment)

    async def session():
        async with Client(server) as client:
            return await client.call_tool("locate", {"project": str(shop_project(tmp_path / "shop"))})

    result = asyncio.run(session())
    assert (result.is_error, "Not a directory" in result.content[0].text) == (True, True)
