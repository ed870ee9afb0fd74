import pytest

from pracrepair.llm.reading import UnusableReply
from tests.support.echo import FIND, GOOD, Echo
from tests.support.endpoint import Endpoint, error, tool_calls


def converse(client, script):
    with Endpoint(script) as server:
        assert client(server).ask(tools=Echo(), tool_turns=3) == "yes"
    return server


def results(request):
    return [(m["tool_call_id"], m["content"]) for m in request["messages"] if m["role"] == "tool"]


def test_parallel_broken_and_repeated_calls_each_get_a_result(client):
    server = converse(client, [tool_calls(FIND, FIND, ("find_class", '{"name": ')), GOOD])
    assert results(server.requests[1]) == [
        ("call_0", 'find_class got {"name": "Foo"}'),
        ("call_1", "You made this call already; its result is above."),
        ("call_2", "Error: the arguments are not a JSON object."),
    ]
    assert server.requests[1]["messages"][2]["tool_calls"][2]["function"]["arguments"] == "{}"


def test_a_call_without_an_id_and_with_arguments_as_an_object_is_answered(client):
    reply = tool_calls(FIND)
    reply.body["choices"][0]["message"]["tool_calls"] = [{"function": {"name": "find_class", "arguments": FIND[1]}}]
    second = converse(client, [reply, GOOD]).requests[1]
    assert results(second) == [(second["messages"][2]["tool_calls"][0]["id"], 'find_class got {"name": "Foo"}')]


def test_a_call_that_the_server_left_in_the_text_is_run(client):
    text = '<tool_call>\n{"name": "find_class", "arguments": {"name": "Foo"}}\n</tool_call>'
    assert 'find_class got {"name": "Foo"}' in converse(client, [text, GOOD]).prompts[1]


def test_a_server_without_tool_calls_gets_the_text_protocol(client, caplog):
    call = {"tool_calls": [{"name": "find_class", "arguments": {"name": "Foo"}}]}
    server = converse(client, [error(400, "llama2 does not support tools"), call, GOOD])
    assert "tools" not in server.requests[1]
    assert "- find_class(name): Finds a class." in server.prompts[1]
    assert [m["role"] for m in server.requests[2]["messages"]] == ["system", "user", "assistant", "user"]
    assert server.requests[2]["messages"][3]["content"] == 'Result of find_class:\nfind_class got {"name": "Foo"}'
    assert "--enable-auto-tool-choice" in caplog.text


def test_reasoning_goes_back_with_its_tool_turn_even_from_a_new_process(client):
    with Endpoint([tool_calls(FIND, reasoning_content="hmm"), error(401, "expired"), GOOD]) as server:
        with pytest.raises(Exception, match="expired"):
            client(server).ask(tools=Echo(), tool_turns=3)
        assert client(server).ask(tools=Echo(), tool_turns=3) == "yes"
    assert server.requests[2]["messages"][2]["reasoning_content"] == "hmm"


def test_reasoning_is_left_out_for_a_server_that_forbids_it(client):
    script = [tool_calls(FIND, reasoning_content="hmm"), error(400, "reasoning_content is not allowed"), GOOD]
    assert "reasoning_content" not in converse(client, script).requests[2]["messages"][2]


def test_a_model_that_calls_tools_for_ever_is_stopped(client):
    with Endpoint([tool_calls(FIND)]) as server, pytest.raises(UnusableReply, match="no more tool calls"):
        client(server).ask(tools=Echo(), tool_turns=3)
    assert len(server.requests) == 6


def test_a_demand_for_reasoning_that_was_never_given_is_met_with_none_and_the_tools_stay(client):
    demand = error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    last = converse(client, [tool_calls(FIND), demand, GOOD]).requests[2]
    assert (last["messages"][2]["reasoning_content"], "tools" in last) == ("", True)
