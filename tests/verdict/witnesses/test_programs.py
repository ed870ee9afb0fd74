"""Cutting, varying and shrinking programs, with no JVM."""

from hypothesis import given, strategies

from pracrepair.source.sources import SourceFile, Sources
from pracrepair.verdict.revision import revisions
from pracrepair.verdict.witnesses.outcomes import CallOutcome, Difference, ProgramRun
from pracrepair.verdict.witnesses.programs import ProgramStep, literals, text_in, text_token
from pracrepair.verdict.witnesses.seeds import Recording, Seed
from pracrepair.verdict.witnesses.shrinking import shrunk
from pracrepair.verdict.witnesses.varying import Variation
from pracrepair.verdict.witnesses.vocabulary import Vocabulary, vocabulary_of

CART = ProgramStep("new", "p.Cart", "<init>", "()V")


def add(cart, name, count):
    return ProgramStep("call", "p.Cart", "add", "(Ljava/lang/String;B)V", (f"R{cart}", text_token(name), f"B{count}"))


def total(cart):
    return ProgramStep("call", "p.Cart", "getTotal", "()I", (f"R{cart}",))


@given(strategies.text())
def test_any_text_is_one_word_of_ascii_and_comes_back_in_the_units_of_java(text):
    token = text_token(text)
    assert token.isascii()
    assert token.isprintable()
    assert text_in(token).encode("utf-16", "surrogatepass") == text.encode("utf-16")


def test_a_seed_has_what_changed_its_objects_and_not_other_objects_or_earlier_questions():
    steps = [CART, CART, add(0, "other", 1), add(1, "tea", 2), total(1), add(1, "jam", 3), total(1)]
    roles = ["setup"] * 6 + ["reached"]
    recording = Recording(f"p.T#t\t1\t{role}\t{step}" for role, step in zip(roles, steps, strict=True))
    [seed] = recording.seeds(lambda test: True, 10)
    assert (seed.program, seed.focus) == ((CART, add(0, "tea", 2), add(0, "jam", 3), total(0)), 3)


def test_neighbours_keep_each_type_and_take_up_the_values_of_the_code():
    seed = Seed((CART, add(0, "tea", 120)), 1, "p.T#t")
    programs = Variation([seed], Vocabulary((77,), ("coupon",)), {}).around(seed, 400)
    tokens = {token for program in programs for _, _, token in literals(program)}
    assert {"N", "T", "B0", "B-120", "B121", "B127", "B-128", "B77"} <= tokens
    assert any("coupon" in token for token in tokens)
    assert all(-128 <= int(token[1:]) <= 127 for token in tokens if token[0] == "B")
    assert programs == Variation([seed], Vocabulary((77,), ("coupon",)), {}).around(seed, 400)


def test_the_vocabulary_has_the_documentation_and_named_constants_and_no_path():
    code = """class A { static final int MOST = 0x20; int other = 999;
      /** Free from 50, or with {@code VIP}. */ int fee(String s) { return s.equals("/etc/x") ? MOST : '\\n'; } }"""
    sources = Sources([SourceFile("A.java", code.encode(), "utf-8", "main")])
    found = vocabulary_of(revisions(sources, {"A.java": code.replace("MOST :", "MOST + 7 :").encode()}))
    assert (set(found.numbers), set(found.texts)) == ({7, 32, 50}, {"VIP", "\n"})


def test_shrinking_drops_steps_and_letters_while_the_kind_of_change_stays():
    def compare(programs):
        showing = (p for p in programs if p[-1].name == "getTotal" and any("!" in token for _, _, token in literals(p)))
        return {program: Difference(program, CallOutcome("=1"), CallOutcome("=2")) for program in showing}

    program = (CART, add(0, "tea", 2), add(0, "green jam! sweet", 99), total(0))
    [smallest] = shrunk([Difference(program, CallOutcome("=1"), CallOutcome("=2"))], compare)
    assert smallest.program == (CART, add(0, "!", 0), total(0))


def test_a_difference_leaves_out_steps_that_threw_and_passes_over_noise():
    program = (CART, add(0, "", 1), total(0))
    before, after = (ProgramRun(program, f'O\nXjava.lang.Error p.Cart#add "no"\n={sum_}') for sum_ in (1, 2))
    assert [difference.program for difference in before.differences(after)] == [(CART, total(0))]
    assert list(before.differences(after, noisy={total(0).member})) == []
