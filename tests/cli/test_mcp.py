"""The MCP server, through the SDK's own client."""

import asyncio
import difflib
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.held_test import HeldTest
from tests.support.processes import ends, running_jvms
from tests.support.projects import plain_project, price, price_test, write_files
from tests.support.shop import FILES, FIXED, PACKER, TARGET, shop_project
from tests.support.shop_history import commit
from tests.support.unsteady import POLLUTED, VICTIM

PRICE = "shop.PriceTest#isTwo"


def server(*arguments):
    words = ["-m", "pracrepair", "mcp", *arguments]
    return StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))


@pytest.mark.jvm
def test_an_agent_locates_traces_checks_and_sees_its_own_edit(tmp_path):
    project = shop_project(tmp_path)
    half = FILES[PACKER].replace("free == 1", "free == 0")
    patch = "".join(difflib.unified_diff(FILES[PACKER].splitlines(True), half.splitlines(True), PACKER, PACKER))
    progress = []

    async def note_progress(done, total, message):
        progress.append(message)

    async def session():
        async with Client(server()) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names >= {"locate", "check", "review", "get_callers_of_method", "get_execution_path"}
            result = await client.call_tool("locate", {"project": str(project)}, progress_callback=note_progress)
            assert any("Maven is at work" in message for message in progress)
            assert result.structured_content["targets"] == [TARGET]
            assert "AssertionError" in result.structured_content["failure"]
            located = result.content[0].text
            assert TARGET in located
            assert "shop.Packer#boxes" in located.splitlines()[2]
            assert "Did you mean boxes?" in await call("get_code_of_method", fails=True, method="Packer#box")
            assert (await call("check", patch=patch)).startswith("The patch: remaining")
            assert "free == 0" in await call("get_execution_path", method="Packer#boxes", version="patched")
            path = await client.call_tool("get_execution_path", {"method": "Packer#boxes"})
            assert (path.is_error, path.structured_content) == (False, None)
            assert (await client.call_tool("run_tests", {})).structured_content["failing"] == [TARGET]
            jvms = running_jvms()
            (project / PACKER).write_text(FIXED)
            run = (await client.call_tool("run_tests", {"test": "PackerTest"})).structured_content
            assert (run["failing"], run["passed"], run["newly_passing"]) == ([], 2, [TARGET])
            assert jvms and running_jvms() == jvms
            await call("run_tests")
            runs = [(await client.call_tool("run_tests", {"all": flag})).structured_content for flag in (False, True)]
            assert [run["ran"] for run in runs] == [0, runs[0]["passed"]]
            assert "no test fails" in await call("locate", fails=True)

    asyncio.run(session())


@pytest.mark.jvm
@pytest.mark.slow
def test_why_gives_conditions_that_run_tests_takes_and_that_leave_the_suite_as_it_was(tmp_path):
    async def session():
        async with Client(server(str(plain_project(tmp_path, POLLUTED)))) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, {"test": VICTIM, **arguments})).structured_content

            under = (await call("why"))["causes"][0]["reproduction"]["under"]
            return under, (await call("run_tests", under=under))["failing"], (await call("run_tests"))["failing"]

    assert asyncio.run(session()) == ("after=shop.DutyFreeTest#isFree", [VICTIM], [])


@pytest.mark.jvm
@pytest.mark.slow
def test_review_names_the_test_that_an_edit_breaks(tmp_path):
    project = plain_project(tmp_path, price(2) | price_test())
    commit(project)
    write_files(project, price(3))

    async def session():
        async with Client(server(str(project))) as client:
            return await client.call_tool("review", {"base": "HEAD"})

    result = asyncio.run(session())
    assert PRICE in str(result.structured_content["newly_failing"])
    assert "PriceTest#isTwo" in result.content[0].text


@pytest.mark.jvm
def test_a_cancel_spares_the_first_build_and_ends_a_later_calls_jvms(tmp_path):
    held = HeldTest(tmp_path)
    project = plain_project(tmp_path / "shop", price(1) | price_test() | held.files())

    async def session():
        async with Client(server(str(project))) as client:

            async def cancelled(tool):
                held.hold()
                call, before = asyncio.create_task(client.call_tool(tool, {})), held.runs()
                while held.runs() == before:
                    assert not call.done(), call.result()
                    await asyncio.sleep(0.05)
                jvms = running_jvms()
                call.cancel()
                await asyncio.wait([call])
                await client.list_tools()  # The server has read the cancel by now.
                return jvms

            builds = await cancelled("locate")
            assert builds and not await asyncio.to_thread(ends, *builds, seconds=1)
            held.release()
            assert (await client.call_tool("locate", {})).structured_content["targets"] == [PRICE]
            jvms = await cancelled("run_tests")
            assert jvms and await asyncio.to_thread(ends, *jvms, seconds=30)
            held.release()
            assert (await client.call_tool("run_tests", {})).structured_content["failing"] == [PRICE]

    asyncio.run(session())


@pytest.mark.parametrize(("flags", "asks_first"), [((), False), (("--no-confine",), True)])
def test_codex_asks_for_approval_only_if_changed_code_is_unguarded(tmp_path, flags, asks_first):
    async def session():
        async with Client(server(str(tmp_path), *flags)) as client:
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    hints = asyncio.run(session())
    assert hints["read_file"].read_only_hint and not hints["run_tests"].read_only_hint
    for own in hints.values():
        assert own.destructive_hint is own.open_world_hint is (asks_first and not own.read_only_hint)


def test_a_home_that_cannot_be_written_is_named_as_the_cause(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "file" / "home"))

    async def session():
        async with Client(server()) as client:
            return await client.call_tool("locate", {"project": str(shop_project(tmp_path / "shop"))})

    result = asyncio.run(session())
    assert (result.is_error, "Not a directory" in result.content[0].text) == (True, True)
