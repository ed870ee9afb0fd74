import pytest

from pracrepair.errors import UsageError
from pracrepair.project.builds.isolation import isolating_runner
from pracrepair.project.options import BuildOptions, ExplicitModule
from pracrepair.project.project import Project
from pracrepair.testing.jvm.runner import Limits
from pracrepair.toolchain.jars import fetch_jars
from tests.support.projects import changes, junit_class, main_class, price, price_test, statuses, write_files
from tests.support.running import baseline_of, run_in_new_jvm, service_of

ROOTS = {"source_roots": ["src/main/java"], "test_roots": ["src/test/java"]}


def options(*modules):
    return BuildOptions(modules=[ExplicitModule(**module) for module in modules])


def jars(coordinate):
    return [str(jar) for jar in fetch_jars([coordinate])]


@pytest.mark.jvm
def test_plain_folders_are_compiled_tested_and_patched(tmp_path):
    others = """
      @Test public void quits() { System.exit(0); }
      @Test public void settings() {
        assertNotNull(getClass().getResource("/data.txt"));
        assertEquals("ab", System.getProperty("p") + System.getenv("V"));
      }"""
    files = {
        **price(1, "core/"),
        **price_test(),
        **junit_class("OtherTest", others),
        "resources/data.txt": "",
        **{f"lib/{jar.name}": jar.read_bytes() for jar in fetch_jars(["junit:junit:4.13.2"])},
    }
    layout = options(
        {"name": "core", "source_roots": ["core/src/main/java"]},
        {
            "test_roots": ["src/test/java"],
            "resource_roots": ["resources"],
            "class_path": ["lib/*.jar"],
            "jvm_args": ["-Dp=a"],
            "environment": {"V": "b"},
        },
    )
    with Project.open(write_files(tmp_path / "my café", files), layout, with_tests=True) as project:
        expected = {"PriceTest#isTwo": "failed", "OtherTest#quits": "crashed", "OtherTest#settings": "passed"}
        assert statuses(baseline_of(project)) == expected
        assert statuses(run_in_new_jvm(project, ["shop.OtherTest#settings"])) == {"OtherTest#settings": "passed"}
        mended = project.build_and_test(changes(price(2, "core/")), ["shop.PriceTest"])
        assert statuses(mended.report) == {"PriceTest#isTwo": "passed"}
        broken = project.build_and_test(changes(price("two", "core/")))
        assert not broken.compiled
        assert broken.diagnostics.startswith("core/src/main/java/shop/Price.java:4: error: cannot find symbol")


@pytest.mark.jvm
@pytest.mark.slow
def test_jupiter_on_a_class_path_of_200_kilobytes(tmp_path):
    padding = {f"lib/{'x' * 200}{number}/empty": "" for number in range(800)}
    origin = write_files(tmp_path / "shop", {**price(1), **price_test(jupiter=True), **padding})
    layout = options({**ROOTS, "class_path": ["lib/*", *jars("org.junit.jupiter:junit-jupiter:5.10.2")]})
    with Project.open(origin, layout) as project:
        assert sum(len(str(entry)) for entry in project.layout.modules[0].tests.class_path) > 200_000
        assert statuses(baseline_of(project)) == {"PriceTest#isTwo": "failed"}


@pytest.mark.jvm
def test_an_encoding_that_python_knows_by_another_name(tmp_path):
    files = {path: text.encode("cp932") for path, text in price('"表①".length()').items()}
    layout = options({"source_roots": ["src/main/java"], "encoding": "Windows-31J"})
    with Project.open(write_files(tmp_path, files), layout) as project:
        assert "表①" in project.sources.file("Price.java").text


@pytest.mark.jvm
def test_a_byte_order_mark_in_a_source_is_reported_in_javacs_words(tmp_path):
    files = {path: text.encode("utf-8-sig") for path, text in price(1).items()}
    with pytest.raises(UsageError, match=r"(?s)does not compile.*Price.java:1: error: illegal character: '\\ufeff'"):
        Project.open(write_files(tmp_path, files), options({"source_roots": ["src/main/java"]}))


@pytest.mark.jvm
def test_testng(tmp_path):
    test = """package shop;
      public class PriceTest {
        @org.testng.annotations.Test public void isTwo() { org.testng.Assert.assertEquals(Price.amount(), 2); }
      }"""
    origin = write_files(tmp_path / "shop", {**price(1), "src/test/java/shop/PriceTest.java": test})
    with Project.open(origin, options({**ROOTS, "class_path": jars("org.testng:testng:7.10.2")})) as project:
        assert statuses(baseline_of(project)) == {"PriceTest#isTwo": "failed"}


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.parametrize(("isolated", "outcomes"), [(True, ["passed", "passed"]), (False, ["failed", "passed"])])
def test_isolated_classes_share_no_static_state_in_the_build_or_in_a_warm_jvm(tmp_path, isolated, outcomes):
    counts = "@Test public void isFirst() { assertEquals(1, ++Counter.count); }"
    files = main_class("Counter", "static int count;") | junit_class("ATest", counts) | junit_class("BTest", counts)
    layout = options({**ROOTS, "class_path": jars("junit:junit:4.13.2"), "isolate_tests": isolated})
    with Project.open(write_files(tmp_path, files), layout) as project, service_of(project) as service:
        assert sorted(statuses(baseline_of(project)).values()) == outcomes
        assert sorted(statuses(service.judge(["shop.ATest", "shop.BTest"], None, Limits())).values()) == outcomes


@pytest.mark.jvm
@pytest.mark.slow
def test_isolated_classes_report_each_kind_of_result(tmp_path):
    kinds = r"""
      @Test public void fails() { fail("<a> & \0"); }
      @Test @Ignore public void ignored() {}
      @Test public void assumes() { Assume.assumeTrue(false); }"""
    old = "package shop; public class OldTest extends junit.framework.TestCase { public void testIt() {} }"
    files = {**price(1), **junit_class("KindsTest", kinds), "src/test/java/shop/OldTest.java": old}
    files |= junit_class("TestData", "")
    layout = options({**ROOTS, "class_path": jars("junit:junit:4.13.2"), "isolate_tests": True})
    with Project.open(write_files(tmp_path, files), layout) as project:
        assert statuses(baseline_of(project)) == {
            "KindsTest#fails": "failed",
            "KindsTest#ignored": "skipped",
            "KindsTest#assumes": "skipped",
            "OldTest#testIt": "passed",
        }
        assert baseline_of(project).failures[0].message == "<a> & ?"


def test_isolation_refuses_other_frameworks(tmp_path):
    with pytest.raises(UsageError, match=r"isolate_tests is for JUnit 3 and 4, and class_path has testng-7\.jar"):
        isolating_runner([tmp_path / "testng-7.jar"], ["shop.PriceTest"], tmp_path)


@pytest.mark.jvm
@pytest.mark.slow
def test_generated_sources_are_compiled_and_tests_have_their_own_flags(tmp_path):
    files = price("Rate._") | {"gen/shop/Rate.java": "package shop; class Rate { static int _ = 2; }"}
    files |= junit_class("PriceTest", "@Test public void isTwo() { var two = 2; assertEquals(two, Price.amount()); }")
    flags = {"compiler_args": ["--release", "8"], "test_compiler_args": []}
    layout = options({**ROOTS, **flags, "generated_roots": ["gen"], "class_path": jars("junit:junit:4.13.2")})
    with Project.open(write_files(tmp_path, files), layout) as project:
        assert statuses(baseline_of(project)) == {"PriceTest#isTwo": "passed"}


@pytest.mark.jvm
@pytest.mark.slow
def test_tests_compile_against_an_older_library_than_they_run_with(tmp_path):
    def test_file(expected):
        return junit_class(
            "PriceTest",
            f"""
              org.hamcrest.Matcher<Object> onlyInTheOlder = org.hamcrest.CoreMatchers.is(Integer.class);
              @Test public void runsWithTheNewer() throws Exception {{
                Class.forName("org.hamcrest.core.StringContains");
                assertEquals({expected}, Price.amount());
              }}""",
        )

    libraries = {"class_path": jars("junit:junit:4.13.2"), "compile_class_path": jars("org.hamcrest:hamcrest-core:1.1")}
    folder = write_files(tmp_path, price(1) | test_file(1))
    with Project.open(folder, options(ROOTS | libraries)) as project, service_of(project) as service:
        assert statuses(baseline_of(project)) == {"PriceTest#runsWithTheNewer": "passed"}
        assert service.compile(changes(test_file(2))).ok


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ({"source_roots": ["absent"]}, "names absent, which is no folder inside"),
        ({"source_roots": [".."]}, "names .., which is no folder inside"),
        ({"source_roots": ["src"], "class_path": ["lib/*.jar"]}, "matches nothing"),
        ({"source_roots": ["src"], "encoding": "x-unheard-of"}, "Cannot read sources in the encoding x-unheard-of"),
        ({}, "compiles no Java sources"),
    ],
)
def test_a_wrong_entry_is_named(tmp_path, module, message):
    with pytest.raises(UsageError, match=message):
        Project.open(write_files(tmp_path, price(1)), options(module))


@pytest.mark.jvm
def test_two_modules_without_names_each_have_their_own_jvm_and_junits_standalone_jar_runs_warm(tmp_path):
    shows = '@Test public void shows() { fail(System.getProperty("module")); }'
    files = junit_class("OldTest", shows, "a/") | junit_class("NewTest", shows, "b/", jupiter=True)
    standalone = [str(jar) for jar in fetch_jars(["org.junit.platform:junit-platform-console-standalone:1.10.2"])]
    modules = [
        {"source_roots": [f"{name}/src"], "test_roots": [f"{name}/src/test/java"], "jvm_args": [f"-Dmodule={name}"]}
        for name in "ab"
    ]
    layout = options(*(module | {"class_path": standalone} for module in modules))
    with Project.open(write_files(tmp_path, files), layout) as project, service_of(project) as service:
        for _ in range(2):
            report = service.judge(["shop.OldTest#shows", "shop.NewTest#shows"], None, Limits())
            assert {result.id: result.message for result in report.results} == {
                "shop.OldTest#shows": "a",
                "shop.NewTest#shows": "b",
            }
