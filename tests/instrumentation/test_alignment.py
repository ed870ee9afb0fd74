"""Properties of alignment, on generated methods and on runs through them that generated choices drive."""

from itertools import chain, repeat

from hypothesis import given
from hypothesis import strategies as st

from pracrepair.instrumentation.tracing.alignment import align, pair_sites, rounds_of
from pracrepair.instrumentation.tracing.sites import scopes_of
from pracrepair.instrumentation.tracing.trace_table import Invocation, Step, Trace
from pracrepair.source.sources import SourceFile
from pracrepair.testing.trace_diff import MOST_LINES, describe_difference
from pracrepair.values.records import TestResult

# Few different statements, so that many are alike.
simple = st.sampled_from(["a++;", "b = a + 1;", "f(a, b);"])
programs = st.recursive(
    st.lists(simple, min_size=1, max_size=3),
    lambda inner: st.lists(simple | st.tuples(st.sampled_from(["if", "while"]), inner), min_size=1, max_size=4),
    max_leaves=8,
)
choices = st.lists(st.booleans(), max_size=30)
gaps = st.sampled_from(["\n", " ", "\n\n// note\n", "\r\n\t"])


def source(program, gap):
    parts = (s if isinstance(s, str) else f"{s[0]} (a < b) {{{gap}{source(s[1], gap)}}}" for s in program)
    return "".join(part + gap for part in parts)


def run(program, decisions, gap="\n"):
    """The trace that the program leaves if its conditions go as decided, and then false. Also the true rounds."""
    text = f"class A {{{gap}void m() {{{gap}{source(program, gap)}}} }}"
    file = SourceFile("A.java", text.encode(), "UTF-8", "main")
    [scope] = scopes_of(file, file.outline.methods[0])
    invocation = Invocation(scope.method, 1, "main", 0, ended=1)
    outcomes, sites, rounds = chain(decisions, repeat(False)), iter(scope.sites), []

    def placed(block):
        return [(next(sites), None if isinstance(s, str) else placed(s[1])) for s in block]

    def execute(block, outer):
        for site, body in block:
            turn = 0
            while True:
                inner = (*outer, turn) if site.kind == "loop" else outer
                step = Step(site, invocation, len(rounds), {}, outcome=next(outcomes) if body else None)
                invocation.steps.append(step)
                rounds.append(inner)
                execute(body if step.outcome else [], inner)
                if site.kind != "loop" or not step.outcome:
                    break
                turn += 1

    execute(placed(program), ())
    result = TestResult(id="T#t", status="passed")
    return Trace("T#t", result, [invocation], invocation.steps, {scope.method: scope.sites}), rounds


def aligned(old, new):
    origins = pair_sites(*old.sites.values(), *new.sites.values())
    return align(old.steps, new.steps, origins), origins


@given(programs, choices)
def test_rounds_are_recovered_from_the_steps_alone(program, decisions):
    trace, rounds = run(program, decisions)
    assert rounds_of(trace.steps) == rounds


@given(programs, choices, gaps, gaps)
def test_layout_and_line_numbers_are_no_difference(program, decisions, one, other):
    told = describe_difference(run(program, decisions, one)[0], run(program, decisions, other)[0])
    assert told.endswith("No traced step or value differs.")


@given(programs, choices, programs, choices)
def test_any_two_runs_keep_every_step_once_and_in_order(one, its_decisions, other, decisions):
    old, new = run(one, its_decisions)[0], run(other, decisions)[0]
    pairs, origins = aligned(old, new)
    assert [step for step, _ in pairs if step] == old.steps
    assert [step for _, step in pairs if step] == new.steps
    assert all(origins[b.site] is a.site for a, b in pairs if a and b)
    assert len(describe_difference(old, new).splitlines()) <= MOST_LINES


@given(programs, choices, choices)
def test_two_runs_of_one_method_meet_at_every_statement_that_both_run_in_the_same_round(program, one, other):
    (old, old_rounds), (new, new_rounds) = run(program, one), run(program, other)
    old_places = {step: (step.site.rank, turn) for step, turn in zip(old.steps, old_rounds, strict=True)}
    new_places = {step: (step.site.rank, turn) for step, turn in zip(new.steps, new_rounds, strict=True)}
    matched = [(old_places[a], new_places[b]) for a, b in aligned(old, new)[0] if a and b]
    assert all(mine == theirs for mine, theirs in matched)
    assert len(matched) == len(set(old_places.values()) & set(new_places.values()))


@given(programs, choices, st.data())
def test_an_inserted_statement_is_the_only_difference(program, decisions, data):
    position = data.draw(st.integers(0, len(program)))
    longer = [*program[:position], "log();", *program[position:]]
    pairs, _ = aligned(run(program, decisions)[0], run(longer, decisions)[0])
    assert [(a, b and b.site.text) for a, b in pairs if not (a and b)] == [(None, "log();")]
