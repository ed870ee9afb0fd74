from inspect import cleandoc

import pytest

from pracrepair.errors import BadReference
from pracrepair.eval.released import make_project, released_bug
from pracrepair.testing.trace_diff import describe_trace_diff
from pracrepair.tools.runs import Runs
from pracrepair.tools.trace_tools import get_execution_path, get_runtime_values, get_state_at_statement
from tests.support.tracing import cases_project, edited, mended_till, tracer_of

pytestmark = pytest.mark.jvm

SEVEN_FILES = "org.apache.commons.compress.archivers.sevenz.SevenZOutputFileTest#testSevenEmptyFiles"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with tracer_of(cases_project(tmp_path_factory)) as tracer:
        yield Runs(tracer, ["demo.TillTest#hundred"], mended_till(tracer))


def test_the_path_folds_the_rounds_of_a_loop_that_go_alike(runs):
    assert get_execution_path(runs, method="Till#total") == cleandoc("""
        Till#total() in TillTest#hundred: 1 invocation
        Invocation 1 from TillTest.java:20
        23 int sum = 0;  => sum=0
          24 for (int price : prices)  => true; price=10 [round 1]
          25 if (price > 0 && price < 100)  => true (price > 0 true, price < 100 true)
          26 sum += price;  => sum=10
          [rounds 2-4 go like round 1; then sum=100, price=40]
          24 for (int price : prices)  => true; price=100 [round 5]
          25 if (price > 0 && price < 100)  => false (price > 0 true, price < 100 false)
          24 for (int price : prices)  => false [round 6]
        29 int off = discount(sum);  => off=10
        30 return sum - off;
        returns 90""")


def test_a_method_that_the_test_never_calls_is_said_to_be_so(runs):
    assert get_execution_path(runs, method="reset") == "Till#reset() in TillTest#hundred: never called"


def test_values_come_with_the_lines_that_wrote_them_in_either_version(runs):
    assert get_runtime_values(runs, method="total", variable="sum") == cleandoc("""
        Till#total() in TillTest#hundred: 1 invocation; sum
        Invocation 1: 0 (line 23), 10 30 60 100 (line 26)""")
    assert get_runtime_values(runs, method="total", variable="sum", version="patched") == cleandoc("""
        Till#total() in TillTest#hundred, patched: 1 invocation; sum
        Invocation 1: 0 (line 25), 10 30 60 100 200 (line 28)""")


def test_fields_their_parts_and_results_have_values_too(runs):
    assert get_runtime_values(runs, method="add", variable="prices", invocation=2) == cleandoc("""
        Till#add(int) in TillTest#hundred: 5 invocations; prices
        Invocation 2:
          at entry: ArrayList[10]
          line 13: prices=ArrayList[10, 20]""")
    assert get_runtime_values(runs, method="add", variable="this.prices.size()", line=13, invocation=5).endswith(": 5")
    assert get_runtime_values(runs, method="total", variable="return").endswith("\nInvocation 1: 90")


def test_the_state_is_that_before_the_chosen_execution(runs):
    assert get_state_at_statement(runs, method="total", line=26, occurrence=2) == cleandoc("""
        Till#total() in TillTest#hundred: 1 invocation
        26 sum += price;  => sum=30
        Before it (occurrence 2 of 4, in invocation 1):
        sum = 10
        price = 20
        this.prices = ArrayList[10, 20, 30, 40, 100]
        this.vault = Vault{combination=4711}
        this.percent = 10
        this.password = <masked>""")


def test_a_long_run_says_what_was_dropped_and_stays_short(runs):
    shown = get_execution_path(Runs(runs.tracer, ["demo.Extremes#overflow"]), method="dive").splitlines()
    assert shown[0].endswith("invocations; the last in full, any other with invocation=N")
    assert shown[1].endswith("events in the middle of this long run were dropped; its start and end are kept.]")
    assert shown[2].endswith(": depth=0; throws StackOverflowError")
    assert len(shown) < 20


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        (get_execution_path, {"invocation": 2}, "The trace has no invocation 2 of Till#total(). Choose from 1."),
        (get_execution_path, {"page": 2}, "There is no page 2: there is only page 1."),
        (
            get_execution_path,
            {"test": "Absent#zzz"},
            "The build ran no test named Absent#zzz. Write it as pkg.Class or pkg.Class#method. "
            "Failing: TillTest#hundred.",
        ),
        (
            get_runtime_values,
            {"variable": "summ"},
            "No value of summ was recorded. Choose from this, sum, price, off, prices, vault, percent, password.",
        ),
        (
            get_runtime_values,
            {"variable": "vault.code"},
            "No value of vault.code was recorded. Choose from vault.combination.",
        ),
        (
            get_state_at_statement,
            {"line": 3},
            "Till#total() has no statement at line 3. Its statements begin at lines 23-26, 29-30.",
        ),
        (get_state_at_statement, {"line": 26, "occurrence": 9}, "There is no occurrence 9: line 26 runs 4 times."),
        (
            get_state_at_statement,
            {"line": 26, "test": "TillTest.empty"},
            "Line 26 does not run. The lines that run are 23-24, 29-30.",
        ),
    ],
)
def test_an_error_states_the_valid_choices(runs, tool, arguments, advice):
    with pytest.raises(BadReference) as error:
        tool(runs, method="total", **arguments)
    assert str(error.value) == advice


def test_there_is_no_patched_version_before_a_patch(runs):
    with pytest.raises(BadReference, match="There is no patched version yet"):
        get_execution_path(Runs(runs.tracer, runs.targets), method="total", version="patched")


def test_a_hidden_file_is_not_traced_and_its_objects_and_lines_are_not_shown(runs):
    hiding = Runs(runs.tracer, runs.targets, hidden=lambda path: path.endswith(("Vault.java", "TillTest.java")))
    with pytest.raises(BadReference, match="The project has no class Vault"):
        get_execution_path(hiding, method="Vault#base")
    assert "this.vault = Vault\n" in get_state_at_statement(hiding, method="total", line=30)
    assert get_execution_path(hiding, method="total").splitlines()[1] == "Invocation 1"


def test_the_trace_diff_gives_the_branch_the_added_step_and_the_values(runs):
    assert describe_trace_diff(runs.tracer, runs.targets[0], runs.patched).splitlines() == [
        "Trace diff of TillTest#hundred, original -> patched",
        "The test fails with AssertionFailedError: expected: <180> but was: <90> -> passes",
        "! branch, ~ values, - no longer run, + newly run; line numbers are the patched file's except after -",
        "Till#total() invocation 1:",
        "  ! 27 if (price > 0 && price <= 100) (was if (price > 0 && price < 100)) [round 5]: "
        "false -> true (price > 0 true, price <= 100 true) with price=100",
        "  + 28 sum += price; [round 5]  sum=100, price=100",
        "  ~ 31 int off = discount(sum);: off 10 -> 20",
        "  ~ 32 return sum - off;: sum 100 -> 200, off 10 -> 20",
        "  ~ returns 90 -> returns 180",
    ]


def test_shifted_lines_and_new_spacing_are_no_change(runs):
    changes = edited(
        runs.tracer, "Till.java", "int sum = 0;", "// one\n\n int sum=0;", "sum += price", "sum +=\n price"
    )
    assert describe_trace_diff(runs.tracer, runs.targets[0], changes) == cleandoc("""
        Trace diff of TillTest#hundred, original -> patched
        The test still fails with AssertionFailedError: expected: <180> but was: <90>
        No traced step or value differs.""")


def test_the_trace_diff_names_new_methods_and_new_code_that_never_runs(runs):
    guard = "if (isOdd(sum)) {\n sum++;\n }\n return sum - off;\n }\n boolean isOdd(int n) {\n return n % 2 == 1;"
    shown = describe_trace_diff(
        runs.tracer, runs.targets[0], edited(runs.tracer, "Till.java", "return sum - off;", guard)
    )
    assert shown.splitlines()[2] == "New or changed, but never run: line 31"
    assert shown.splitlines()[4:] == [
        "Till#total() invocation 1: + 30 if (isOdd(sum))  sum=100  false",
        "Till#isOdd(n=100) invocation 1: + newly called; it returns false",
    ]


@pytest.fixture(scope="module")
def compress(tmp_path_factory):
    with tracer_of(make_project(released_bug("Compress-21"), tmp_path_factory.mktemp("compress"))) as tracer:
        yield Runs(tracer, [SEVEN_FILES], edited(tracer, "SevenZOutputFile.java", "shift == 0", "shift < 0"))


@pytest.mark.parametrize(
    ("version", "variable", "line", "values"),
    [
        ("original", "cache", 638, "128 192 224 240 248 252 254 128"),
        ("original", "shift", 639, "6 5 4 3 2 1 0 6"),
        ("patched", "cache", 638, "128 192 224 240 248 252 254 255"),
        ("patched", "shift", 639, "6 5 4 3 2 1 0 -1"),
    ],
)
def test_write_bits_of_compress_21_has_the_known_values(compress, version, variable, line, values):
    shown = get_runtime_values(
        compress, method="writeBits", variable=variable, line=line, invocation=1, version=version
    )
    assert shown.splitlines()[1:] == [f"Invocation 1: {values}"]


def test_the_three_calls_of_write_bits_are_kept_apart(compress):
    assert get_runtime_values(compress, method="writeBits", variable="cache", line=638).splitlines()[1:] == [
        "Invocation 1: 128 192 224 240 248 252 254 128",
        "Invocation 2: 0 64 96 112 120 124 126 128",
        "Invocation 3: 128 x7 0",
    ]


def test_the_diff_of_the_half_fix_shows_the_changed_branch_and_the_stray_last_write(compress):
    shown = describe_trace_diff(compress.tracer, SEVEN_FILES, compress.patched).splitlines()
    assert len(shown) < 30
    assert shown[1].endswith("Unknown property 128 -> fails with IOException: Badly terminated header")
    assert shown[4] == "  ! 640 if (shift < 0) (was if (shift == 0)) [round 7]: true -> false with shift=0"
    assert shown[11] == "  + 641 header.write(cache); [round 8]  cache=255"
    assert shown[14] == "  ~ 647 header.write(cache);: cache 128 -> 0, header.out.buf[1] -128 -> 0"
