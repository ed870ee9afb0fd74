import json

import pytest

from pracrepair.cli.arguments import given_settings, parse
from pracrepair.llm.announcing import announce
from pracrepair.llm.budget import BudgetSpent
from pracrepair.llm.messages import Tokens
from pracrepair.llm.pricing import price_of
from pracrepair.settings import Settings
from tests.support.echo import GOOD
from tests.support.endpoint import Endpoint, completion

MOSTLY_CACHED = Tokens(input=100_000, cache_read=80_000, output=10_000)


def prices(settings):
    price = price_of(settings)
    return price.rates if price.known else None


@pytest.mark.parametrize(
    ("model", "base_url", "expected"),
    [
        ("gpt-6.1-sol", None, (2, 10)),
        ("openai:gpt-6.1-sol", None, (2, 10)),
        ("anthropic:claude-sonnet-5-5", None, (2, 10)),
        ("anthropic/claude-sonnet-5.5", "https://openrouter.ai/api/v1", (2, 10)),
        ("openrouter:anthropic/claude-sonnet-5.5", None, (2, 10)),
        ("openai/gpt-4o", "https://gateway.example/v1", (2.5, 10)),
        ("ollama:qwen3:8b", None, (0, 0)),
        ("ollama:gpt-oss:120b-cloud", None, None),
        ("qwen3:8b", "https://localhost.example/v1", None),
        ("anthropic:claude-of-next-year", "https://gateway.example", None),
    ],
)
def test_a_price_follows_from_the_model_and_where_it_runs(model, base_url, expected):
    assert prices(Settings(model=model, base_url=base_url)) == expected


@pytest.mark.parametrize(("model", "rates"), [("gpt-3.5-turbo-0125", (0.5, 1.5)), ("gpt-4o-2024-05-13", (5, 15))])
def test_the_papers_models_are_priced_by_langchain_community(model, rates):
    price = price_of(Settings(model=model))
    assert (price.listing.source, price.rates) == ("langchain-community", rates)


@pytest.mark.parametrize(
    ("flags", "dollars"),
    [
        ([], 0.04 + 0.008 + 0.1),
        (["--input-price", "1"], 0.1 + 0.1),
        (["--output-price", "1"], 0.04 + 0.008 + 0.01),
        (["--input-price", "1", "--cached-input-price", "0.5", "--output-price", "0"], 0.02 + 0.04),
    ],
)
def test_each_price_that_is_given_outranks_the_tables(flags, dollars):
    settings = Settings(**given_settings(parse(["resume", "--model", "gpt-6.1-sol", *flags])))
    assert price_of(settings).of(MOSTLY_CACHED) == pytest.approx(dollars)


def test_a_long_prompt_is_priced_at_its_tier():
    assert price_of(Settings(model="gpt-6.1-sol")).of(Tokens(input=300_000, output=1000)) == pytest.approx(1.215)


def test_one_price_alone_serves_the_cost_limit_of_an_unlisted_model(caplog):
    announce(Settings(model="gpt-99", max_cost=1, input_price=2))
    assert "assumes $2 and $75" in caplog.text


@pytest.mark.parametrize(
    ("owner", "model", "expected"),
    [
        ("llamacpp", "small", (0, 0)),
        ("library", "gpt-oss:20b", (0, 0)),
        ("library", "gpt-oss:120b-cloud", None),
        ("library", "gpt-6.1-sol", (2, 10)),
        ("openai", "gpt-6.1-sol", (2, 10)),
        ("openai", "qwen3:8b", None),
    ],
)
def test_a_model_on_loopback_is_free_only_if_its_server_runs_it(owner, model, expected):
    with Endpoint([]) as server:
        server.owner = owner
        assert prices(Settings(model=model, base_url=server.url)) == expected


@pytest.mark.parametrize(("answers_as", "cost"), [("team-default", None), ("gpt-4o", pytest.approx(0.0125))])
def test_a_cost_limit_binds_a_renamed_model_behind_a_loopback_proxy(client, answers_as, cost):
    reply = completion(json.dumps(GOOD), usage=(1000, 1000))
    reply.body["model"] = answers_as
    with Endpoint([reply]) as server, pytest.raises(BudgetSpent, match="cost limit"):
        model = client(server, model="team-default", max_cost=0.2)
        for _ in range(20):
            model.ask()
    assert model.exchanges.exchanges[0].reply.cost == cost


def test_a_model_that_runs_here_is_not_stopped_by_a_cost_limit(client):
    with Endpoint([GOOD]) as server:
        server.owner = "llamacpp"
        model = client(server, max_cost=0)
        assert [model.ask(), model.ask()] == ["yes", "yes"]
    assert model.exchanges.usage.cost == 0


def test_openrouters_upstream_cost_is_not_added_when_its_own_holds_it(client):
    reply = completion('{"evidence": "e", "answer": "yes", "implication": "i"}')
    reply.body["usage"] |= {"cost": 0.5, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.5}}
    with Endpoint([reply]) as server:
        model = client(server)
        model.ask()
    assert model.exchanges.usage.cost == 0.5
