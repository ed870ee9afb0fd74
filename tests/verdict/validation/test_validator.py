"""Verdicts on one JUnit 4 project in which every class is a case of its own."""

from dataclasses import replace

import pytest

from pracrepair.errors import UsageError
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from tests.support.judging import java_files, open_court, statuses
from tests.support.projects import maven_project
from tests.support.running import baseline_of, run_in_new_jvm, service_of

pytestmark = pytest.mark.jvm

MAIN = {
    "Sums": """public class Sums {
        static int calls;
        public static int add(int a, int b) {
            return a - b;
        }
        public static int twice(int a) { return a * 3; }
        public static int negate(int a) { return -a; }
        public static int positive(int a) { assert a > 1 : "too small"; return a; }
    }""",
    "Unit": """public enum Unit {
        DOZEN(12);
        final int size;
        Unit(int size) { this.size = size + 1; }
    }""",
    "Table": "public class Table { static final int[] ROWS = new int[-1]; }",
    "Latch": "public class Latch { static boolean open; static int read() { return 0; } }",
}
TESTS = {
    "SumsTest": """public class SumsTest {
        @Test public void adds() { assertEquals(5, Sums.add(2, 3)); }
        @Test public void doubles() { assertEquals(4, Sums.twice(2)); }
        @Test public void acceptsOne() { Sums.positive(1); }
    }""",
    "ZeroTest": """public class ZeroTest {
        @Test public void addsZero() { assertEquals(7, Sums.add(7, 0)); }
        @Test public void negates() { Assume.assumeTrue(Sums.negate(0) == 0); assertEquals(-1, Sums.negate(1)); }
    }""",
    "UnitTest": "public class UnitTest { @Test public void counts() { assertEquals(12, Unit.DOZEN.size); } }",
    "TableTest": """public class TableTest {
        @BeforeClass public static void load() { assertNotNull(Table.ROWS); Assume.assumeTrue(Table.ROWS.length < 9); }
        @Test public void hasARow() { assertEquals(1, Table.ROWS.length); }
    }""",
    "OrderTest": """@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class OrderTest {
        @Test public void first() { Latch.open = true; }
        @Test public void passesAlone() { if (Latch.open) assertEquals(1, Latch.read()); }
        @Test public void needsTheFirst() { assertTrue("closed", Latch.open); assertEquals(1, Latch.read()); }
        @Test public void passesOnlyAfterTheFirst() { assertTrue(Latch.open); assertEquals(-2, Sums.negate(2)); }
    }""",
    "FlakyTest": """public class FlakyTest {
        static long count(String name) throws Exception {
            java.io.File file = new java.io.File(System.getProperty("counters"), name);
            try (java.io.OutputStream out = new java.io.FileOutputStream(file, true)) { out.write(0); }
            return file.length();
        }
        @Test public void failsFirst() throws Exception { assertEquals(0, count("a") % 2); }
        @Test public void passesFirst() throws Exception { assertEquals(1, count("b") % 2); }
    }""",
    "SettingsTest": """public class SettingsTest {
        @Test public void property() { assertEquals("a b", System.getProperty("colour")); }
        @Test public void variable() { assertEquals("on", System.getenv("SWITCH")); }
        @Test public void directory() { assertTrue(new java.io.File("data/input.txt").isFile()); }
        @Test public void resource() { assertNotNull(getClass().getResource("/note.txt")); }
        @Test public void argument() { assertEquals("Asia/Tokyo", java.util.TimeZone.getDefault().getID()); }
        @Test(expected = ClassNotFoundException.class)
        public void seesNoLibraryOfOurs() throws Exception { Class.forName("org.objectweb.asm.ClassReader"); }
    }""",
    "Slow": "public interface Slow {}",
    "Remote": "@org.junit.experimental.categories.Category(Slow.class) public abstract class Remote {}",
    "RemoteTest": """public class RemoteTest extends Remote {
        @Test public void leavesAMark() { new java.io.File(System.getProperty("counters"), "marker").mkdir(); }
    }""",
    "LoaderTest": """public class LoaderTest {
        @Test public void needsTheSystemLoader() {
            assertNotNull(ClassLoader.getSystemResource("note.txt"));
        }
        @Test public void addsUnderTheSystemLoader() {
            if (ClassLoader.getSystemResource("note.txt") != null) assertEquals(5, Sums.add(2, 3));
        }
        @Test public void addsUnderSurefire() {
            if (System.getProperty("surefire.test.class.path") != null) assertEquals(5, Sums.add(2, 3));
        }
    }""",
}
SUREFIRE = """<argLine>-Duser.timezone=@{{zone}}</argLine><excludedGroups>p.Slow</excludedGroups>
    <systemPropertyVariables><colour>a b</colour><counters>{}</counters></systemPropertyVariables>
    <environmentVariables><SWITCH>on</SWITCH></environmentVariables>"""
PROFILE = "<profiles><profile><id>far</id><properties><zone>Asia/Tokyo</zone></properties></profile></profiles>"


@pytest.fixture(scope="module")
def counters(tmp_path_factory):
    return tmp_path_factory.mktemp("counters")


@pytest.fixture(scope="module")
def court(tmp_path_factory, counters):
    files = java_files(["org.junit.*", "static org.junit.Assert.*"], MAIN, TESTS)
    files |= {"data/input.txt": "", "src/test/resources/note.txt": ""}
    surefire = SUREFIRE.format(counters)
    folder = maven_project(tmp_path_factory.mktemp("café [x]"), files, release=11, surefire=surefire, pom_extra=PROFILE)
    with open_court(folder, build_args=("-Pfar",)) as court:
        yield court


@pytest.fixture(scope="module")
def adds(court):
    return court.validator("SumsTest#adds")


@pytest.fixture(scope="module")
def fix(court):
    return court.patch("Sums", "a - b", "a + b")


def test_the_right_patch_is_plausible_whatever_else_is_red_or_flaky(adds, fix):
    verdicts = [adds.judge(fix) for _ in range(3)]
    assert {(v.outcome, v.mended, v.confirmed) for v in verdicts} == {("plausible", ("p.SumsTest#adds",), False)}
    assert adds.is_fast()
    assert not adds.notes


def test_a_compile_error_names_its_place_and_quotes_the_line(court, adds):
    verdict = adds.judge(court.patch("Sums", "a - b", 'a + "b"'))
    assert verdict.outcome == "compilation"
    assert verdict.diagnostics == (
        "src/main/java/p/Sums.java:5: error: incompatible types: java.lang.String cannot be converted to int\n"
        '    return a + "b";'
    )


def test_a_method_newer_than_the_projects_release_does_not_compile(court, adds):
    assert adds.judge(court.patch("Sums", "a - b", 'a + b + "".repeat(1).length()')).outcome == "plausible"
    assert adds.judge(court.patch("Sums", "a - b", 'a + b + "".indent(0).length()')).outcome == "compilation"


def test_a_target_that_still_fails_remains(court, adds):
    verdict = adds.judge(court.patch("Sums", "a - b", "a * b"))
    assert (verdict.outcome, verdict.mended) == ("remaining", ())
    assert verdict.diagnostics == (
        "p.SumsTest#adds failed: java.lang.AssertionError: expected:<5> but was:<6>\n"
        "    at SumsTest.adds (src/test/java/p/SumsTest.java:3)"
    )


def test_a_new_exception_is_a_runtime_failure(court, adds):
    verdict = adds.judge(court.patch("Sums", "a - b", "a / (b - 3)"))
    assert verdict.outcome == "runtime"
    assert verdict.diagnostics == (
        "p.SumsTest#adds threw java.lang.ArithmeticException: / by zero\n"
        "    at Sums.add (src/main/java/p/Sums.java:5)\n"
        "    at SumsTest.adds (src/test/java/p/SumsTest.java:3)"
    )


def test_endless_recursion_is_folded(court, adds):
    verdict = adds.judge(court.patch("Sums", "a - b", "add(b, a)"))
    assert verdict.diagnostics.splitlines()[1:] == ["    at Sums.add (src/main/java/p/Sums.java:5) repeatedly"]


def test_breaking_another_test_is_a_regression(court, adds):
    overfitted = court.patch("Sums", "a - b", "5")
    verdict = adds.judge(overfitted)
    assert (verdict.outcome, verdict.mended) == ("regression", ("p.SumsTest#adds",))
    assert [failure.id for failure in verdict.failures] == ["p.ZeroTest#addsZero"]
    assert adds.judge(overfitted, targets_only=True).outcome == "plausible"


def test_a_test_that_becomes_skipped_is_a_regression(court, adds):
    verdict = adds.judge(court.patch("Sums", "a - b", "a + b", "return -a", "return a == 0 ? 1 : -a"))
    assert (verdict.outcome, verdict.diagnostics) == ("regression", "p.ZeroTest#negates was skipped")


def test_a_test_that_passes_only_with_its_class_still_guards(court, adds):
    patch = court.patch("Sums", "a - b", "a + b", "return -a", "return a == 2 ? 0 : -a")
    for _ in range(2):  # The second time it is tried first, as one that rejected a patch.
        [failure] = adds.judge(patch, tight_limits=True).failures
        assert failure.id == "p.OrderTest#passesOnlyAfterTheFirst"


def test_with_coverage_the_covering_tests_can_be_run_without_the_rest(court):
    targets = ["p.SumsTest#adds"]
    validator = court.validator("SumsTest#adds", coverage=measure_coverage(service_of(court.project), targets))
    assert validator.judge(court.patch("Sums", "a - b", "5"), covering_only=True).outcome == "regression"
    # The tests that use Sums cover no method that this patch changes.
    other = court.validator("UnitTest#counts", coverage=measure_coverage(service_of(court.project), targets))
    patch = court.patch("Unit", " + 1", "") | court.patch("Sums", "calls;", "calls = 1 / 0;")
    assert other.judge(patch, covering_only=True).outcome == "plausible"
    assert other.judge(patch).outcome == "runtime"


def test_a_partial_fix_tells_which_targets_it_mends(court, fix):
    both = court.validator("SumsTest#adds", "SumsTest#doubles")
    verdict = both.judge(fix)
    assert (verdict.outcome, verdict.mended) == ("remaining", ("p.SumsTest#adds",))
    assert both.judge(court.patch("Sums", "a - b", "a + b", "* 3", "* 2")).outcome == "plausible"


def test_a_patch_may_add_a_file(court, adds):
    new = {"src/main/java/p/q/Plus.java": b"package p.q; public class Plus { public static int SIGN = 1; }"}
    verdict = adds.judge(court.patch("Sums", "a - b", "a + b * p.q.Plus.SIGN") | new)
    assert (verdict.outcome, verdict.diagnostics) == ("plausible", "")


def test_a_bug_that_only_a_java_assert_shows_is_seen(court):
    validator = court.validator("SumsTest#acceptsOne")
    assert validator.judge(court.patch("Sums", "a > 1", "a > 2")).outcome == "remaining"
    assert validator.judge(court.patch("Sums", "a > 1", "a > 0")).outcome == "plausible"


def test_our_jvm_has_the_builds_settings_and_so_its_results(court):
    def steady(report):
        return [row for row in statuses(report) if not row[0].startswith(("Flaky", "LoaderTest#addsUnderSurefire"))]

    ours = run_in_new_jvm(court.project, None)
    assert steady(ours) == steady(baseline_of(court.project))
    assert [status for test, status in statuses(ours) if test.startswith("SettingsTest")] == ["passed"] * 6


def test_a_test_that_inherits_an_excluded_category_never_runs(court, counters, adds, fix):
    assert adds.judge(fix).outcome == "plausible"
    assert "p.ZeroTest#negates" in measure_coverage(service_of(court.project)).passing
    assert not (counters / "marker").exists()


def test_an_enum_constructor_runs_again_for_each_patch(court):
    validator = court.validator("UnitTest#counts")
    outcomes = [validator.judge(court.patch("Unit", "+ 1", term)).outcome for term in ("+ 2", "", "- 1")]
    assert outcomes == ["remaining", "plausible", "remaining"]


def test_a_failing_class_is_mended_only_when_its_tests_run_and_pass(court):
    validator = court.validator("TableTest")
    verdicts = [validator.judge(court.patch("Table", "-1", size)) for size in ("-2", "0", "10", "1")]
    assert [verdict.outcome for verdict in verdicts] == ["remaining", "remaining", "remaining", "plausible"]
    assert "caused by java.lang.NegativeArraySizeException: -2" in verdicts[0].diagnostics
    assert verdicts[2].diagnostics == "p.TableTest was skipped"


@pytest.mark.parametrize("target", ["OrderTest#passesAlone", "OrderTest#needsTheFirst"])
def test_a_target_that_behaves_otherwise_alone_is_judged_with_its_class(court, target):
    validator = court.validator(target)
    assert validator.judge(court.patch("Latch", "return 0", "return 2")).outcome == "remaining"
    assert validator.judge(court.patch("Latch", "return 0", "return 1")).outcome == "plausible"
    assert validator.is_fast()


@pytest.mark.parametrize(
    ("targets", "complaint"),
    [
        (["FlakyTest#failsFirst"], "p.FlakyTest#failsFirst is flaky"),
        (["ZeroTest#addsZero"], "p.ZeroTest#addsZero passes"),
        (["ZeroTest#absent"], "is not run by the build"),
        ([], "No test fails"),
    ],
)
def test_a_target_that_does_not_fail_every_time_is_refused(court, targets, complaint):
    with pytest.raises(UsageError, match=complaint):
        court.validator(*targets).check()


def test_a_failure_that_needs_the_real_class_path_is_judged_in_new_jvms(court, fix):
    validator = court.validator("LoaderTest#addsUnderTheSystemLoader")
    assert validator.judge(court.patch("Sums", "a - b", "a * b")).outcome == "remaining"
    assert validator.judge(fix, targets_only=True).outcome == "plausible"
    assert not validator.is_fast()
    assert "each patch gets a new one" in validator.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "condition"),
    [
        ("addsUnderTheSystemLoader", 'ClassLoader.getSystemResource("note.txt") != null'),
        pytest.param(
            "addsUnderSurefire", 'System.getProperty("surefire.test.class.path") != null', marks=pytest.mark.slow
        ),
    ],
)
def test_further_tests_run_where_the_targets_do(court, fix, target, condition):
    beside = FurtherTestClass.beside(court.project.sources, "p.LoaderTest")
    source = (
        f"package p; public class {beside.name} {{ @org.junit.Test public void holds() {{ assert {condition}; }} }}"
    )
    report = replace(beside, source=source).run(court.service, fix, court.validator(f"LoaderTest#{target}"))
    assert statuses(report) == [(f"{beside.name}#holds", "passed")]


@pytest.mark.slow
def test_a_failure_that_only_the_build_shows_is_judged_by_the_build(court):
    validator = court.validator("LoaderTest#addsUnderSurefire")
    verdict = validator.judge(court.patch("Sums", "a - b", "a * b"))
    assert (verdict.outcome, verdict.confirmed) == ("remaining", True)
    assert "the build judges each patch" in validator.notes[0]


@pytest.mark.slow
def test_the_build_confirms_the_right_patch_despite_a_flaky_test(adds, fix):
    verdict = adds.confirm(fix)
    assert (verdict.outcome, verdict.confirmed) == ("plausible", True)


@pytest.mark.slow
def test_the_build_finds_regressions_and_compile_errors_too(court, adds):
    verdict = adds.confirm(court.patch("Sums", "a - b", "5"))
    assert (verdict.outcome, [failure.id for failure in verdict.failures]) == ("regression", ["p.ZeroTest#addsZero"])
    assert adds.confirm(court.patch("Sums", "a - b", "c")).outcome == "compilation"
