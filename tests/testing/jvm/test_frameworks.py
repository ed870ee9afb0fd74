"""Each test framework, in its own version, gives under us what it gives under the build."""

import pytest

from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.testing.jvm.runner import Limits
from pracrepair.testing.observations import Route
from tests.support.flaky_samples import service_in
from tests.support.judging import java_files, open_court, statuses
from tests.support.projects import dependency, junit_class, maven_project, mockito_project, price
from tests.support.running import baseline_of, run_in_new_jvm, service_of
from tests.support.tracing import observed

pytestmark = pytest.mark.jvm

SQUARE = {"Square": "public final class Square { public static int of(int n) { return n == 3 ? 0 : n * n; } }"}
FIX = ("Square", "n == 3 ? 0 : ", "")
JUNIT3 = {
    "OldTest": """public class OldTest extends junit.framework.TestCase {
        public void testTwo() { assertEquals(4, Square.of(2)); }
        public void testThree() { assertEquals(9, Square.of(3)); }
    }""",
}
JUNIT4 = {
    "CasesTest": """@org.junit.runner.RunWith(org.junit.runners.Parameterized.class) public class CasesTest {
        @org.junit.runners.Parameterized.Parameters public static java.util.Collection<Object[]> cases() {
            return java.util.Arrays.asList(new Object[][] {{1}, {2}, {3}, {4}, {5}});
        }
        final int n;
        public CasesTest(int n) { this.n = n; }
        @org.junit.Test public void squares() { org.junit.Assert.assertEquals(n * n, Square.of(n)); }
        @org.junit.Test public void other() {}
    }""",
}
JUPITER_IMPORTS = [
    "org.junit.jupiter.api.*",
    "org.junit.jupiter.params.*",
    "org.junit.jupiter.params.provider.*",
    "static org.junit.jupiter.api.Assertions.*",
    "java.util.stream.*",
]
JUPITER = {
    "Base": """abstract class Base {
        @Test void inherited() { assertEquals(9, Square.of(3)); }
        @Nested class Shared { @Test void inEachHeir() { assertEquals(9, Square.of(3)); } }
    }""",
    "NewTest": """class NewTest extends Base {
        @ParameterizedTest(name = "same") @ValueSource(ints = {1, 2, 3, 4, 5})
        void squares(int n) { assertEquals(n * n, Square.of(n)); }
        @TestFactory Stream<DynamicTest> made() {
            return Stream.of(2, 3).map(n -> DynamicTest.dynamicTest("same", () -> assertEquals(n * n, Square.of(n))));
        }
        @Disabled @Test void off() { fail("disabled"); }
        @Tag("heavy") @Test void excluded() { fail("excluded"); }
        @Nested class Inner { @Test void nested() { assertEquals(9, Square.of(3)); } }
    }""",
    "SourceTest": """class SourceTest {
        static IntStream values() { return IntStream.of(9 / Square.of(3)); }
        @ParameterizedTest @MethodSource("values") void fed(int n) { assertEquals(1, n); }
    }""",
    "SetupTest": """class SetupTest {
        @BeforeAll static void prepare() { assertEquals(9, Square.of(3)); }
        @Test void runs() {}
    }""",
}
TESTNG = {
    "ChainTest": """public class ChainTest {
        static boolean ready;
        @BeforeClass public void prepare() { assertEquals(Square.of(1), 1); }
        @Test(dependsOnGroups = "start") public void first() { ready = StartTest.started; }
        @Test(dependsOnMethods = "first") public void second() { assertTrue(ready); assertEquals(Square.of(3), 9); }
        @DataProvider public Object[][] values() { return new Object[][] {{2}, {4}}; }
        @Test(dataProvider = "values") public void squares(int n) { assertEquals(Square.of(n), n * n); }
    }""",
    "StartTest": """public class StartTest {
        static boolean started;
        @Test(groups = "start") public void starts() { started = true; }
    }""",
    "OutsideTest": "public class OutsideTest { @Test public void isNotInTheSuite() { fail(); } }",
}
SUITE = """<suite name="all" parallel="methods"><test name="some"><classes>
    <class name="p.ChainTest"/><class name="p.StartTest"/></classes></test></suite>"""


def jupiter_project(folder, version):
    files = java_files(JUPITER_IMPORTS, SQUARE, JUPITER)
    parts = [dependency(f"org.junit.jupiter:junit-jupiter-{part}:{version}", "test") for part in ("api", "params")]
    excluded = "<excludedGroups>heavy</excludedGroups>"
    return maven_project(folder, files, junit=None, dependencies=parts, surefire=excluded)


def assert_mended_warm(court, *targets):
    for target in targets:
        validator = court.validator(target)
        assert validator.judge(court.patch("Square", "? 0", "? -1")).outcome == "remaining"
        assert validator.judge(court.patch(*FIX)).outcome == "plausible"
        assert validator.is_fast()


def assert_agrees_with_the_build(court):
    def coarse(report):  # Surefire does not always tell a failed assertion from an error.
        return [(test, status.replace("error", "failed")) for test, status in statuses(report)]

    assert coarse(run_in_new_jvm(court.project, None)) == coarse(baseline_of(court.project))


def covering_square(court):
    tests = measure_coverage(service_of(court.project)).tests_covering("src/main/java/p/Square.java", [2])
    return {test.removeprefix("p.") for test in tests}


@pytest.fixture(scope="module")
def jupiter(tmp_path_factory):
    with open_court(jupiter_project(tmp_path_factory.mktemp("jupiter"), "5.14.5")) as court:
        yield court


def test_jupiter_runs_what_the_build_runs(jupiter):
    assert_agrees_with_the_build(jupiter)


@pytest.mark.parametrize(
    "target",
    [
        "NewTest#squares",
        "NewTest#made",
        "NewTest#inherited",
        "NewTest$Inner#nested",
        "Base$Shared#inEachHeir",
        "SourceTest#fed",
        "SetupTest",
    ],
)
def test_every_kind_of_jupiter_test_can_be_a_target(jupiter, target):
    assert_mended_warm(jupiter, target)


def test_every_kind_of_jupiter_test_has_its_coverage(jupiter):
    methods = {f"NewTest#{name}" for name in ("squares", "made", "inherited")}
    assert covering_square(jupiter) == {
        *methods,
        "NewTest$Inner#nested",
        "Base$Shared#inEachHeir",
        "SourceTest#fed",
        "SetupTest",
    }


def test_cases_with_one_display_name_are_told_apart(jupiter):
    report = jupiter.service.judge(["p.NewTest#squares"], None, Limits())
    assert len(report.results) == 5
    assert [failure.case for failure in report.failures] == ["[3] same"]


def test_trading_one_failing_case_for_another_is_a_regression(jupiter):
    verdict = jupiter.validator("SetupTest").judge(jupiter.patch("Square", "n == 3", "n == 4"))
    assert (verdict.outcome, verdict.failures[0].case) == ("regression", "[4] same")


def test_a_method_that_the_runner_does_not_know_widens_to_its_class(jupiter):
    report = jupiter.service.judge(["p.SourceTest#a display name"], None, Limits())
    assert statuses(report) == [("SourceTest#fed", "error")]


@pytest.mark.slow
@pytest.mark.parametrize("version", ["5.3.2", "6.1.3"])
def test_early_and_late_versions_of_the_platform_get_their_own_launcher(tmp_path, version):
    with open_court(jupiter_project(tmp_path, version)) as court:
        assert_mended_warm(court, "NewTest#squares", "NewTest$Inner#nested", "SetupTest")


@pytest.mark.parametrize(
    "version", [pytest.param("3.8.2", marks=pytest.mark.slow), pytest.param("4.4", marks=pytest.mark.slow), "4.13.2"]
)
def test_junit_3_and_4(tmp_path, version):
    four = version.startswith("4")
    files = java_files([], SQUARE, JUNIT3 | (JUNIT4 if four else {}))
    with open_court(maven_project(tmp_path, files, junit=version)) as court:
        assert_agrees_with_the_build(court)
        assert_mended_warm(court, "OldTest#testThree", *["CasesTest#squares"] * four)
        rest_of_class = [("OldTest#testThree", "failed")] * (version == "4.4")  # It cannot filter a JUnit 3 class.
        assert statuses(run_in_new_jvm(court.project, ["p.OldTest#testTwo"])) == [
            *rest_of_class,
            ("OldTest#testTwo", "passed"),
        ]


@pytest.mark.slow
def test_vintage_runs_beside_jupiter(tmp_path):
    files = java_files(JUPITER_IMPORTS, SQUARE, JUNIT3 | JUNIT4 | {"SetupTest": JUPITER["SetupTest"]})
    vintage = dependency("org.junit.vintage:junit-vintage-engine:5.14.5", "test")
    with open_court(maven_project(tmp_path, files, junit="5.14.5", dependencies=[vintage])) as court:
        assert_agrees_with_the_build(court)
        assert_mended_warm(court, "OldTest#testThree", "CasesTest#squares", "SetupTest")


@pytest.mark.parametrize(("version", "suite"), [("7.12.0", True), ("6.14.3", False), ("6.8.8", True)])
@pytest.mark.slow
def test_testng_runs_prerequisites_and_a_skipped_target_is_not_mended(tmp_path, version, suite):
    files = java_files(["org.testng.annotations.*", "static org.testng.Assert.*"], SQUARE, TESTNG)
    folder = maven_project(
        tmp_path,
        files | {"testng.xml": SUITE},
        junit=None,
        dependencies=[dependency(f"org.testng:testng:{version}", "test")],
        surefire="<suiteXmlFiles><suiteXmlFile>testng.xml</suiteXmlFile></suiteXmlFiles>" * suite,
    )
    with open_court(folder) as court:
        assert_agrees_with_the_build(court)
        assert statuses(run_in_new_jvm(court.project, ["p.ChainTest#second"])) == [
            ("ChainTest#first", "passed"),
            ("ChainTest#second", "failed"),
            ("StartTest#starts", "passed"),
        ]
        assert_mended_warm(court, "ChainTest#second")
        assert covering_square(court) == {"ChainTest#first", "ChainTest#second", "ChainTest#squares"}
        assert observed(court.project, court.service, "p.ChainTest#second", "Square#of") == ([2], [2])
        verdict = court.validator("ChainTest#second").judge(court.patch("Square", "n == 3", "n == 1"))
        assert verdict.outcome == "remaining"
        assert "ChainTest.prepare" in verdict.diagnostics


@pytest.mark.slow
@pytest.mark.parametrize("mockito", ["mockito-core:1.9.5", "mockito-all:1.10.19"])
def test_mockito_1_mocks_a_class_in_run_after_run(tmp_path, mockito):
    files = price(1) | junit_class("MockTest", "@Test public void mocks() { org.mockito.Mockito.mock(Price.class); }")
    with service_in(mockito_project(tmp_path, files, mockito)) as service:
        reports = [service.run(["shop.MockTest"], route=Route.WARM_JVM).report for _ in range(3)]
    assert [report.passing for report in reports] == [{"shop.MockTest#mocks"}] * 3


@pytest.mark.slow
def test_inline_mocks_and_jacoco_work_for_patch_after_patch_in_one_jvm(tmp_path):
    main = SQUARE | {"Area": "public final class Area { public int of(int side) { return Square.of(side) + 1; } }"}
    test = """class AreaTest {
        @Test void spied() {
            Area area = spy(new Area());
            try (org.mockito.MockedStatic<Square> square = mockStatic(Square.class)) {
                square.when(() -> Square.of(2)).thenReturn(7);
                Assertions.assertEquals(7, area.of(2));
            }
            verify(area).of(2);
        }
    }"""
    jacoco = """<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
        <version>0.8.14</version><executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions>
        </plugin>"""
    files = java_files(["org.junit.jupiter.api.*", "static org.mockito.Mockito.*"], main, {"AreaTest": test})
    mockito = dependency("org.mockito:mockito-core:5.20.0", "test")
    with open_court(maven_project(tmp_path, files, junit="5.14.5", dependencies=[mockito], plugins=jacoco)) as court:
        validator = court.validator("AreaTest#spied")
        outcomes = [validator.judge(court.patch("Area", "+ 1", term)).outcome for term in ("+ 2", "", "- 1", "* 1")]
        assert outcomes == ["remaining", "plausible"] * 2
        assert (validator.is_fast(), court.service.replaced) == (True, 0)
        assert observed(court.project, court.service, "p.AreaTest#spied", "Area#of") == ([2], [2])
