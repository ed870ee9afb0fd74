import shutil
import subprocess
import zipfile

import psutil
import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.project.focus import Focus
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.toolchain.jars import fetch_jars
from tests.support.build_tools import hide_programs, installed_tool, jdk_home, put_on_path
from tests.support.projects import (
    GRADLE_BUILD,
    changes,
    contents,
    junit_class,
    price,
    price_test,
    statuses,
    write_files,
)
from tests.support.running import baseline_of, run_in_new_jvm, service_of

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

SETTINGS = """
include("checks", "core")
dependencyResolutionManagement { repositories { mavenCentral() } }
"""
CORE = """
plugins { `java-library`; checkstyle }
dependencies {
    compileOnly("org.projectlombok:lombok:1.18.42")
    annotationProcessor("org.projectlombok:lombok:1.18.42")
}
tasks.compileJava { options.release = 11 }
"""
CHECKS = """
plugins { id 'java' }
dependencies { implementation project(':core') }
testing.suites {
    configureEach { useJUnitJupiter('5.10.2') }
    integration(JvmTestSuite) { dependencies { implementation project(':core') } }
}
check.dependsOn testing.suites.integration
test {
    useJUnitPlatform { excludeTags 'slow' }
    exclude '**/Excluded*'
    systemProperty 'colour', findProperty('colour')
    environment 'FROM_BUILD', 'yes'
}
"""
CHECKSTYLE = """<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">
<module name="Checker"><module name="FileTabCharacter"/></module>"""
SHAPES = """
  @Test void settings() {
    assertEquals("redyes", System.getProperty("colour") + System.getenv("FROM_BUILD"));
    assertTrue(new java.io.File("data.txt").exists());
  }
  @Test @Tag("slow") void tagged() { fail(); }
  @org.junit.jupiter.params.ParameterizedTest(name = "number {0}")
  @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2})
  void odd(int number) { assertEquals(1, number % 2); }
  @Nested class Inner { @Test @DisplayName("a phrase") void inside() { throw new IllegalStateException("x"); } }"""


def lombok_price(amount):
    return price(f"{amount}; }} @lombok.Getter int n; int read() {{ return getN()", "core/")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    files = {
        "settings.gradle.kts": SETTINGS,
        "gradle.properties": "org.gradle.configuration-cache=true\norg.gradle.caching=true\norg.gradle.parallel=true",
        "config/checkstyle/checkstyle.xml": CHECKSTYLE,
        "core/build.gradle.kts": CORE,
        **lombok_price(1),
        "checks/build.gradle": CHECKS,
        "checks/data.txt": "",
        **price_test("checks/", jupiter=True, source_set="integration"),
        **junit_class("ShapesTest", SHAPES, "checks/", jupiter=True),
        **junit_class(
            "SetUpTest", "@BeforeAll static void up() { fail(); } @Test void a() {}", "checks/", jupiter=True
        ),
        **junit_class("ExcludedTest", "@Test void never() { fail(); }", "checks/", jupiter=True),
    }
    return write_files(tmp_path_factory.mktemp("gradle") / "my shop", files)


@pytest.fixture(scope="module")
def project(origin):
    before = contents(origin)
    with pytest.MonkeyPatch.context() as patch:
        put_on_path(patch, "gradle")
        with Project.open(origin, BuildOptions(build_args=("-Pcolour=red",)), with_tests=True) as project:
            baseline_of(project)
            yield project
    assert contents(origin) == before


def test_kotlin_and_groovy_subprojects_and_a_custom_source_set_are_modules(project):
    core, checks, integration = project.layout.modules
    assert (core.name, checks.name, integration.name) == ("core", "checks", "checks:integration")
    assert core.classes in integration.tests.class_path
    assert checks.tests.classes == ("shop.SetUpTest", "shop.ShapesTest")
    assert project.sources.file("PriceTest.java").role == "test"


def test_the_baseline_has_method_names_and_our_own_jvm_agrees(project):
    assert statuses(baseline_of(project)) == {
        "PriceTest#isTwo": "failed",
        "SetUpTest": "failed",
        "ShapesTest#settings": "passed",
        "ShapesTest#odd[1]": "passed",
        "ShapesTest#odd[2]": "failed",
        "ShapesTest$Inner#inside": "error",
    }
    ours = run_in_new_jvm(project, None)
    assert {(r.id, r.broken) for r in ours.results} == {(r.id, r.broken) for r in baseline_of(project).results}


def test_our_compiler_gets_the_builds_processors(project):
    with service_of(project) as worker:
        compilation = worker.compile(changes(lombok_price(2)))
        assert compilation.ok, compilation.diagnostics
        assert statuses(run_in_new_jvm(project, ["shop.PriceTest"], compilation=compilation)) == {
            "PriceTest#isTwo": "passed"
        }


def test_a_patch_is_built_and_no_daemon_stays(project):
    result = project.build_and_test(changes(lombok_price(2)), ["shop.PriceTest#isTwo"])
    assert statuses(result.report) == {"PriceTest#isTwo": "passed"}
    environments = ((found, found.info["environ"] or {}) for found in psutil.process_iter(["environ"]))
    ours = [found for found, names in environments if names.get("PRACREPAIR_BUILD") == str(result.log.parent)]
    assert not psutil.wait_procs(ours, timeout=30)[1]


def test_a_patch_must_pass_checkstyle(project):
    result = project.build_and_test(changes(lombok_price("\t2")))
    assert not result.compiled
    assert "core/src/main/java/shop/Price.java:4:39: File contains tab characters" in result.diagnostics


def test_a_gradle_7_wrapper_that_is_not_executable_with_an_exit_and_a_compile_error(tmp_path, monkeypatch):
    [distribution] = installed_tool("gradle7").glob("share/gradle-*")
    archive = distribution.with_name("gradle.zip")
    if not archive.exists():
        with zipfile.ZipFile(tmp_path / "whole.zip", "w", strict_timestamps=False) as zipped:
            for file in (distribution, *sorted(distribution.rglob("*"))):
                zipped.write(file, file.relative_to(distribution.parent))
        shutil.move(tmp_path / "whole.zip", archive)
    exits = junit_class("ExitTest", "@Test public void quits() { System.exit(0); } @Test public void calm() {}")
    files = {"settings.gradle": "", "build.gradle": GRADLE_BUILD, **price(1), **price_test(), **exits}
    origin = write_files(tmp_path / "shop", files)
    command = [
        distribution / "bin/gradle",
        "--no-daemon",
        "-q",
        "wrapper",
        "--gradle-distribution-url",
        archive.as_uri(),
    ]
    subprocess.run(command, cwd=origin, check=True, timeout=600)
    (origin / "gradlew").chmod(0o644)
    with Project.open(origin, with_tests=True) as project:
        expected = {"PriceTest#isTwo": "failed", "ExitTest#quits": "crashed", "ExitTest#calm": "passed"}
        assert statuses(baseline_of(project)) == expected
        broken = project.build_and_test(changes(price("two")))
        assert not broken.compiled
        assert broken.diagnostics.startswith("src/main/java/shop/Price.java:4: error: cannot find symbol")
    monkeypatch.setenv("JAVA_HOME", str(jdk_home(25)))
    with pytest.raises(EnvironmentFault, match="This JDK does not suit the build"):
        Project.open(write_files(origin, {"settings.gradle": "println 'never compiled before'"}))


def test_a_run_of_one_class_forgets_no_other(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    other = junit_class("OtherTest", "@Test public void passes() {}")
    write_files(tmp_path, {"settings.gradle": "", "build.gradle": GRADLE_BUILD, **price(1), **price_test(), **other})
    with Project(tmp_path, BuildOptions()) as project:
        project.rebuild(Focus(classes=("shop.PriceTest",)), with_tests=True)
        assert statuses(service_of(project).results.known()) == {"PriceTest#isTwo": "failed"}
        assert project.layout.modules[0].tests.classes == ("shop.OtherTest", "shop.PriceTest")


def test_each_test_task_that_check_reaches_by_any_way_is_run_and_no_other(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    names = ("Grouped", "Reported", "Earlier", "Finalizing", "Rooted", "Unreached")
    tasks = f"""
    {list(names)}.each {{ name ->
        tasks.register("run$name", Test) {{
            testClassesDirs = sourceSets.test.output.classesDirs
            classpath = sourceSets.test.runtimeClasspath
            include "**/${{name}}Test*"
        }}
    }}
    test {{ include '**/PriceTest*'; dependsOn 'runEarlier'; finalizedBy 'runFinalizing' }}
    tasks.register('group') {{ dependsOn 'runGrouped' }}
    tasks.register('report', TestReport) {{ testResults.from(runReported.binaryResultsDirectory) }}
    check.dependsOn 'group', 'report'
    """
    files = {"settings.gradle": "include 'app'", "app/build.gradle": GRADLE_BUILD + tasks}
    files["build.gradle"] = "plugins { id 'base' }\ncheck.dependsOn ':app:runRooted'"
    for name in names:
        files |= junit_class(f"{name}Test", "@Test public void runs() {}", "app/")
    with Project.open(write_files(tmp_path, files | price(2, "app/") | price_test("app/")), with_tests=True) as project:
        assert statuses(baseline_of(project)).keys() == {
            "PriceTest#isTwo",
            *(f"{name}Test#runs" for name in names[:-1]),
        }


def test_a_toolchain_and_a_test_that_halts(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    build = GRADLE_BUILD + "java.toolchain.languageVersion = JavaLanguageVersion.of(8)"
    halts = junit_class(
        "HaltTest", "@Test public void halts() throws Exception { Thread.sleep(500); Runtime.getRuntime().halt(0); }"
    )
    origin = write_files(tmp_path, {"settings.gradle": "", "build.gradle": build, **price(1), **price_test(), **halts})
    options = BuildOptions(build_args=(f"-Dorg.gradle.java.installations.paths={jdk_home(8)}",))
    with Project.open(origin, options, with_tests=True) as project:
        assert project.layout.modules[0].jdk == jdk_home(8)
        assert statuses(baseline_of(project)) == {"PriceTest#isTwo": "failed", "HaltTest": "crashed"}


def test_jars_are_fetched_with_gradle_when_there_is_no_maven(tmp_path, monkeypatch):
    hide_programs(monkeypatch, tmp_path / "bin", "mvn")
    put_on_path(monkeypatch, "gradle")
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "home"))
    jars = fetch_jars(["junit:junit:4.13.2", "org.junit.platform:junit-platform-engine:1.10.2"], ["org.hamcrest:*"])
    assert {"junit-4.13.2.jar", "opentest4j-1.3.0.jar"} <= {jar.name for jar in jars}
    assert all(".gradle" in jar.parts and "hamcrest" not in jar.name for jar in jars)
