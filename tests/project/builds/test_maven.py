"""One build of three modules, with its bug in `core` and its tests in `checks`, under an awkward path."""

import subprocess

import pytest

from pracrepair.errors import EditRejected
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.testing.coverage.measuring import measure_coverage
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.jdk import default_jdk
from tests.support.projects import (
    changes,
    contents,
    junit_class,
    main_class,
    parent_pom,
    plugin,
    pom,
    price,
    price_test,
    statuses,
    write_files,
)
from tests.support.running import baseline_of, run_in_new_jvm, service_of
from tests.support.tracing import observed

pytestmark = pytest.mark.jvm

JACOCO = "org.jacoco:jacoco-maven-plugin:0.8.13"
SUREFIRE = """
  <argLine>@{argLine} --add-opens java.base/java.util=ALL-UNNAMED "-Dfrom.line=c d"</argLine>
  <systemPropertyVariables><from.profile>${colour}</from.profile></systemPropertyVariables>
  <systemPropertiesFile>test.properties</systemPropertiesFile>
  <environmentVariables><FROM_POM>yes</FROM_POM></environmentVariables>
  <excludes><exclude>**/ExcludedTest.java</exclude><exclude>**/*$*</exclude></excludes>
  <excludedGroups>slow</excludedGroups>
  <testFailureIgnore>false</testFailureIgnore><disableXmlReport>true</disableXmlReport>
  <rerunFailingTestsCount>1</rerunFailingTestsCount>"""
SETTINGS_TESTS = """
  @Test void property() { assertEquals("a b", System.getProperty("from.user")); }
  @Test void file() { assertEquals("caf\\u00e9 au lait", System.getProperty("from:file")); }
  @Test void profile() { assertEquals("red", System.getProperty("from.profile")); }
  @Test void argLine() throws Exception {
    assertEquals("c d", System.getProperty("from.line"));
    java.util.ArrayList.class.getDeclaredField("size").setAccessible(true);
  }
  @Test void variable() { assertEquals("yes", System.getenv("FROM_POM")); }
  @Test void directory() { assertTrue(new java.io.File("data.txt").exists()); }
  @Test void assertion() { assertThrows(AssertionError.class, () -> { assert false; }); }
  @Test void encoding() { assertEquals("caf\\u00e9", Label.text()); }
  @Test void noSecret() { assertNull(System.getenv("OPENAI_API_KEY")); }
  @Test @Tag("slow") void tagged() { fail(); }"""
NAMESAKE = """package shop.old;
public class Price {
  public static int amount() { return shop.Price.amount(); }
}"""
SHAPES_TESTS = """
  static int runs;
  @Test void namesake() { assertTrue(shop.old.Price.amount() > 0); }
  @Test void flaky() { assertEquals(2, ++runs); }
  @Test @Disabled void disabled() {}
  @org.junit.jupiter.params.ParameterizedTest
  @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
  void odd(int number) { assertEquals(1, number % 2); }
  @Nested class Inner { @Test @DisplayName("a phrase") void inside() { throw new IllegalStateException("x"); } }"""


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    [(label, text)] = main_class("Label", 'public static String text() { return "café"; }', "core/").items()
    files = {
        "pom.xml": parent_pom("checks", "core"),
        "core/pom.xml": pom("core", junit=None, encoding="ISO-8859-1", release=11, compiler="<debug>false</debug>"),
        **price(1, "core/"),
        label: text.encode("latin-1"),
        "core/target/classes/shop/Price.class": "stale",
        "checks/pom.xml": pom(
            "checks",
            junit="5.10.2",
            dependencies=["org.example:core:1"],
            surefire=SUREFIRE,
            plugins=plugin(JACOCO, "prepare-agent"),
            pom_extra="<profiles><profile><id>extra</id><properties><colour>red</colour></properties></profile></profiles>",
        ),
        "checks/data.txt": "",
        "checks/test.properties": "! A comment\r\nfrom\\:file = caf\\u00e9 \\\r\n  au lait\r\n",
        "checks/src/main/java/shop/old/Price.java": NAMESAKE,
        **price_test("checks/", jupiter=True),
        **junit_class("SettingsTest", SETTINGS_TESTS, "checks/", jupiter=True),
        **junit_class("ShapesTest", SHAPES_TESTS, "checks/", jupiter=True),
        **junit_class(
            "SetUpTest", "@BeforeAll static void up() { fail(); } @Test void a() {}", "checks/", jupiter=True
        ),
        **junit_class("ExcludedTest", "@Test void never() { fail(); }", "checks/", jupiter=True),
    }
    return write_files(tmp_path_factory.mktemp("maven") / "my shop (café) [1]", files)


@pytest.fixture(scope="module")
def before(origin):
    return contents(origin)


@pytest.fixture(scope="module")
def local_repository(tmp_path_factory):
    """A private one, in which an outdated `core` is installed. All else is linked from the usual one."""
    usual = fetch_jars(["junit:junit:4.13.2"], ["*:*"])[0].parents[3]
    folder = tmp_path_factory.mktemp("repository")
    installed = folder / "org/example/core/1"
    write_files(installed, {"core-1.pom": pom("core", junit=None), "Price.java": next(iter(price(7).values()))})
    for program, *arguments in (("javac", "-d", ".", "Price.java"), ("jar", "cf", "core-1.jar", "shop")):
        subprocess.run([default_jdk().program(program), *arguments], cwd=installed, check=True)
    for entry in (*usual.iterdir(), *(usual / "org").iterdir()):
        if not (link := folder / entry.relative_to(usual)).exists():
            link.symlink_to(entry)
    return folder


@pytest.fixture(scope="module")
def project(origin, before, local_repository):
    options = BuildOptions(build_args=("-Pextra", "-Dfrom.user=a b", f"-Dmaven.repo.local={local_repository}"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "secret")
        with Project.open(origin, options, with_tests=True) as project:
            baseline_of(project)
            yield project


def test_modules_come_in_build_order_and_see_each_others_fresh_classes(project):
    core, checks = project.layout.modules
    assert (core.name, checks.name) == ("core", "checks")
    assert core.source_roots == (project.root / "core/src/main/java",)
    assert core.classes in checks.tests.class_path
    assert not [entry for entry in checks.tests.class_path if entry.name == "core-1.jar"]
    assert core.compiler_args == ("--release", "11")


def test_an_outdated_jar_of_a_sibling_in_the_local_repository_is_never_used(project, local_repository):
    assert any(entry.is_relative_to(local_repository) for entry in project.layout.modules[1].tests.class_path)
    for report in (baseline_of(project), run_in_new_jvm(project, ["shop.PriceTest"])):
        [failure] = (result for result in report.failures if result.id == "shop.PriceTest#isTwo")
        assert failure.message == "expected: <2> but was: <1>"


def test_coverage_and_traces_cross_modules_beside_jacoco_and_keep_namesakes_apart(project):
    with service_of(project) as service:
        seen = [
            observed(project, service, "shop.ShapesTest#namesake", f"{name}#amount")
            for name in ("shop.Price", "old.Price")
        ]
    assert seen == [([4], [4]), ([3], [3])]
    assert measure_coverage(service_of(project)).lines_of("shop.PriceTest#isTwo") == {
        "core/src/main/java/shop/Price.java": {4}
    }


def test_sources_are_read_in_their_declared_encoding(project):
    assert "café" in project.sources.file("Label.java").text


def test_classes_have_debug_information_even_if_the_pom_turns_it_off(project):
    assert b"LineNumberTable" in (project.layout.modules[0].classes / "shop/Price.class").read_bytes()


def test_the_baseline_names_flaky_parameterized_nested_and_class_level_results(project):
    found = {name: status for name, status in statuses(baseline_of(project)).items() if "Settings" not in name}
    assert found == {
        "PriceTest#isTwo": "failed",
        "ShapesTest#flaky": "passed",
        "ShapesTest#namesake": "passed",
        "ShapesTest#disabled": "skipped",
        "ShapesTest#odd[1]": "passed",
        "ShapesTest#odd[2]": "failed",
        "ShapesTest$Inner#inside": "error",
        "SetUpTest": "failed",
    }


def test_the_layout_lets_our_own_jvm_run_tests_as_the_build_does(project):
    built = {name: status for name, status in statuses(baseline_of(project)).items() if "Settings" in name}
    assert list(built.values()) == ["passed"] * 9
    assert statuses(run_in_new_jvm(project, ["shop.SettingsTest"])) == built


def test_a_late_bound_arg_line_is_resolved(project):
    arguments = project.layout.modules[1].tests.jvm_args
    assert [argument for argument in arguments if argument.startswith("-javaagent") and "jacoco" in argument]
    assert not [argument for argument in arguments if "@{" in argument or "watchdog" in argument]


def test_excluded_classes_are_not_selected(project):
    classes = project.layout.modules[1].tests.classes
    assert classes == ("shop.PriceTest", "shop.SetUpTest", "shop.SettingsTest", "shop.ShapesTest")


@pytest.mark.slow
def test_a_patch_in_one_module_mends_a_test_in_another_and_a_new_test_runs_too(project):
    new_test = junit_class("NewCheck", "@Test void runs() {}", "checks/", jupiter=True)
    result = project.build_and_test(changes(price(2, "core/") | new_test), ["shop.PriceTest#isTwo", "shop.NewCheck"])
    assert result.compiled
    assert statuses(result.report) == {"PriceTest#isTwo": "passed", "NewCheck#runs": "passed"}
    assert "return 1;" in (project.root / "core/src/main/java/shop/Price.java").read_text()


def test_a_patch_that_uses_an_api_newer_than_the_release_does_not_compile(project):
    result = project.build_and_test(changes(price('"".formatted().length()', "core/")))
    assert not result.compiled
    assert result.diagnostics.startswith("core/src/main/java/shop/Price.java:[4,")
    assert "formatted()" in result.diagnostics


def test_a_build_that_runs_out_of_time_says_so(project):
    assert project.build_and_test({}, timeout=0.1).timed_out


def test_a_change_outside_the_project_is_rejected(project):
    with pytest.raises(EditRejected, match="outside the project"):
        project.build_and_test({"../Escape.java": b""})


def test_a_licence_check_would_find_no_file_of_ours_in_the_copy(project, origin):
    def inputs(root):
        return {path.relative_to(root) for path in root.rglob("*") if "target" not in path.parts}

    assert inputs(project.root) == inputs(origin)


def test_the_users_tree_is_untouched(project, origin, before):
    assert contents(origin) == before


def test_the_same_content_is_not_built_again(tmp_path, monkeypatch):
    origin = write_files(tmp_path / "shop", {"pom.xml": pom(), **price(1), **price_test()})
    with Project.open(origin) as project:
        write_files(origin, price(3))
        baseline = baseline_of(project)
        (project.scratch / "derived").touch()
    assert baseline.failures[0].message == "expected:<2> but was:<1>"
    write_files(origin, price(1))
    monkeypatch.setenv("MAVEN_OPTS", "-XX:+NoSuchFlagSoMavenCannotStart")
    with Project.open(origin) as again:
        assert (again.layout, baseline_of(again)) == (project.layout, baseline)
        assert (again.scratch / "derived").exists()
    with Project.open(origin) as afresh:
        afresh.forget_results()
        assert not (afresh.scratch / "derived").exists()
