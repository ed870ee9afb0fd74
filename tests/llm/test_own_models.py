"""Runnables that a caller gives to `build_graph`."""

import json

import pytest
from langchain.chat_models import init_chat_model
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_openai import ChatOpenAI

from pracrepair import build_graph
from pracrepair.errors import UsageError
from pracrepair.llm.own_model import name_of
from pracrepair.llm.reading import UnusableReply
from tests.support.echo import GOOD, Echo, finder
from tests.support.endpoint import Endpoint, error
from tests.support.providers import Anthropic
from tests.support.providers.imitation import KEY

LONG = "# The code\n" + "int field;\n" * 5000 + "\n# Your task\nAnswer."


def openai_at(server):
    return ChatOpenAI(model="gpt-4o", base_url=server.url, api_key=KEY, max_retries=0)


def anthropic_at(server):
    return ChatAnthropic(model="claude-sonnet-5-5", base_url=server.root, api_key=KEY, max_retries=0, timeout=60)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda chat: chat.bind(seed=7),
        lambda chat: chat.bind(seed=7).with_retry(),
        lambda chat: chat.with_retry().bind(seed=7).with_config(tags=["mine"]),
        lambda chat: chat.bind(seed=7).with_retry().with_fallbacks([chat]),
        lambda chat: chat.configurable_fields(seed=ConfigurableField("seed")).with_config(configurable={"seed": 7}),
    ],
    ids=["bind", "with_retry", "with_config", "with_fallbacks", "configurable"],
)
def test_a_wrapped_model_keeps_its_name_its_arguments_and_native_tools(client, wrap):
    with Endpoint(finder) as server:
        chat = wrap(openai_at(server))
        model = client(None, chat=chat)
        assert model.ask(tools=Echo(), tool_turns=2) == "yes"
    assert [(request["seed"], len(request["tools"])) for request in server.requests] == [(7, 1), (7, 1)]
    assert (name_of(chat), model.exchanges.usage.cost) == ("gpt-4o", pytest.approx(0.0009))


def test_a_model_that_is_chosen_when_it_is_called_works(client):
    with Endpoint(finder) as server:
        chat = init_chat_model("openai:gpt-4o", configurable_fields=["model"], base_url=server.url, api_key=KEY)
        assert client(None, chat=chat).ask(tools=Echo(), tool_turns=2) == "yes"
    assert (name_of(chat), "tools" in server.requests[0]) == ("gpt-4o", True)


def test_a_fallback_gets_the_tools_and_its_signatures_and_is_priced_as_itself(client):
    with Endpoint([error(500, "down")]) as first, Anthropic(finder) as second:
        model = client(None, chat=openai_at(first).with_fallbacks([anthropic_at(second)]))
        assert model.ask(tools=Echo(), tool_turns=2) == "yes"
    assert (len(second.requests), second.refusals) == (2, [])
    assert model.exchanges.usage.cost == pytest.approx(second.bill)


def test_a_chain_that_gives_text_gets_its_tools_as_text(client):
    with Endpoint([{"tool_calls": [{"name": "find_class", "arguments": {"name": "Foo"}}]}, GOOD]) as server:
        assert client(None, chat=openai_at(server) | StrOutputParser()).ask(tools=Echo(), tool_turns=2) == "yes"
    assert 'find_class got {"name": "Foo"}' in server.prompts[1]


@pytest.mark.parametrize(
    "metadata", [{"finish_reason": "MAX_TOKENS"}, {"done_reason": "length"}, {"stopReason": "max_tokens"}]
)
def test_a_cut_off_reply_is_not_used_in_any_providers_words(client, metadata):
    chat = RunnableLambda(lambda _: AIMessage(json.dumps(GOOD), response_metadata=metadata))
    with pytest.raises(UnusableReply, match="cut off"):
        client(None, chat=chat).ask()


def test_a_prompt_that_gemini_blocks_is_named_as_filtered(client):
    blocked = AIMessage("", response_metadata={"prompt_feedback": {"block_reason": "SAFETY"}})
    with pytest.raises(UnusableReply, match="content filter"):
        client(None, chat=RunnableLambda(lambda _: blocked)).ask()


def test_a_passing_fault_is_retried_and_an_overflow_is_shrunk(client, waits):
    overflow = error(400, "This model's maximum context length is 4096 tokens.", code="context_length_exceeded")
    with Endpoint([error(429, "slow down", {"Retry-After": "3"}), overflow, GOOD]) as server:
        assert client(None, chat=openai_at(server)).ask(LONG) == "yes"
    assert waits == [3]
    assert len(server.prompts[2]) < 4096 * 3.5


def test_the_callers_own_exception_is_left_as_it_is(client):
    with pytest.raises(ZeroDivisionError):
        client(None, chat=RunnableLambda(lambda _: 1 / 0)).ask()


def test_what_is_no_model_is_refused_with_the_cause(client):
    with pytest.raises(UsageError, match="not str"):
        build_graph(model="gpt-4o")
    with pytest.raises(UsageError, match="gave a dict"):
        client(None, chat=RunnableLambda(lambda _: {})).ask()
