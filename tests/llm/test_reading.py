import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pracrepair.llm.messages import Reply
from pracrepair.llm.reading import UnusableReply, calls_in_text, read_decision
from pracrepair.llm.schemas import strict_schema
from pracrepair.values import decisions
from pracrepair.values.decisions import Answer

prose = st.text(st.sampled_from("ab {}[]:,.\n`"), max_size=30)
answers = st.builds(Answer, evidence=st.text(), answer=st.text(), implication=st.text())
fragments = st.lists(
    st.sampled_from(['{"', '"', "}", "[", "]", ":", ",", "name", "tool_calls", "answer", "\\ud800", "1"])
)


@given(answers, answers, prose, prose, st.booleans(), st.booleans())
def test_an_answer_is_found_through_thinking_prose_and_fences(answer, draft, before, after, fenced, thinks):
    body = f"```json\n{answer.model_dump_json(indent=2)}\n```" if fenced else answer.model_dump_json()
    thinking = f"<think>\n{draft.model_dump_json()}\n</think>" if thinks else ""
    assert read_decision(Reply(content=thinking + before + body + after), Answer) == answer


@given(fragments)
def test_any_text_gives_a_decision_or_a_complaint_and_never_a_crash(parts):
    text = "".join(parts)
    assert all(isinstance(call.arguments, str) for call in calls_in_text(text))
    with contextlib.suppress(UnusableReply):
        assert read_decision(Reply(content=text), Answer).model_dump_json()


def test_raw_line_breaks_and_half_a_surrogate_pair_in_a_string_are_tolerated():
    text = '{"evidence": "a\nb", "answer": "\\ud83d", "implication": ""}'
    assert read_decision(Reply(content=text), Answer) == Answer(evidence="a\nb", answer="?", implication="")


@pytest.mark.parametrize("name", ["Question", "Answer", "SkepticalHypothesis", "Patch", "FurtherTests", "SoundTests"])
def test_every_schema_is_within_the_strict_subset(name):
    def check(node):
        assert node.keys() <= {
            "title",
            "type",
            "enum",
            "anyOf",
            "items",
            "properties",
            "required",
            "additionalProperties",
        }
        if "properties" in node:
            assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
        for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])):
            check(child)

    check(strict_schema(getattr(decisions, name)))
