from functools import cache
from inspect import cleandoc

import pytest

from pracrepair.errors import BadReference
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.tools.debugger_tools import (
    compare_with_passing_run,
    evaluate_expression,
    force_branch,
    get_call_tree,
    get_value_origin,
)
from pracrepair.tools.runs import Runs
from tests.support.running import service_of
from tests.support.tracing import cases_project, mended_till, tracer_of


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with tracer_of(cases_project(tmp_path_factory)) as tracer:
        yield Runs(
            tracer,
            ["demo.TillTest#hundred"],
            mended_till(tracer),
            cache(lambda: measure_coverage(service_of(tracer.project))),
        )


@pytest.fixture
def hiding(runs):
    return Runs(runs.tracer, runs.targets, hidden=lambda path: path.endswith("Vault.java"))


@pytest.mark.jvm
def test_the_call_tree_has_arguments_and_results_and_folds_repeats(runs):
    assert get_call_tree(runs).splitlines() == [
        "Calls of TillTest#hundred, which fails with AssertionFailedError: expected: <180> but was: <90>",
        'TillTest#hundred() throws AssertionFailedError("expected: <180> but was: <90>")',
        "  TillTest#till(years=3, prices=[10, 20, 30, 40, 100]) returns "
        "Till{percent=10, password=<masked>, prices=ArrayList[10, 20, 30, 40, 100], ...}",
        "    Till#join(years=3)",
        "    Till#add(price=10)",
        "    Till#add(price=20) #2",
        "    [Till#add x2]",
        "    Till#add(price=100) #5",
        "  Till#total() returns 90",
        "    Till#discount(sum=100) returns 10 [+1 call]",
    ]


@pytest.mark.jvm
def test_the_call_tree_steps_into_a_method_but_not_into_a_hidden_file(runs, hiding):
    tree = cleandoc("""
        Till#discount(int) in TillTest#hundred: 1 invocation
        Called from Till#total < TillTest#hundred
        Till#discount(sum=100) returns 10""")
    assert get_call_tree(runs, method="discount") == f"{tree}\n  Vault#base() returns 100"
    assert get_call_tree(hiding, method="discount") == tree


@pytest.mark.jvm
def test_an_expression_is_evaluated_at_each_execution_and_may_throw(runs):
    assert evaluate_expression(runs, method="total", line=25, expression="100 / (price - 30)") == cleandoc("""
        Till#total() in TillTest#hundred: 1 invocation; 100 / (price - 30) before line 25
        Invocation 1: -5 -10, ArithmeticException("/ by zero") (thrown), 10 1""")


@pytest.mark.jvm
def test_an_expression_at_a_loop_sees_its_variable_in_the_patched_version_too(runs):
    shown = evaluate_expression(runs, method="total", line=26, expression='"€" + discount(price)', version="patched")
    assert shown.endswith('at the start of the body of line 26\nInvocation 1: "€1" "€2" "€3" "€4" "€10"')


@pytest.mark.jvm
def test_an_expression_that_changes_the_outcome_is_pointed_out(runs):
    shown = evaluate_expression(runs, method="total", line=29, expression="sum = 200")
    assert shown.splitlines()[1:] == [
        "Invocation 1: 200",
        "[The expression has side effects: with it the test passes.]",
    ]


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("nope", "nope does not compile at line 25: cannot find symbol, variable nope."),
        ("sum); reset(", "'sum); reset(' is not one Java expression. Write one, with no semicolon."),
        ("password.trim()", "The value of password is masked. Ask about something else."),
        ("vault.combination", "combination belongs to a file that is not shown. Ask about something else."),
    ],
)
def test_an_expression_that_cannot_or_may_not_be_evaluated_is_refused(hiding, expression, advice):
    with pytest.raises(BadReference) as error:
        evaluate_expression(hiding, method="total", line=25, expression=expression)
    assert str(error.value) == advice


@pytest.mark.jvm
def test_the_origin_of_the_failure_leads_to_the_branch_that_skipped_a_write(runs):
    assert get_value_origin(runs) == cleandoc("""
        TillTest#hundred() in TillTest#hundred: 1 invocation
        20 assertEquals(180, till.total()); (occurrence 1 of 1, in invocation 1)
        Till#total returns 90 <- Till#total line 30 return sum - off;
          sum=100 <- Till#total line 26 sum += price; [last of 4 writes here]
            because 25 if (price > 0 && price < 100) was true (price > 0 true, price < 100 true) with price=40
            price=40 <- Till#total line 24 for (int price : prices) [last of 4 writes here]
              prices=ArrayList[10, 20, 30, 40, 100] <- Till#add #5 line 13 prices.add(price); [last of 5 writes here]
                price=100 <- argument in TillTest#till line 12 till.add(price);
                  price=100 <- TillTest#till line 11 for (int price : prices) [last of 5 writes here]
                    prices=[10, 20, 30, 40, 100] <- argument in TillTest#hundred line 19 Till till = till(3, 10, 20, 30, 40, 100);
                prices=ArrayList[] <- not written in the traced methods
            sum=0 <- Till#total line 23 int sum = 0;
            line 26 skipped because 25 if (price > 0 && price < 100) was false (price > 0 true, price < 100 false) with price=100
          off=10 <- Till#total line 29 int off = discount(sum);
            Till#discount returns 10 <- Till#discount line 34 return sum * percent / vault.base();
              Vault#base returns 100 <- Vault#base line 7 return 100;
              sum=100 <- argument in Till#total line 29 int off = discount(sum);
              percent=10 <- Till#join line 18 percent = 10;
                because 17 if (years > 2) was true with years=3""")  # noqa: E501


@pytest.mark.jvm
def test_a_field_is_followed_into_the_method_that_wrote_it(runs):
    assert get_value_origin(runs, method="discount", line=34, variable="percent").splitlines()[2:] == [
        "percent=10 <- Till#join line 18 percent = 10;",
        "  because 17 if (years > 2) was true with years=3",
    ]


@pytest.mark.jvm
def test_the_nearest_passing_run_parts_at_the_faulty_branch(runs):
    assert compare_with_passing_run(runs, method="total") == cleandoc("""
        Till#total() in TillTest#hundred: 1 invocation
        Failing: invocation 1, Till#total() returns 90
        Nearest of 2 passing tests: TillTest#ninety, invocation 1, Till#total() returns 171
        At entry, failing vs passing: prices[4] 100 vs 90
        They part after 14 steps in common.
        Failing [round 5], with price=100:
          25 if (price > 0 && price < 100)  => false (price > 0 true, price < 100 false)
          24 for (int price : prices)  => false
          29 int off = discount(sum);  => off=10
        Passing [round 5], with price=90:
          25 if (price > 0 && price < 100)  => true (price > 0 true, price < 100 true)
          26 sum += price;  => sum=190
          24 for (int price : prices)  => false""")


@pytest.mark.jvm
def test_forcing_the_right_execution_of_a_branch_makes_the_test_pass_and_forcing_all_does_not(runs):
    failure = "fails with AssertionFailedError: expected: <180> but was: <90>"
    assert force_branch(runs, method="total", line=25) == (
        "25 if (price > 0 && price < 100) forced to true (occurrence 5 of 5, in invocation 1): "
        f"TillTest#hundred passes; otherwise it {failure}"
    )
    assert force_branch(runs, method="total", line=25, always=True) == (
        f"25 if (price > 0 && price < 100) negated at every execution: TillTest#hundred still {failure}"
    )


@pytest.mark.jvm
def test_a_line_without_a_condition_cannot_be_forced(runs):
    with pytest.raises(BadReference, match=r"Line 24 has no if or loop condition\. The lines that have one: 25\.$"):
        force_branch(runs, method="total", line=24)
