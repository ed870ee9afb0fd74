"""Gradle builds that retry tests, have suites outside `check`, include other builds, or set a task up as it starts."""

import pytest

from pracrepair.project.builds.gradle import SUITE
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.settings import Settings
from pracrepair.workspace.workspace import Workspace
from tests.support.build_tools import put_on_path
from tests.support.projects import (
    GRADLE_BUILD,
    changes,
    junit_class,
    main_class,
    price,
    price_test,
    statuses,
    write_files,
)

PRICE = "shop.PriceTest#isTwo"
BUILD = f"""
buildscript {{
    repositories {{ mavenCentral() }}
    dependencies {{ classpath 'org.gradle:test-retry-gradle-plugin:1.6.2' }}
}}
{GRADLE_BUILD}
apply plugin: 'org.gradle.test-retry'
dependencies {{ implementation 'shop:rules:1', 'shop:beside:1' }}
['system', 'manual'].each {{ name ->
    def sources = sourceSets.create(name)
    sources.compileClasspath += sourceSets.test.runtimeClasspath - sourceSets.test.output
    sources.runtimeClasspath += sources.compileClasspath
    tasks.register("${{name}}Check", Test) {{
        testClassesDirs = sources.output.classesDirs
        classpath = sources.runtimeClasspath
    }}
}}
tasks.register('colour') {{ doLast {{ file('colour.txt').text = 'red' }} }}
test {{
    retry {{ maxRetries = 2 }}
    dependsOn 'colour'
    doFirst {{
        jvmArgs = ['-Xss2m']
        systemProperty 'colour', file('colour.txt').text
        environment 'SHADE', 'dark'
    }}
}}
"""
LIBRARY = f"{GRADLE_BUILD}group = 'shop'\nversion = '1'"
SETTINGS = """@Test public void started() {
    assertEquals("dark red", System.getenv("SHADE") + " " + System.getProperty("colour"));
  }"""
SECOND_TIME = (
    '@Test public void warm() throws Exception { assertFalse(new java.io.File("build/cold").createNewFile()); }'
)


def report(task, fails=False, seconds=1):
    case = f'<testcase classname="shop.T" name="a" time="{seconds}">{"<failure/>" * fails}</testcase>'
    return {f"build/test-results/{task}/TEST-shop.T.xml": f"<testsuite>{case}</testsuite>"}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradle")
    write_files(folder / "beside", {"settings.gradle": "", "build.gradle": LIBRARY, **main_class("Beside", "")})
    files = {"settings.gradle": "includeBuild 'rules'\nincludeBuild('../beside')", "build.gradle": BUILD}
    files |= {"rules/settings.gradle": "", "rules/build.gradle": LIBRARY, **price(1, "rules/"), **price_test()}
    files |= junit_class("RulesTest", "@Test public void isSmall() { assertTrue(Price.amount() < 3); }", "rules/")
    files |= junit_class("SettingsTest", SETTINGS) | junit_class("WarmUpTest", SECOND_TIME) | report("systemCheck")
    files |= junit_class("WholeTest", "@Test public void runs() { new Beside(); }", source_set="system")
    files |= junit_class("ByHandTest", "@Test public void waits() { fail(); }", source_set="manual")
    with pytest.MonkeyPatch.context() as patch:
        put_on_path(patch, "gradle")
        with Workspace.open(write_files(folder / "shop", files)) as opened:
            opened.refresh(with_tests=True)
            yield opened


@pytest.mark.jvm
@pytest.mark.slow
class TestOneBuildWithAllOfThem:
    def test_each_test_of_the_users_last_build_has_one_result(self, workspace):
        built = workspace.service.results.build_all()
        assert len(built.results) == 5
        assert statuses(built) == {
            "PriceTest#isTwo": "failed",
            "RulesTest#isSmall": "passed",
            "SettingsTest#started": "passed",
            "WarmUpTest#warm": "passed",
            "WholeTest#runs": "passed",
        }

    def test_our_own_jvm_gets_what_the_task_sets_as_it_starts(self, workspace):
        assert statuses(workspace.service.run(["shop.SettingsTest"]).report) == {"SettingsTest#started": "passed"}

    def test_a_patch_to_an_included_build_meets_the_tests_of_both_builds(self, workspace):
        assert workspace.project.layout.is_production_code(*price(3, "rules/"))
        built = workspace.service.build(changes(price(3, "rules/")), targets=[PRICE])
        assert {failure.id for failure in built.report.failures} == {PRICE, "shop.RulesTest#isSmall"}

    def test_the_test_loop_agrees_with_the_build(self, workspace):
        run = workspace.run_tests()
        assert run.failing == (PRICE,)
        assert any("Not run: ByHandTest" in note for note in run.not_run)
        write_files(workspace.project.origin, price(2, "rules/"))
        assert workspace.run_tests().failing == ()


@pytest.mark.parametrize(
    ("reports", "tests", "suites"),
    [
        (report("test"), [], []),
        (report("itTest"), [], ["itTest"]),
        (report("itTest", seconds=500), [], []),
        (report("itTest", fails=True, seconds=500), [], ["itTest"]),
        ({}, ["NoSuchTest", "WholeTest#runs"], ["it"]),
    ],
)
def test_a_suite_runs_if_it_is_named_or_the_user_ran_it_and_it_is_not_slow_and_green(tmp_path, reports, tests, suites):
    write_files(tmp_path, {"build.gradle": "", **junit_class("WholeTest", "", source_set="it"), **reports})
    settled = with_integration_tests_settled(tmp_path, Settings(), tests)
    assert settled.build_args == tuple(SUITE + name for name in suites)
    assert with_integration_tests_settled(tmp_path, settled, tests) == settled
