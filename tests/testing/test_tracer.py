import pytest

from pracrepair.errors import EditRejected, EnvironmentFault
from pracrepair.instrumentation.tracing.trace_text import remarks
from pracrepair.instrumentation.tracing.values import look_up
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.toolchain.agent import Agent
from tests.support.build_tools import jdk_home
from tests.support.projects import maven_project
from tests.support.running import baseline_of, service_of
from tests.support.tracing import cases_project, edited, sample_files, tracer_of

pytestmark = pytest.mark.jvm

ORDINARY = (
    "touchy library logIn uncaught swallowed beforeSuper onPool oneLine saved moved even"
    " unchanged fromTheFuture untraced"
)


@pytest.fixture(scope="module")
def tracer(tmp_path_factory):
    with tracer_of(cases_project(tmp_path_factory)) as tracer:
        yield tracer


@pytest.fixture(scope="module")
def traces(tracer):
    """All methods over all ordinary tests, in one JVM of a project that runs its tests in parallel."""
    baseline_of(tracer.project)  # A trace is compared with the build's results only if those are known.
    sources = tracer.project.sources
    methods = [*sources.file("Cases.java").outline.methods, sources.method("Saved#twice")]
    tests = [*(f"demo.CasesTest#{name}" for name in ORDINARY.split()), "demo.SetUpTest"]
    return {test.rpartition("#")[2]: trace for test, trace in tracer.trace(tests, methods).items()}


def trace_of(tracer, test, *methods, **settings):
    test = f"demo.{test}"
    return tracer.trace([test], list(map(tracer.project.sources.method, methods)), **settings)[test]


def texts(state):
    return {name: str(value) for name, value in state.items()}


def stored_bytes(tracer):
    return b"".join(file.read_bytes() for file in (tracer.project.scratch / "traces").glob("*/output/*/*"))


def test_jdk_values_read_well_and_objects_stop_at_depth_three(traces):
    assert texts(traces["library"].invocations[0].steps[-1].before) == {
        "list": 'ArrayList["a", "b\\n"]',
        "map": 'TreeMap{"k"=[1, 2], "z"=1.5}',
        "stack": "Stack[7]",
        "bits": "BitSet{0, 2}",
        "builder": 'StringBuilder"é\\""',
        "price": "BigDecimal(1.50)",
        "unit": "Optional{value=DAYS}",
        "counter": "AtomicInteger{value=3}",
        "date": "Date(1970-01-01T00:00:00Z)",
        "day": "LocalDate(2020-02-29)",
        "chain": "Link{next=Link{next=Link{next=Link{...}, depth=3}, depth=2}, depth=1}",
    }


def test_values_are_typed_and_their_parts_can_be_looked_up(traces):
    state = traces["library"].invocations[0].steps[-1].before
    wanted = ("chain.next.depth", "list[0]", "list.size()", 'map["z"]', "unit.value", "stack[0]")
    assert [look_up(state, expression).scalar for expression in wanted] == [2, "a", 2, 1.5, "DAYS", 7]
    assert look_up(state, "chain.absent") is None


def test_reading_values_calls_no_user_code_and_survives_cycles(traces):
    assert traces["touchy"].result.status == "passed"
    last = traces["touchy"].invocations[0].steps[-1].before
    assert str(last["one"]) == str(last["wrapped"]) == "Touchy{next=Touchy{...}}"
    assert str(last["sorted"]) == "TreeSet[Touchy{next=Touchy{...}}]"


def test_the_program_gains_no_member_no_open_package_and_keeps_its_own_old_asm(traces):
    assert traces["unchanged"].invocations
    assert traces["unchanged"].result.status == "passed"


def test_an_outcome_that_differs_from_the_builds_is_noted(traces):
    assert "The test failed while traced alone, but passes in the build." in traces["untraced"].notes


def test_a_class_file_newer_than_asm_is_reported_and_the_run_goes_on(traces):
    assert traces["fromTheFuture"].result.status == "passed"
    [note] = traces["fromTheFuture"].notes
    assert note.startswith("demo.Cases could not be instrumented: java.lang.IllegalArgumentException: Unsupported")


def test_secrets_are_masked_before_they_reach_a_file_but_a_plain_token_is_not(tracer, traces):
    assert texts(traces["logIn"].invocations[0].steps[-1].before) == {
        "accessToken": "<masked>",
        "account": 'Account{user="ada", password=<masked>, api_key=<masked>, token="PLUS"}',
        "headers": 'Map{"Authorization"=<masked>}',
        "url": '"db://host?key=<masked>"',
    }
    assert b"PLUS" in stored_bytes(tracer)
    assert b"hunter2" not in stored_bytes(tracer)


@pytest.mark.parametrize("test", ["uncaught", "swallowed", "demo.SetUpTest"])
def test_the_throwing_line_is_recorded(traces, test):
    invocation = traces[test].invocations[-1]
    [step] = invocation.steps
    assert step.site.text == "return text.length();"
    assert step.thrown.type == invocation.thrown.type == "java.lang.NullPointerException"


def test_a_caller_that_swallows_an_exception_shows_where_it_struck(traces):
    caller, callee = traces["swallowed"].invocations
    assert [(step.site.text, step.thrown is not None) for step in caller.steps] == [
        ("return length(null);", True),
        ("catch (NullPointerException ignored)", False),
        ("return -1;", False),
    ]
    assert (caller.returned.scalar, caller.thrown, callee.parent) == (-1, None, caller)


def test_a_constructor_can_throw_before_its_super_call(traces):
    [invocation] = traces["beforeSuper"].invocations
    assert texts(invocation.steps[0].before) == {"depth": "null"}
    assert invocation.thrown.type == "java.lang.NullPointerException"


def test_events_on_other_threads_belong_to_the_running_test(tracer, traces):
    half = tracer.project.sources.method("Cases#half")
    [pooled], [moved] = traces["onPool"].of(half), traces["moved"].of(half)
    assert (pooled.thread, pooled.arguments["number"].scalar) == ("pooled", 8)
    assert (moved.thread.startswith("junit-timeout"), moved.arguments["number"].scalar) == (True, 6)


def test_coverage_keeps_apart_tests_that_the_build_runs_in_parallel(tracer):
    half = tracer.project.sources.method("Cases#half")
    covering = measure_coverage(service_of(tracer.project)).tests_covering(
        half.path, range(half.first_line, half.last_line + 1)
    )
    assert covering == {f"demo.CasesTest#{name}" for name in ("onPool", "moved", "even")}


def test_a_parameterized_test_is_traced_in_its_failing_case(traces):
    assert [invocation.arguments["number"].scalar for invocation in traces["even"].invocations] == [5]


def test_statements_overloads_and_lambdas_on_one_line_are_told_apart(traces):
    steps = [(str(step.invocation.method), step.site.text) for step in traces["oneLine"].steps]
    assert steps[:4] == [
        ("Cases#pick(int)", "if (a > 0)"),
        ("Cases#pick(int)", "a--;"),
        ("Cases#pick(int)", "return a;"),
        ("Cases#pick(long)", "return 2;"),
    ]
    lambdas = [invocation for invocation in traces["oneLine"].invocations if invocation.is_lambda]
    assert [(one.steps[0].site.text, one.returned.scalar) for one in lambdas] == [
        ("n * 2", 4),
        ("n > 2", True),
        ("n + 1", 5),
    ]


def test_tabs_crlf_and_wide_characters_do_not_shift_statements(traces):
    steps = traces["saved"].steps
    assert [step.site.text[:8] for step in steps] == ["int n = ", "if (n > ", "n *= 2;", "return n"]
    assert (steps[1].outcome, steps[1].conditions) == (True, [("n > 0", True), ('!s.equals("😀")', True)])


def test_a_method_that_grows_too_large_falls_back_and_says_so(tracer):
    trace = trace_of(tracer, "CasesTest#big", "Big#medium", "Big#huge")
    medium, huge = trace.invocations
    assert trace.notes == [
        "Big#medium(int) is too large, so its statements are recorded without values.",
        "Big#huge(int) is too large, so only its calls and results are recorded.",
    ]
    assert (len(medium.steps), medium.steps[5].before, huge.steps) == (2501, {}, [])
    assert (trace.result.status, huge.arguments["x"].scalar, huge.returned.type) == ("passed", 1, "int")


def test_probes_that_the_jvm_rejects_are_taken_back_and_never_shown_as_the_bug(tracer):
    trace = trace_of(tracer, "CasesTest#wrongDebugTable", "Cases#dice")
    assert (trace.result.status, len(trace.steps)) == ("passed", 2)
    assert trace.notes == [
        "Cases#dice() takes no probes that the JVM accepts, so its statements are recorded without values."
    ]


def test_ten_million_rounds_leave_a_bounded_trace_with_its_start_and_its_end(tracer):
    before = len(stored_bytes(tracer))
    trace = trace_of(tracer, "Extremes#tenMillion", "Cases#count", timeout=300)
    assert len(stored_bytes(tracer)) - before < 1_000_000
    assert len(trace.steps) < 11_000
    assert trace.dropped > 39_000_000
    assert trace.steps[0].site.text == "int sum = 0;"
    assert trace.steps[-1].before["i"].scalar == 10_000_000
    assert str(trace.steps[-1].thrown) == 'ArithmeticException("/ by zero")'
    assert sum(step.follows_gap for step in trace.steps) == 1
    assert remarks(trace) == [
        f"[{trace.dropped:,} events in the middle of this long run were dropped; its start and end are kept.]"
    ]


def test_huge_values_a_stack_overflow_and_a_halt_all_leave_a_trace(tracer):
    tests = [f"demo.Extremes#{name}" for name in ("large", "overflow", "halt")]
    methods = [tracer.project.sources.method(f"Cases#{name}") for name in ("large", "dive", "halt")]
    large, overflow, halted = tracer.trace(tests, methods, events=500).values()
    state = large.steps[-1].before
    assert str(state["buffer"]) == "[0 x24, ... 49999968 more, 0 x7, 9]"
    assert str(state["text"]) == f'"{"x" * 150}...{"x" * 47}end" (length 5000003)'
    assert overflow.result.exception == overflow.invocations[0].thrown.type == "java.lang.StackOverflowError"
    assert overflow.dropped
    assert (halted.result.status, halted.steps[-1].before["farewell"].scalar) == ("crashed", 1)


def test_a_hang_leaves_its_start_and_its_latest_steps(tracer):
    trace = trace_of(tracer, "Extremes#hang", "Cases#spin", timeout=4, events=100)
    assert trace.result.status == "timeout"
    assert trace.steps[0].before["turns"].scalar == 1
    assert trace.steps[-1].before["turns"].scalar > 1000
    assert trace.invocations[0].ended is None


def test_a_class_that_mockito_rewrites_again_gets_its_probes_once(tracer):
    trace = trace_of(tracer, "Extremes#spied", "Cases#half")
    assert trace.result.status == "passed"
    assert [(step.before["number"].scalar, step.invocation.returned.scalar) for step in trace.steps] == [(10, 5)]


def test_a_second_request_runs_no_test(tracer, monkeypatch):
    first = trace_of(tracer, "TillTest#hundred", "Till#total")
    monkeypatch.setattr(tracer.service, "run", None)
    assert len(trace_of(tracer, "TillTest#hundred", "Till#total").steps) == len(first.steps) == 18


def test_a_patch_that_does_not_compile_is_refused_with_the_compilers_words(tracer):
    with pytest.raises(EditRejected, match="cannot find symbol"):
        trace_of(tracer, "TillTest#hundred", "Till#total", changes=edited(tracer, "Till.java", "sum - off", "absent"))


def test_an_agent_that_did_not_load_is_an_error_and_not_an_empty_trace(tracer, monkeypatch):
    monkeypatch.setattr(Agent, "jvm_args", lambda *_: [])
    with pytest.raises(EnvironmentFault, match="The tracing agent did not load"):
        trace_of(tracer, "TillTest#empty", "Till#reset")


@pytest.mark.slow
def test_the_agent_runs_on_jdk_8(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(8)))
    files = sample_files("Till", "Vault", "TillTest")
    with tracer_of(maven_project(tmp_path, files, junit="5.10.2", release=8)) as tracer:
        trace = trace_of(tracer, "TillTest#hundred", "Till#total")
    last = trace.at("src/main/java/demo/Till.java", 25)[-1]
    assert (trace.notes, last.conditions) == ([], [("price > 0", True), ("price < 100", False)])
    assert str(look_up(last.before, "prices")) == "ArrayList[10, 20, 30, 40, 100]"
