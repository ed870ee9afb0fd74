"""Servers that refuse, fail or cut things short, as real ones do."""

import time
from email.utils import formatdate

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.llm.model import BudgetSpent
from pracrepair.llm.reading import UnusableReply
from tests.support.endpoint import STALL, Endpoint, Raw, completion, error, prompt_of

GOOD = {"evidence": "e", "answer": "yes", "implication": "i"}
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
        assert client(None, model="mine").ask() == "yes"
    assert server.paths == ["/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == "azure-key"
