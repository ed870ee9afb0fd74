"""The closing texts of `fix` and `why`, word for word."""

import pytest

from pracrepair.report import closing, screen
from pracrepair.report.cause_text import diagnosis_screen
from pracrepair.runs import Run
from pracrepair.settings import Settings
from pracrepair.state import State, Trial
from pracrepair.values.decisions import SkepticalHypothesis
from pracrepair.values.records import BreakingChange, Cause, Reproduction, Suspect, Verdict, Witness

FEE = "src/main/java/shop/Fee.java"
DIFF = f"""diff --git a/{FEE} b/{FEE}
--- a/{FEE}
+++ b/{FEE}
@@ -10,5 +10,6 @@
 int of(int total) {{
-  if (total > 50)
+  if (total >= 50)
     return 0;
+  count++;
   return 4;
"""
CHANGE = BreakingChange(commit="a" * 40, message="Tidy the fees", paths=(FEE,), lies_in="production", diff=DIFF)
FAILING = Cause(
    tests=("shop.FeeTest#free", "shop.FeeTest#alsoFree"),
    status="unmended",
    failure="java.lang.AssertionError: expected:<0> but was:<4>",
    change=CHANGE,
    suspects=(Suspect(owner="shop.Fee", name="of", path=FEE, line=11, score=1, reasons=("ran last",)),),
    path="11 if (total > 50)  => false",
    origin="FeeTest#free: 1 invocation\n5 assertEquals(0, Fee.of(50));\nFee#of returns 4 <- line 13 return 4;",
)
HEAD = [
    "Fails     FeeTest#free and 1 more: AssertionError: expected:<0> but was:<4>",
    f'Commit    Broken by commit aaaaaaaaaa ("Tidy the fees"), in {FEE}.',
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path))
    return Run.new()


def closing_text(run, state):
    entries = [*closing.before_the_diff(state), screen.diff("(stdout)"), *closing.after_the_diff(run, state)]
    return screen.as_text(entries).replace(run.id, "RUN").splitlines()


def repaired(patch, status, **more):
    cause = FAILING.model_copy(update={"status": "mended", "explanation": patch.explanation})
    causes = [cause.model_copy(update={"status": "lead"}) if status == "lead" else cause]
    passed = patch.model_copy(update={"verdict": Verdict(outcome="plausible")})
    return State(project=".", status=status, causes=causes, targets=list(cause.tests), trials=[passed], **more)


def test_a_repair_ends_with_the_fault_the_commit_the_evidence_the_diff_the_checks_and_the_next_step(run):
    why = SkepticalHypothesis(faulty_behaviour="", evidence="total=50", root_cause="50 is left out.", suggestion="")
    state = repaired(
        Trial(origin="model", diff=DIFF, hypothesis=why),
        "plausible",
        settings=Settings(model="m"),
        witnesses=[Witness(call="Fee.of(50)", before="4", after="0")],
        checked=["The targets pass."],
        doubts=["It counts."],
    )
    heading, *rows = closing_text(run, state)
    assert heading.startswith("A plausible patch (0 s, 0 requests")
    assert rows == [
        HEAD[0],
        f"Where     {FEE}:11 (also 13)",
        "Why       50 is left out.",
        HEAD[1],
        "Evidence  total=50",
        "(stdout)",
        "Changes   `Fee.of(50)` returned 4, and now returns 0",
        "Checked   The targets pass.",
        "Doubt     It counts.",
        "Next      Read it, then write it with `pracrepair apply RUN`.",
    ]


def test_a_leads_evidence_is_the_run_of_the_method_that_it_changes(run):
    difference = (
        "Trace diff of FeeTest#free\nThe test fails -> passes\n  - 12 x();\n  ! 11 if (total >= 50): false -> true"
    )
    patch = Trial(origin="patterns", diff=DIFF, explanation="From fix patterns.", trace_diff=difference)
    assert closing_text(run, repaired(patch, "lead", lead="-old\n+new\n")) == [
        "A lead, not a repair (0 s)",
        HEAD[0],
        f"Where     {FEE}:11 (also 13)",
        HEAD[1],
        "Evidence  line 11 if (total >= 50): false -> true",
        "Patch     From fix patterns.",
        f"Lead      {closing.UNJUDGED_LEAD}",
        "-old",
        "+new",
        "(stdout)",
        "Next      Nothing was written. If it is right, write it with `pracrepair apply --guess RUN`.",
    ]


def test_a_run_with_no_patch_gives_its_reason_once(run):
    cause = FAILING.model_copy(update={"explanation": "No patch: the time is up."})
    rows = closing_text(run, State(project=".", status="unrepaired", reason="the time is up", causes=[cause]))
    assert [row for row in rows if "time is up" in row] == ["Result    No patch: the time is up."]
    assert rows[-1] == "Next      `pracrepair show RUN` tells what was tried."


def test_why_ends_with_the_suspect_the_commits_lines_and_the_values():
    assert screen.as_text(diagnosis_screen([FAILING])).splitlines() == [
        "2 failing tests",
        HEAD[0],
        f"Suspect   Fee#of at {FEE}:11",
        HEAD[1],
        "          -  if (total > 50)",
        "          +  if (total >= 50)",
        "          +  count++;",
        "Evidence  5 assertEquals(0, Fee.of(50));",
        "          Fee#of returns 4 <- line 13 return 4;",
        "Next      `pracrepair fix` looks for a patch. `pracrepair why --verbose` shows the failing run.",
    ]


def test_verbose_adds_the_reasons_and_the_failing_path():
    text = screen.as_text(diagnosis_screen([FAILING], verbose=True))
    assert f"Fee#of at {FEE}:11; ran last" in text
    assert "The failing path:\n          11 if (total > 50)  => false" in text


def test_a_hundred_causes_are_a_count_and_the_first_few():
    others = [Cause(tests=(f"shop.T{n}#t",), status="not attempted", failure="Boom") for n in range(99)]
    rows = screen.as_text(diagnosis_screen([FAILING, *others])).splitlines()
    assert rows[0] == "101 failing tests, with 100 causes"
    assert rows[-5:-1] == [
        "Also      T0#t: Boom (not attempted)",
        "          T1#t: Boom (not attempted)",
        "          T2#t: Boom (not attempted)",
        "          and 96 more, which --verbose and --json list",
    ]


def test_a_flaky_test_comes_with_its_cause_and_the_command_that_repeats_it():
    found = Reproduction(
        kind="order", under="after=a.B#c", culprit="B#c sets Tax.rate", failed=9, runs=9, at_fault="test"
    )
    cause = FAILING.model_copy(update={"reproduction": found, "change": None})
    assert screen.as_text(diagnosis_screen([cause])).splitlines()[2:] == [
        "Cause     Order: B#c sets Tax.rate. The test is at fault.",
        "Repeat    This failed 9 of 9 times:",
        "          pracrepair test --test 'shop.FeeTest#free' --under 'after=a.B#c'",
        "Next      `pracrepair fix --test 'shop.FeeTest#free' --update-tests` looks for a patch. "
        "`pracrepair why --verbose` shows the failing run.",
    ]


def test_tests_that_one_patch_mends_are_one_entry(run):
    state = repaired(Trial(origin="model", diff=DIFF), "plausible")
    state.causes.append(Cause(tests=("shop.OtherFeeTest#free",), status="mended"))
    rows = closing_text(run, state)
    assert rows[1].startswith("Fails     FeeTest#free and 2 more: ")
    assert "OtherFeeTest" not in "".join(rows)
