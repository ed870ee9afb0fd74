"""A real server with a model too weak to repair anything: the run must still end cleanly, within its budget."""

import shutil
from pathlib import Path

import pytest

from pracrepair.llm.endpoint import Endpoint
from pracrepair.settings import Settings
from pracrepair.system.home import cached, home
from pracrepair.system.process import Child
from tests.support.command import pracrepair
from tests.support.ports import answers, free_port
from tests.support.shop import shop_project
from tests.support.small_model import write_gguf

SERVER = shutil.which("llama-server", path=Path(__file__).parents[2] / ".cache/test-tools/llama/bin")

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not SERVER, reason="needs llama.cpp")]


@pytest.mark.jvm
def test_a_weak_model_with_a_small_window_ends_cleanly(tmp_path):
    model = cached(home() / "downloads" / "smollm2-135m", write_gguf) / "model.gguf"
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [
        SERVER,
        "-m",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "2048",
        "-t",
        "1",
        "-np",
        "1",
        "--seed",
        "1",
    ]
    with Child(command) as server:
        while not answers(f"{url}/health"):
            assert server.wait(0.2) is None, server.output
        assert Endpoint(Settings(model="small", base_url=f"{url}/v1")).connection.served_window() == 2048
        budgets = ["--questions", 1, "--refinements", 0, "--attempts", 1, "--max-tokens", 25_000]
        arguments = ["--model", "small", "--base-url", f"{url}/v1", "--json", "--max-cost", 0, *budgets]
        ran = pracrepair("fix", shop_project(tmp_path), *arguments, env={"PRACREPAIR_REPLY_TOKENS": 150})
    usage = ran.json["usage"]
    assert (ran.code, ran.json["status"]) == (1, "unrepaired"), ran.stderr
    assert usage["requests"] >= 3
    assert usage["cost"] == 0
    assert usage["input_tokens"] + usage["output_tokens"] <= 25_000
