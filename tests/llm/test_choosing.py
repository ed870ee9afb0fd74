"""Which model a name means, where the code goes, and what a user who lacks something is told."""

import logging
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import get_args

import pytest
from anthropic.types import Model as AnthropicModel
from langchain.chat_models.base import _BUILTIN_PROVIDERS
from openai.types.shared import ReasoningEffort, chat_model

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.announcing import announce
from pracrepair.llm.credentials import api_key
from pracrepair.llm.pricing import price_of
from pracrepair.llm.providers import ANTHROPIC, GOOGLE, PROVIDERS, route_of
from pracrepair.settings import DEFAULT_MODEL, Settings, load_settings
from pracrepair.system.secret_variables import is_secret
from tests.support.echo import finder
from tests.support.endpoint import Endpoint
from tests.support.providers import EVERY_PROVIDER, Anthropic

ROOT = Path(__file__).parents[2]


def current_openai_models():
    """The pinned SDK's list, less those for which the note below it announces an end."""
    source = Path(chat_model.__file__).read_text(encoding="utf-8")
    ending = set(re.findall(r'"([\w.-]+)"', source.partition("Deprecated values:")[2]))
    assert "gpt-4o" in ending, "The SDK announces shutdowns in another way now."
    return set(get_args(chat_model.ChatModel)) - ending


def test_the_sdk_lists_our_default_and_announces_no_shutdown_for_it():
    assert DEFAULT_MODEL in current_openai_models()
    assert price_of(Settings(model=DEFAULT_MODEL)).known


def test_the_commands_for_the_papers_tables_name_models_that_exist():
    page = (ROOT / "benchmarks/evaluation.md").read_text(encoding="utf-8").replace("\\\n", "")
    commands = [line for line in page.splitlines() if line.startswith("pracrepair") and "--paper-tables" in line]
    named = set(re.findall(r"gpt-[\w.-]+", " ".join(commands)))
    assert named
    assert named <= current_openai_models()


def test_the_models_that_we_suggest_exist_and_have_prices():
    assert ANTHROPIC.suggested_model in get_args(get_args(AnthropicModel)[0])
    assert all(price_of(Settings(model=f"{p.name}:{p.suggested_model}")).known for p in (ANTHROPIC, GOOGLE))


def test_the_reasoning_efforts_are_the_sdks():
    assert Settings.model_fields["reasoning_effort"].annotation == ReasoningEffort


def test_every_provider_of_langchain_is_known_and_its_key_kept_from_builds():
    modules = {name: entry[0].partition(".")[0] for name, entry in _BUILTIN_PROVIDERS.items()}
    assert {name: provider.module for name, provider in PROVIDERS.items()} == modules
    for provider in PROVIDERS.values():
        assert all(map(is_secret, provider.keys)), provider.name
    assert not any(map(is_secret, ["GOOGLE_CLOUD_PROJECT", "AWS_REGION", "NVIDIA_VISIBLE_DEVICES"]))


def test_each_providers_extra_is_installed_and_driven_by_the_tests():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    offered = {name.replace("-", "_") for name in extras} & PROVIDERS.keys()
    assert offered
    assert offered <= {imitation.model.partition(":")[0] for imitation in EVERY_PROVIDER}


@pytest.mark.parametrize("name", ["qwen3:8b", "deepseek:7b", "nvidia:latest", "anthropic:claude", "ft:gpt-4o:acme::1"])
def test_a_name_with_a_colon_goes_whole_to_a_compatible_server(client, name):
    with Endpoint(finder) as server:
        client(server, model=name).ask()
    assert (server.paths, server.requests[0]["model"]) == (["/v1/chat/completions"], name)


def test_base_url_can_point_to_a_providers_own_protocol(client, monkeypatch):
    with Anthropic(finder) as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", server.environment["ANTHROPIC_API_KEY"])
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.root}/not-this-one")
        assert client(None, model=server.model, base_url=server.root).ask() == "yes"


def test_openais_address_in_the_environment_gets_nothing_that_is_meant_for_another(client_of, monkeypatch, tmp_path):
    with Endpoint(finder) as other, Anthropic(finder) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        assert client_of(server).ask() == "yes"
    assert other.requests == []
    assert load_settings(tmp_path, {"model": server.model}).base_url is None
    assert route_of(Settings(model=server.model, base_url=other.url)).address == server.root


@pytest.mark.parametrize(
    ("variable", "flag"), [("ANTHROPIC_API_KEY", "--model anthropic:"), ("GOOGLE_API_KEY", "--model google_genai:")]
)
def test_another_providers_key_is_not_used_unasked_and_the_flag_is_told(tmp_path, monkeypatch, caplog, variable, flag):
    monkeypatch.setenv(variable, "key")
    settings = load_settings(tmp_path)
    with caplog.at_level(logging.INFO):
        announce(settings)
    assert (settings.uses_model, flag in caplog.text) == (False, True)
    with pytest.raises(EnvironmentFault, match=flag):
        api_key(Settings(model="a-name-without-its-provider"))


@pytest.mark.parametrize(
    ("model", "key", "advice"),
    [
        ("upstage:solar", "sk-1", "pip install 'langchain-upstage'"),
        ("anthropic_bedrock:claude", "sk-1", r"pip install 'langchain-aws\[anthropic\]'"),
        ("openrouter:maker/newest", "sk-1", "Set OPENROUTER_API_KEY"),
        ("anthropic:claude", "sk-1", "Set ANTHROPIC_API_KEY"),
        ("google_genai:gemini", "sk-1", "Set GOOGLE_API_KEY"),
        ("azure_openai:mine", "sk-1", "Set AZURE_OPENAI_ENDPOINT"),
        (DEFAULT_MODEL, "sk-ant-1", "Put it in ANTHROPIC_API_KEY"),
        ("google:gemini", "sk-1", "google_genai"),
        ("qwen3:8b", "sk-1", "--base-url"),
    ],
)
def test_what_is_missing_is_named_before_anything_is_sent(monkeypatch, model, key, advice):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(EnvironmentFault, match=advice):
        api_key(Settings(model=model))


def test_a_run_with_no_model_imports_no_client_library_and_no_price_table():
    code = "import sys, pracrepair.graph.workflow, pracrepair.cli.doctor, pracrepair.cli.stored; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"openai", "anthropic", "ollama", "langchain_google_genai", "genai_prices"}.isdisjoint(loaded)
