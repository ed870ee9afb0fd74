"""Which key goes to which address, and what the user is told of it."""

import logging

import pytest

from pracrepair.cli.arguments import given_settings, parse
from pracrepair.errors import EnvironmentFault
from pracrepair.llm.announcing import announce_destination
from pracrepair.llm.credentials import api_key
from pracrepair.llm.openai_chat import connect
from pracrepair.llm.providers import route_of
from pracrepair.settings import Settings, load_settings
from tests.support.echo import finder
from tests.support.endpoint import Endpoint, error
from tests.support.providers import Anthropic, Azure, Groq, Ollama


@pytest.fixture(autouse=True)
def openais_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "of-openai")


@pytest.mark.parametrize(
    ("model", "key"),
    [
        ("qwen3:8b", "of-openai"),
        ("openai:groq:llama", "of-openai"),
        ("groq:llama", "none"),
        ("anthropic:claude", "none"),
        ("openrouter:maker/newest", "none"),
    ],
)
def test_an_address_gets_openais_key_unless_another_provider_is_named(client, model, key):
    with Endpoint(finder) as server:
        client(server, model=model).ask()
    assert {headers["Authorization"] for headers in server.headers} == {f"Bearer {key}"}


def test_a_server_that_wants_the_withheld_key_is_answered_with_how_to_send_it(client):
    with Endpoint([error(401, "No key")]) as server, pytest.raises(EnvironmentFault, match="--model openai:groq:llama"):
        client(server, model="groq:llama").ask()


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("--base-url https://gpu.example/v1", "of-openai"),
        ("--base-url http://gpu.example/v1", "none"),
        ("--base-url HTTP://localhost.example/v1 --model openai:mine", "none"),
        ("--base-url http://gpu.example/v1 --allow-http", "of-openai"),
        ("--base-url http://gpu.example --model anthropic:claude", "none"),
        ("--base-url https://gpu.example --model anthropic:claude", "of-anthropic"),
    ],
)
def test_a_key_crosses_the_network_in_clear_only_when_the_user_says_so(tmp_path, monkeypatch, caplog, line, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "of-anthropic")
    settings = load_settings(tmp_path, given_settings(parse(["fix", *line.split()])))
    announce_destination(settings)
    assert (api_key(settings), "--allow-http" in caplog.text) == (key, key == "none")


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_either_variable_gives_the_address_and_the_host_is_named_first(client, monkeypatch, caplog, variable):
    caplog.set_level(logging.INFO)
    with Endpoint(finder) as server:
        monkeypatch.setenv(variable, server.url)
        model = client(None)
        assert (caplog.messages[0], server.requests) == ("Requests for scripted go to 127.0.0.1.", [])
        model.ask()
    assert server.paths == ["/v1/chat/completions"]


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
@pytest.mark.parametrize("provider", [Anthropic, Azure, Groq])
def test_openais_address_gets_nothing_when_a_provider_with_its_own_key_is_named(
    client_of, monkeypatch, provider, variable
):
    with Endpoint(finder) as other, provider(finder) as server:
        monkeypatch.setenv(variable, other.url)
        name = f"azure_openai:{server.model}" if provider is Azure else server.model
        assert client_of(server, model=name).ask() == "yes"
    assert other.requests == []
    assert "of-openai" not in "".join(map(str, server.headers))


def test_ollama_gets_its_own_key(client_of, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "of-ollama")
    with Ollama(finder) as server:
        client_of(server).ask()
    assert server.headers[0]["Authorization"] == "Bearer of-ollama"


def test_a_variable_that_only_the_client_knows_redirects_nothing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_GATEWAY", "https://gateway.example")
    settings = Settings(model="gpt-6.1-sol")
    assert connect(settings).root_client.base_url.host == route_of(settings).host == "api.openai.com"
