"""What `doctor` finds out about a model."""

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.checkup import check_model
from pracrepair.settings import load_settings
from tests.support.echo import GOOD, finder
from tests.support.endpoint import Endpoint
from tests.support.providers import Anthropic, Ollama, OpenAI


@pytest.mark.parametrize(
    ("provider", "facts"),
    [
        (OpenAI, ["Responses API", "1,050,000 tokens", "$2 in and $10 out"]),
        (Anthropic, ["Messages API", "1,000,000 tokens", "$2 in and $10 out"]),
        (Ollama, ["Ollama's chat API", "32,768 tokens", "free"]),
    ],
)
def test_the_protocol_the_window_and_the_price_are_reported(tmp_path, monkeypatch, provider, facts):
    with provider(finder) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        said = check_model(load_settings(tmp_path, {"model": server.model}))
    assert [fact for fact in [*facts, f"3 requests, {server.tokens:,} tokens"] if fact not in said] == []


@pytest.mark.parametrize(
    ("script", "fault"),
    [([GOOD], "made no tool call"), (lambda request: finder(request) if "tools" in request else "OK", "no usable")],
)
def test_a_model_that_only_chats_fails(tmp_path, script, fault):
    with Endpoint(script) as server, pytest.raises(EnvironmentFault, match=fault):
        check_model(load_settings(tmp_path, {"model": "m", "base_url": server.url}))
