"""A whole repair, a pause and a fork through the real development server."""

import os
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from pracrepair.reaper import kill_group
from tests.support.endpoint import Endpoint
from tests.support.ports import answers, free_port
from tests.support.shop import HYPOTHESIS, WHOLE_PATCH, debugger

pytestmark = pytest.mark.slow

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
