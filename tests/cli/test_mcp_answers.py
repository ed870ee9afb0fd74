import json

from pracrepair.cli.mcp_answers import MOST_CHARACTERS, ToolResult


def test_a_short_answer_stays_as_it_is():
    answer = ToolResult("1 failing", {"failing": ["a.T#b"], "passed": 3})
    assert answer.bounded() == answer


def test_a_long_list_is_cut_and_what_it_lost_is_counted():
    failing = [f"shop.ManyTest#case{number}" for number in range(5000)]
    short = ToolResult("", {"failing": failing, "passed": 3}).bounded().structured
    assert short == {"failing": failing[:50], "passed": 3, "omitted": {"failing": 4950}}


def test_both_forms_keep_their_ends_within_the_bound():
    text = f"verdict {'x' * 100_000} doubt"
    short = ToolResult(text, {"causes": [{"path": text, "tests": [text] * 9}] * 20}).bounded()
    assert max(len(short.text), len(json.dumps(short.structured))) <= MOST_CHARACTERS
    for cut in (short.text, short.structured["causes"][0]["path"]):
        assert cut.startswith("verdict") and cut.endswith("doubt") and "characters left out" in cut
    assert len(short.structured["causes"]) + short.structured["omitted"]["causes"] == 20
