"""Servers that refuse, fail or cut things short, as real ones do."""

import time
from email.utils import formatdate

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.budget import BudgetSpent
from pracrepair.llm.reading import UnusableReply
from tests.support.echo import FIND, GOOD, Echo
from tests.support.endpoint import STALL, Endpoint, Raw, completion, error, prompt_of, tool_calls

GOOD_TEXT = '{"evidence": "e", "answer": "yes", "implication": "i"}'
LONG_CLASS = "# The code\n" + "".join(f"{n}| int field{n} = {n};\n" for n in range(3000)) + "\n# Your task\nAnswer."


def refusing(*names, status=400):
    def script(request):
        named = [name for name in names if name in request]
        return error(status, f"Unsupported parameter: '{named[0]}'", param=named[0]) if named else GOOD

    return script


@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        (["temperature"], {"max_completion_tokens"}),
        (["max_completion_tokens"], {"temperature", "max_tokens"}),
        (["max_completion_tokens", "max_tokens", "temperature"], set()),
    ],
)
def test_a_rejected_parameter_is_given_up_once_and_the_user_is_told(client, caplog, refused, kept):
    with Endpoint(refusing(*refused)) as server:
        model = client(server)
        assert [model.ask(), model.ask()] == ["yes", "yes"]
    assert len(server.requests) == len(refused) + 2
    assert server.requests[-1].keys() - {"model", "messages", "stream", "response_format"} == kept
    assert caplog.text.count("The model endpoint rejects") == len(refused)


def test_a_rejection_may_come_as_422(client):
    with Endpoint(refusing("max_completion_tokens", status=422)) as server:
        assert client(server).ask() == "yes"
    assert "max_tokens" in server.requests[1]


def test_a_reply_limit_that_is_ignored_is_sent_under_its_older_name(client, caplog):
    with Endpoint(lambda request: completion(GOOD_TEXT, usage=(100, request.get("max_tokens", 900)))) as server:
        model = client(server, reply_tokens=200)
        assert [model.ask(), model.ask(), model.ask()] == ["yes"] * 3
    assert [request.get("max_tokens") for request in server.requests] == [None, 200, 200]
    assert caplog.text.count("ignores max_completion_tokens") == 1


def test_a_reply_limit_that_is_too_high_is_lowered_and_not_dropped(client):
    complaint = "max_tokens is too large: 16000. This model supports at most 4096 completion tokens"
    with Endpoint([error(400, complaint), GOOD]) as server:
        client(server).ask()
    assert server.requests[1]["max_completion_tokens"] == 4096


def test_structured_output_steps_down_from_schema_to_json_mode_to_text(client):
    with Endpoint(refusing("response_format")) as server:
        assert client(server).ask() == "yes"
    assert [r.get("response_format", {}).get("type") for r in server.requests] == ["json_schema", "json_object", None]
    assert all("JSON" in prompt and '"implication"' in prompt for prompt in server.prompts)


def test_a_template_without_a_system_role_gets_one_user_message(client):
    with Endpoint([error(400, "System role not supported"), GOOD]) as server:
        client(server).ask()
    [message] = server.requests[1]["messages"]
    assert (message["role"], message["content"][:10]) == ("user", "You debug.")


def test_a_missing_field_is_asked_for_again_with_the_error(client):
    with Endpoint([{"evidence": "e", "answer": "no"}, f"Sure!\n```json\n{GOOD_TEXT}\n```"]) as server:
        assert client(server).ask() == "yes"
    assert "implication: Field required" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        completion(GOOD_TEXT, finish="length"),
        completion(GOOD_TEXT, finish="content_filter"),
        completion(None, refusal="I cannot help"),
        completion(None),
        completion(f"<think>Perhaps {GOOD_TEXT}"),
        completion(GOOD_TEXT + " " * 400_000),
    ],
    ids=["cut off", "filtered", "refused", "empty", "a draft in an open think block", "too long"],
)
def test_a_defective_reply_is_never_used_and_is_asked_for_only_twice_more(client, reply):
    with Endpoint([reply]) as server, pytest.raises(UnusableReply):
        client(server).ask()
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "fault",
    [
        error(503, "busy", code="server_is_overloaded"),
        error(408, "slow"),
        error(429, "too fast", code="rate_limit_exceeded"),
        Raw(502, "<html><h1>Bad gateway</h1></html>"),
        Raw(200, "<html>Please sign in</html>"),
        Raw(200, {"choices": None, "error": {"message": "upstream failed", "code": 502}}),
        Raw(200, {"choices": None}),
        Raw(200, {"choices": [{"message": {"content": "{"}, "error": {"code": 502, "message": "Provider failed"}}]}),
    ],
)
def test_a_passing_fault_is_retried(client, waits, fault):
    with Endpoint([fault, GOOD]) as server:
        assert client(server).ask() == "yes"
    assert len(waits) == 1


def test_retries_are_bounded_and_there_is_only_one_layer_of_them(client, waits):
    with Endpoint([error(503, "busy")]) as server, pytest.raises(EnvironmentFault, match=r"answered 503.*busy"):
        client(server, retries=2).ask()
    assert len(server.requests) == 3


def test_retry_after_is_honoured_in_seconds_in_milliseconds_and_as_a_date(client, waits):
    headers = [
        {"Retry-After": "7"},
        {"retry-after-ms": "250"},
        {"Retry-After": formatdate(time.time() + 100, usegmt=True)},
    ]
    with Endpoint([*(error(429, "slow down", one) for one in headers), GOOD]) as server:
        client(server).ask()
    assert waits[:2] == [7, 0.25]
    assert 30 < waits[2] <= 100


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (error(429, "quota", type="insufficient_quota", code="credit_balance_exhausted"), "out of credit"),
        (error(402, "Insufficient Balance"), "out of credit"),
        (error(401, "Incorrect API key provided: sk-secret-key"), "Check OPENAI_API_KEY"),
        (error(400, "Your credit balance is too low"), "out of credit"),
        (error(400, "It triggered the content management policy", code="content_filter"), "content filter blocked"),
        (error(400, "Your request was rejected as a result of our safety system"), "content filter blocked"),
        (error(400, "The system is being repaired"), "It said: .*being repaired"),
        (error(404, "no such model"), "Check --model"),
        (error(400, "something else"), "It said: .*something else"),
        (error(429, "slow down", {"Retry-After": "3600"}), "wait 3600 s"),
    ],
)
def test_a_final_fault_stops_at_once_names_the_setting_and_hides_the_key(client, monkeypatch, fault, advice):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-key")
    with Endpoint([fault]) as server, pytest.raises(EnvironmentFault, match=advice) as raised:
        client(server).ask()
    assert len(server.requests) == 1
    assert "sk-secret-key" not in str(raised.value)


def test_a_server_that_never_answers_is_given_up(client, waits):
    with Endpoint([STALL]) as server, pytest.raises(EnvironmentFault, match="did not answer in time"):
        client(server, request_timeout=0.3, retries=1).ask()


def test_a_stalled_request_ends_with_the_time_limit(client):
    with Endpoint([STALL]) as server, pytest.raises(BudgetSpent, match="time limit"):
        client(server, max_time=1, deadline=time.monotonic() + 1).ask()


def test_an_overflow_shrinks_the_prompt_to_the_stated_window_and_keeps_the_task(client):
    def script(request):
        too_long = len(prompt_of(request)) / 4 + request["max_completion_tokens"] > 4096
        return error(400, "This model's maximum context length is 4096 tokens.") if too_long else GOOD

    with Endpoint(script) as server:
        assert client(server).ask(LONG_CLASS) == "yes"
    assert len(server.requests) == 2
    assert "cut to fit the context window" in server.prompts[1]
    assert "# Your task\nAnswer." in server.prompts[1]


def test_a_prompt_that_the_server_cuts_in_silence_is_noticed_and_sent_again_shorter(client, caplog):
    def script(request):
        tokens = len(prompt_of(request)) // 4
        return completion(GOOD_TEXT.replace("yes", "guess" if tokens > 4096 else "yes"), usage=(min(tokens, 4096), 9))

    with Endpoint(script) as server:
        assert client(server).ask(LONG_CLASS) == "yes"
    assert "read only a part of the prompt" in caplog.text


def test_azure_is_addressed_by_deployment_with_its_own_key(client, monkeypatch):
    with Endpoint([GOOD]) as server:
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1"))
        monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
        monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
        assert client(None, model="mine").ask() == "yes"
    assert server.paths == ["/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == "azure-key"


def test_an_azure_gateway_with_only_the_versioned_api_is_still_reached(client, monkeypatch):
    with Endpoint(lambda _: GOOD if "/deployments/" in server.paths[-1] else error(404, "No resource")) as server:
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url.removesuffix("/v1"))
        monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
        assert client(None, model="mine").ask() == "yes"
    assert server.paths[:2] == ["/openai/v1/responses", "/openai/v1/chat/completions"]


def test_a_proxy_that_names_the_responses_api_and_lacks_it_gets_tools_as_text(client):
    def script(request):
        if "input" in request:
            return error(404, "Not found")
        return error(400, "Function tools are not supported. Use /v1/responses") if "tools" in request else GOOD

    with Endpoint(script) as server:
        assert client(server).ask(tools=Echo(), tool_turns=1) == "yes"
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("fault", "window"),
    [
        (error(429, "Request too large for gpt on tokens per min (TPM): Limit 10000, Requested 41000."), 10_000),
        (error(413, "Request too large for model on tokens per minute (TPM): Limit 6000, Requested 41000"), 6000),
        (error(400, "max_completion_tokens=16000 cannot be greater than max_model_len=8192"), 8192),
        (error(400, "max_tokens=16000 cannot be greater than max_model_len=max_total_tokens=8192"), 8192),
    ],
)
def test_a_limit_that_a_refusal_states_becomes_the_window(client, caplog, waits, fault, window):
    with Endpoint([fault, GOOD]) as server:
        assert client(server).ask(LONG_CLASS) == "yes"
    assert f"fitting prompts to {window:,} tokens" in caplog.text
    assert window / 2 < len(server.prompts[1]) / 3.5 + server.requests[1]["max_completion_tokens"] <= window
    assert waits == []


def test_a_wait_that_is_given_deep_in_the_body_is_honoured(client, waits):
    details = [{"violations": ["quota " * 200]}, {"@type": "google.rpc.RetryInfo", "retryDelay": "34s"}]
    with Endpoint([Raw(429, [{"error": {"message": "You exceeded your quota", "details": details}}]), GOOD]) as server:
        client(server).ask()
    assert waits == [34]


@pytest.mark.parametrize(("task", "result"), [(3400, 800), (1800, 2800)], ids=["a fall", "hidden by a long result"])
def test_a_task_that_is_dropped_in_a_tool_loop_is_noticed_and_the_blind_answer_is_not_used(client, task, result):
    class Wordy(Echo):
        def call(self, name, arguments):
            return "out " * result

    def ollama(request):
        system, *read = request["messages"]
        while (tokens := len(prompt_of({"messages": [system, *read]})) // 4 + 60) > 4096:
            del read[0]
        if len(request["messages"]) == 2:
            reply = tool_calls(FIND)
        else:
            reply = completion(
                GOOD_TEXT if "# Your task" in prompt_of({"messages": read}) else GOOD_TEXT.replace("yes", "?")
            )
        reply.body["usage"] = {"prompt_tokens": tokens, "completion_tokens": 20}
        return reply

    with Endpoint(ollama) as server:
        model = client(server)
        assert model.ask(f"# Code\n{'int ' * task}\n# Your task\nAnswer.", tools=Wordy(), tool_turns=2) == "yes"
    assert len(server.requests) == 3


def test_a_tool_result_of_few_tokens_for_its_length_is_not_taken_for_a_cut(client):
    class Indented(Echo):
        def call(self, name, arguments):
            return "        x\n" * 1000

    first = tool_calls(FIND)
    first.body["usage"] = {"prompt_tokens": 3000, "completion_tokens": 20}
    with Endpoint([first, completion(GOOD_TEXT, usage=(4600, 20))]) as server:
        client(server).ask(f"# Code\n{'int ' * 2600}\n# Your task\nAnswer.", tools=Indented(), tool_turns=2)
    assert len(server.requests) == 2
