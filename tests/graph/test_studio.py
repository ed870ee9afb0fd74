"""A whole repair, a pause and a fork through the real development server."""

import os
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest
from langgraph_sdk import get_sync_client

from pracrepair.runs import Run
from pracrepair.system.reaper import kill_group
from tests.support.endpoint import STALL, Endpoint, tool_calls
from tests.support.ports import answers, free_port
from tests.support.processes import ends
from tests.support.projects import plain_project
from tests.support.shop import FILES, HYPOTHESIS, PACKER, WHOLE_PATCH, debugger, shop_project
from tests.support.unsteady import POLLUTED, VICTIM

pytestmark = pytest.mark.jvm

OFFLINE = {"LANGGRAPH_NO_VERSION_CHECK": "true", "LANGGRAPH_CLI_NO_ANALYTICS": "1"}


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    (folder / "langgraph.json").write_bytes((Path(__file__).parents[2] / "langgraph.json").read_bytes())
    port = free_port()
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--port", str(port)]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(
            command, cwd=folder, env=os.environ | OFFLINE, stdout=log, stderr=log, start_new_session=True
        )
    try:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 300
        while not answers(f"{url}/ok"):
            assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.2)
        yield url
    finally:
        kill_group(server.pid)
        server.wait()


def test_the_form_needs_only_a_project_and_only_studio_may_call_from_a_browser(studio):
    client = get_sync_client(url=studio)
    [assistant] = client.assistants.search()
    assert client.assistants.get_schemas(assistant["assistant_id"])["input_schema"]["required"] == ["project"]
    drawn = {node["id"] for node in client.assistants.get_graph(assistant["assistant_id"])["nodes"]}
    assert drawn >= {"ask", "answer", "hypothesize", "patch", "validate", "extract_feedback"}
    for origin, allowed in (("https://smith.langchain.com", True), ("https://example.org", False)):
        assert (
            "access-control-allow-origin" in httpx.get(f"{studio}/ok", headers={"Origin": origin}).headers
        ) == allowed


def test_a_repair_pauses_takes_an_edit_finishes_and_forks(studio, shop):
    client = get_sync_client(url=studio)
    thread = client.threads.create()["thread_id"]
    with Endpoint(lambda request: debugger(request, patch=WHOLE_PATCH)) as server:
        given = {"project": str(shop), "model": "m", "options": {"base_url": server.url, "pause": True}}
        [pause] = client.runs.wait(thread, "pracrepair", input=given)["__interrupt__"]
        assert pause["value"]["hypothesis"]["root_cause"] == HYPOTHESIS["root_cause"]
        result = client.runs.wait(thread, "pracrepair", command={"resume": {"suggestion": "Move both bounds."}})
        assert (result["status"], result["hypothesis"]["suggestion"]) == ("plausible", "Move both bounds.")

        earlier = next(state for state in client.threads.get_history(thread, limit=50) if state["next"] == ["patch"])
        other = {"hypothesis": HYPOTHESIS | {"suggestion": "Try another way."}}
        fork = client.threads.update_state(thread, other, checkpoint=earlier["checkpoint"])
        forked = client.runs.wait(thread, "pracrepair", checkpoint=fork["checkpoint"])
    assert (forked["status"], forked["diff"]) == ("plausible", result["diff"])
    assert sum("Suggestion: Try another way." in prompt for prompt in server.prompts) == 1


@pytest.mark.slow
def test_the_search_for_conditions_is_a_step_that_can_be_watched(studio, tmp_path):
    given = {"project": str(plain_project(tmp_path, POLLUTED)), "tests": [VICTIM], "model": "none"}
    events = get_sync_client(url=studio).runs.stream(None, "pracrepair", input=given, stream_mode="updates")
    steps = {node: update for event in events for node, update in event.data.items()}
    assert "find_conditions" in steps
    assert steps["finish"]["causes"][0]["reproduction"]["under"] == "after=shop.DutyFreeTest#isFree"


@pytest.mark.slow
def test_a_cancel_ends_every_jvm_while_a_tool_waits_for_the_code_graph(studio, tmp_path, pracrepair_home):
    def jvms():
        every = psutil.process_iter(["name", "cmdline"])
        return [p for p in every if p.info["name"] == "java" and str(pracrepair_home) in str(p.info["cmdline"])]

    # Content of its own, so that its code graph is in no cache.
    project = shop_project(tmp_path, {PACKER: FILES[PACKER] + "// To be cancelled.\n"})
    client = get_sync_client(url=studio)
    thread = client.threads.create()["thread_id"]
    asks_the_graph = tool_calls(("get_callers_of_method", {"method": "Packer#boxes"}))
    with Endpoint([asks_the_graph, STALL]) as server:
        options = {"base_url": server.url, "variant": "react"}
        given = {"project": str(project), "at": ["Packer#boxes"], "model": "m", "options": options}
        started = client.runs.create(thread, "pracrepair", input=given)["run_id"]
        while not server.requests or "neo4j" not in str([jvm.info for jvm in jvms()]):
            assert client.runs.get(thread, started)["status"] in ("pending", "running")
            time.sleep(0.5)
        running = jvms()
        client.runs.cancel(thread, started, wait=True)
        assert ends(*running, *jvms(), seconds=10)
    run = Run(client.threads.get_state(thread)["values"]["run"])
    assert (run.status, run.active) == ("unfinished", False)
