import pytest

from pracrepair.llm.budget import BudgetSpent
from tests.support.endpoint import Endpoint, completion

GOOD = '{"evidence": "e", "answer": "yes", "implication": "i"}'
UNLISTED = "gpt-99"


def test_cost_comes_from_the_price_table(client):
    with Endpoint([completion(GOOD, usage=(1000, 100))]) as server:
        model = client(server, model="gpt-4o")
        model.ask()
    assert model.exchanges.usage.cost == pytest.approx(0.0035)


def test_an_unknown_price_is_reported_as_unknown_and_missing_counts_are_estimated(client):
    with Endpoint([completion(GOOD, usage=None)]) as server:
        model = client(server, model=UNLISTED)
        model.ask()
    assert model.exchanges.usage.tokens > 50
    assert str(model.exchanges.usage).endswith("cost unknown")


def test_a_cost_that_the_endpoint_states_is_believed(client):
    reply = completion(GOOD)
    reply.body["usage"]["cost"] = 0.125
    with Endpoint([reply]) as server:
        model = client(server)
        model.ask()
    assert model.exchanges.usage.cost == 0.125


@pytest.mark.parametrize(
    "limit",
    [
        {"max_cost": 0.025, "input_price": 0, "output_price": 10},
        {"max_cost": 0.2, "model": UNLISTED},
        {"max_tokens": 2210},
    ],
    ids=["cost", "cost at an unknown price", "tokens"],
)
def test_a_limit_is_checked_before_spending_and_holds_in_a_new_process(client, limit):
    with Endpoint([completion(GOOD, usage=(100, 1000))]) as server:
        model = client(server, **limit)
        assert [model.ask(), model.ask()] == ["yes", "yes"]
        with pytest.raises(BudgetSpent):
            client(server, **limit).ask("# Your task\nAnother.")
    assert len(server.requests) == 2


def test_a_node_that_runs_again_gets_its_stored_reply(client):
    with Endpoint([GOOD, GOOD.replace("yes", "other")]) as server:
        assert [client(server).ask(), client(server).ask()] == ["yes", "yes"]
    assert len(server.requests) == 1
