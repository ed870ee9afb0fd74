"""The graph from Python: the docs' examples, and what else LangGraph users expect of it."""

import asyncio
import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver

from pracrepair import build_graph
from pracrepair.errors import UsageError
from pracrepair.runs import Run
from tests.support.command import pracrepair
from tests.support.endpoint import Endpoint, error
from tests.support.shop import FIXED, HALF_PATCH, PACKER, WHOLE_PATCH, debugger, shop_project

EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "python.md").read_text(), re.DOTALL)
THREAD = {"configurable": {"thread_id": "one"}}
SAVED = """
import sys
from langgraph.checkpoint.sqlite import SqliteSaver
from pracrepair import build_graph
with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
    given = {"project": sys.argv[2]} if sys.argv[2:] else None
    print(build_graph(checkpointer=saver).invoke(given, {"configurable": {"thread_id": "one"}})["diff"])
"""


@pytest.mark.jvm
@pytest.mark.slow
def test_invoke_none_goes_on_in_a_new_process(shop, tmp_path, monkeypatch):
    def python(*arguments):
        command = [sys.executable, "-W", "error::UserWarning", "-c", SAVED, tmp_path / "db", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    with Endpoint([HALF_PATCH, error(401, "expired"), WHOLE_PATCH]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("PRACREPAIR_VARIANT", "feedback-only")
        assert "KeyRefused: The model endpoint did not accept the key" in python(shop).stderr
        resumed = python()
    assert ("+        if (free < 3) {" in resumed.stdout, resumed.stderr) == (True, "")
    assert len(server.requests) == 3


@pytest.mark.jvm
def test_any_chat_model_works_under_astream_and_a_used_thread_starts_clean(shop, tmp_path):
    graph = build_graph(InMemorySaver(), model=FakeListChatModel(responses=[json.dumps(WHOLE_PATCH)]))
    given = {"project": str(shop), "at": ["Packer.java:10"], "options": {"variant": "direct"}}

    async def steps():
        return [name async for update in graph.astream(given, THREAD) for name in update]

    assert asyncio.run(steps()) == ["start", "prepare", "locate", "patch", "validate", "finish"]
    assert graph.get_state(THREAD).values["status"] == "plausible"
    with pytest.raises(UsageError):
        graph.invoke({"project": str(tmp_path)}, THREAD)
    values = graph.get_state(THREAD).values
    assert (values["trials"], values["request"]["at"], values["settings"]["variant"]) == ([], [], "default")


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_each_example_in_the_docs_prints_the_patch(number, tmp_path, monkeypatch, capsys):
    shop_project(tmp_path / "shop", {PACKER: FIXED.replace("free < 3", "free < 2")})
    patch = {**WHOLE_PATCH, "edits": WHOLE_PATCH["edits"][1:]}
    monkeypatch.chdir(tmp_path)
    with Endpoint(lambda request: debugger(request, ask={"action": "stop"}, patch=patch)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        monkeypatch.setenv("PRACREPAIR_VARIANT", "no-context")
        exec(EXAMPLES[number], {"__name__": "example"})
    assert "+        if (free < 3) {" in capsys.readouterr().out


def test_the_picture_in_the_docs_is_the_graph_in_the_code():
    script = Path(__file__).parents[2] / "scripts" / "draw_graph.py"
    drawn = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    page = (Path(__file__).parents[2] / "ARCHITECTURE.md").read_text()
    shown = set(re.findall(r"(\w+) -->(?:\|.*\|)? (\w+)", page))
    assert ("ask", "answer") in shown
    assert shown <= set(re.findall(r"(\w+) -\.?-> (\w+)", drawn))


@pytest.mark.jvm
@pytest.mark.slow
def test_the_checkpoints_of_a_run_that_spends_every_budget_stay_small(shop):
    numbers = itertools.count()

    def question(_):
        return {"action": "ask", "kind": "what", "question": f"{next(numbers)}: {'word ' * 20}"}

    answer = dict.fromkeys(("evidence", "answer", "implication"), "word " * 30)
    with Endpoint(lambda request: debugger(request, ask=question, answer=answer, patch=HALF_PATCH)) as server:
        ran = pracrepair("fix", shop, "--json", "--variant", "no-context", "--model", "m", "--base-url", server.url)
    assert (ran.code, ran.json["usage"]["requests"]) == (1, 3 * 4 * (10 + 10 + 2))
    assert Run(ran.json["run"]).checkpoints.stat().st_size < 50_000_000
