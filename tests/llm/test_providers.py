"""Each provider's real client library against an imitation that enforces the provider's rules."""

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.budget import BudgetSpent
from tests.support.command import pracrepair
from tests.support.echo import Echo, finder
from tests.support.endpoint import Endpoint, Raw, error
from tests.support.providers import EVERY_PROVIDER, Anthropic, Azure, DeepSeek, Gemini, Groq, Ollama, OpenAI
from tests.support.providers.compatible import DeepSeekByName, OpenRouterByName
from tests.support.shop import WHOLE_PATCH, debugger, shop_project

WITH_TOOLS = {"tools": Echo(), "tool_turns": 3}
CODE = "# The code\n" + "".join(f"{n}| int field{n} = {n};\n" for n in range(600))
TASK = "\n# Your task\nAnswer."
NATIVE = (Anthropic, Gemini, Ollama, Groq)


def rules_broken(server):
    """Behind an address of the user's, only OpenAI's refusal tells that it is not just any compatible server."""
    return [refusal for refusal in server.refusals if "Please use /v1/responses" not in refusal]


@pytest.mark.jvm
@pytest.mark.parametrize(
    "provider", [kind if kind is Anthropic else pytest.param(kind, marks=pytest.mark.slow) for kind in EVERY_PROVIDER]
)
def test_a_whole_repair_breaks_no_rule_and_costs_what_the_provider_bills(provider, tmp_path):
    flags = ["--variant", "no-traces", "--max-cost", 1, "--json"]
    if provider is not OpenAI:
        flags += ["--model", provider.model]
    with provider(lambda request: debugger(request, patch=WHOLE_PATCH)) as server:
        ran = pracrepair("fix", shop_project(tmp_path), *flags, env=server.environment)
    assert (ran.code, rules_broken(server)) == (0, []), ran.stderr
    assert "+        if (free < 3) {" in ran.json["diff"]
    assert server.tool_turns > 0
    assert ran.json["usage"]["cost"] == pytest.approx(server.bill, abs=1e-6)


@pytest.mark.parametrize("provider", EVERY_PROVIDER)
def test_tool_calls_and_structured_replies_break_no_rule_and_cost_what_the_provider_bills(client_of, provider):
    with provider(finder) as server:
        model = client_of(server)
        assert [model.ask(CODE + TASK, **WITH_TOOLS), model.ask(CODE + TASK)] == ["yes", "yes"]
    usage = model.exchanges.usage
    assert (rules_broken(server), usage.requests, usage.tokens) == ([], 3, server.tokens)
    assert usage.cost == pytest.approx(server.bill, abs=1e-9)


@pytest.mark.parametrize("provider", EVERY_PROVIDER)
def test_signatures_go_back_from_a_new_process(client_of, provider):
    class Killed(Echo):
        def call(self, name, arguments):
            raise KeyboardInterrupt

    with provider(finder) as server:
        with pytest.raises(KeyboardInterrupt):
            client_of(server).ask(tools=Killed(), tool_turns=3)
        model = client_of(server)
        assert model.ask(**WITH_TOOLS) == "yes"
    assert (rules_broken(server), model.exchanges.usage.requests) == ([], 2)


def test_one_models_signatures_are_not_sent_to_another(client_of, client):
    with Anthropic(finder) as first, pytest.raises(BudgetSpent):
        client_of(first, max_tokens=700).ask(**WITH_TOOLS)
    with Endpoint(finder) as second:
        assert client(second).ask(**WITH_TOOLS) == "yes"
    [request] = second.requests
    assert first.signatures[0] not in str(request)


@pytest.mark.parametrize("provider", [Azure, Anthropic])
def test_a_later_prompt_reads_the_beginning_of_an_earlier_one_from_the_cache(client_of, provider):
    with provider(finder) as server:
        model = client_of(server)
        model.ask(CODE + TASK)
        model.ask(f"{CODE}\n# Question: why?\nBecause.\n{TASK} Again.")
    assert server.cached_tokens > len(CODE) / 3


@pytest.mark.parametrize("provider", EVERY_PROVIDER)
def test_the_reply_limit_grows_when_reasoning_used_it_up(client_of, provider, caplog):
    with provider(finder, thinking_tokens=3000) as server:
        model = client_of(server, reply_tokens=1000)
        assert [model.ask(), model.ask()] == ["yes", "yes"]
    assert model.exchanges.usage.requests == 4
    assert model.exchanges.usage.cost == pytest.approx(server.bill)
    assert "allowing 4,000 tokens" in caplog.text


@pytest.mark.parametrize("provider", [kind for kind in EVERY_PROVIDER if kind not in (Ollama, DeepSeek)])
@pytest.mark.parametrize("thinking", [700, 500_000], ids=["usual replies", "endless reasoning"])
def test_the_cost_limit_holds_and_most_of_it_can_be_spent(client_of, provider, thinking):
    limit = provider.rates[3] * 0.03
    with provider(finder, thinking_tokens=thinking) as server, pytest.raises(BudgetSpent, match="cost limit"):
        model = client_of(server, max_cost=limit)
        for _ in range(100):
            model.ask(CODE + TASK)
    assert limit / 2 < server.bill <= limit


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        (Azure, lambda request: request["reasoning"]["effort"]),
        (DeepSeek, lambda request: request["reasoning_effort"]),
        (Anthropic, lambda request: request["output_config"]["effort"]),
        (Ollama, lambda request: request["think"]),
        (Groq, lambda request: request["reasoning_effort"]),
    ],
)
def test_the_reasoning_effort_is_sent_in_each_providers_words(client_of, provider, sent):
    with provider(finder) as server:
        assert client_of(server, reasoning_effort="low").ask() == "yes"
    assert sent(server.requests[0]) == "low"


def test_gemini_gets_the_effort_or_the_user_is_told_that_its_client_is_too_old(client_of, caplog):
    with Gemini(finder) as server:
        assert client_of(server, reasoning_effort="low").ask() == "yes"
    sent = "LOW" in str(server.requests[0]["generationConfig"].get("thinkingConfig")).upper()
    assert sent != ("rejects that reasoning effort" in caplog.text)


@pytest.mark.parametrize("provider", [OpenAI, Anthropic])
def test_a_temperature_that_the_model_refuses_is_given_up(client_of, provider):
    with provider(finder) as server:
        assert client_of(server, temperature=0.2).ask(**WITH_TOOLS) == "yes"


def test_openai_is_asked_for_by_prefix_goes_straight_to_responses_and_stores_nothing(client_of):
    with OpenAI(finder) as server:
        client_of(server, model=f"openai:{OpenAI.model}").ask(**WITH_TOOLS)
    assert server.paths == ["/v1/responses"] * 2
    assert [request["store"] for request in server.requests] == [False, False]


def test_azure_with_too_old_an_api_version_is_reached_without_one(client_of, monkeypatch):
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    with Azure(finder) as server:
        assert client_of(server).ask() == "yes"
    assert server.paths[-1] == "/openai/v1/responses"


def failing_first(server, *faults):
    """Let an imitation's first responses be these."""
    waiting, serve = list(faults), server._script
    server._script = lambda request: waiting.pop(0) if waiting else serve(request)
    return server


@pytest.mark.parametrize("provider", [Azure, OpenRouterByName, DeepSeekByName, *NATIVE])
def test_a_passing_fault_is_retried_by_us_alone(client_of, provider, waits):
    server = provider(finder)
    with failing_first(server, *(Raw(status, server.error("busy", status)) for status in (429, 500))):
        assert client_of(server).ask() == "yes"
    assert (len(waits), len(server.requests)) == (2, 3)


@pytest.mark.parametrize(
    ("provider", "complaint"),
    [
        (Azure, "Your input exceeds the context window of this model."),
        (Anthropic, "prompt is too long: 5100 tokens > 4000 maximum"),
        (Gemini, "The input token count (5100) exceeds the maximum number of tokens allowed (4000)."),
    ],
)
def test_an_overflow_shrinks_the_prompt(client_of, provider, complaint):
    server = provider(finder)
    with failing_first(server, Raw(400, server.error(complaint, 400))):
        assert client_of(server).ask(CODE + TASK) == "yes"
    assert "cut to fit the context window" in str(server.requests[1])


@pytest.mark.parametrize(
    "complaint", ["Encrypted content is not supported with this model.", "prompt_cache_breakpoint is not supported"]
)
def test_an_older_model_gets_the_responses_api_without_what_it_lacks(client_of, complaint):
    with failing_first(Azure(finder), error(400, complaint)) as server:
        assert client_of(server).ask(CODE + TASK) == "yes"
    name = complaint.split()[0].lower()
    assert [name in str(request) for request in server.requests] == [True, False]


@pytest.mark.parametrize("provider", [Azure, Anthropic, Gemini, Groq, OpenRouterByName])
def test_a_wrong_key_is_named_by_its_variable(client_of, provider):
    server = provider(finder)
    variable = next(name for name in server.environment if name.endswith("_KEY"))
    status, words = (400, "API key not valid") if provider is Gemini else (401, "Wrong key")
    echoed = Raw(status, server.error(f"{words}: {server.environment[variable]}", status))
    with failing_first(server, echoed), pytest.raises(EnvironmentFault, match=f"Check {variable}") as raised:
        client_of(server).ask()
    assert server.environment[variable] not in str(raised.value)


@pytest.mark.parametrize("provider", NATIVE)
def test_a_server_that_is_down_or_speaks_no_json_is_a_fault_of_the_environment(client_of, provider):
    with failing_first(provider(finder), Raw(200, "<html>Sign in</html>")) as server, pytest.raises(EnvironmentFault):
        client_of(server, retries=0).ask()
    with pytest.raises(EnvironmentFault, match="cannot be reached"):
        client_of(server, retries=0).ask()
