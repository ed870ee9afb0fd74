"""`fix` under builds that go past the phase `test`, and frameworks that name or load classes in their own way."""

import pytest

from tests.support.command import pracrepair
from tests.support.projects import (
    dependency,
    junit_class,
    main_class,
    maven_project,
    parent_pom,
    plugin,
    pom,
    write_files,
)

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

MENDED = "+    return age >= 18;"
FAILSAFE = (
    "<plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.2</version><executions><execution>"
    "<goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions></plugin>"
)
CLEAR_CASES = "@Test public void clearCases() { assertFalse(Door.admits(17)); assertTrue(Door.admits(19)); }"
AT_EIGHTEEN = "@Test public void atEighteen() { assertTrue(Door.admits(18)); }"


def door(condition="age > 18", module=""):
    return main_class("Door", f"public static boolean admits(int age) {{\n    return {condition};\n  }}", module)


def for_tests(*coordinates):
    return [dependency(coordinate, "test") for coordinate in coordinates]


def fix(project, *flags, **options):
    return pracrepair("fix", "--guess", project, "--json", *flags, **options)


def test_a_failing_integration_test_is_a_target(tmp_path):
    tests = junit_class("DoorTest", CLEAR_CASES) | junit_class("DoorIT", AT_EIGHTEEN)
    result = fix(maven_project(tmp_path, door() | tests, plugins=FAILSAFE)).json
    assert (result["targets"], MENDED in result["diff"]) == (["shop.DoorIT#atEighteen"], True)


def test_integration_tests_guard_a_patch_or_are_said_not_to_have_run(tmp_path):
    contrary = junit_class("DoorIT", AT_EIGHTEEN.replace("assertTrue", "assertFalse"))
    tests = junit_class("DoorTest", CLEAR_CASES + AT_EIGHTEEN) | contrary
    project = maven_project(tmp_path, door() | tests, plugins=FAILSAFE)
    assert fix(project).json["status"] == "unrepaired"
    unguarded = fix(project, env={"PRACREPAIR_INTEGRATION_TESTS": "never"}).json
    assert MENDED in unguarded["diff"]
    assert any("integration tests were not run" in doubt for doubt in unguarded["doubts"])


@pytest.mark.parametrize("named", [(), ("--test", "DoorCheck")], ids=["whole suite", "named class"])
def test_each_execution_of_tests_keeps_its_own_settings(tmp_path, named):
    strict = (
        "<executions><execution><id>strict</id><goals><goal>test</goal></goals><configuration>"
        "<includes><include>**/*Check</include></includes>"
        "<systemPropertyVariables><age>18</age></systemPropertyVariables></configuration></execution></executions>"
    )
    build = pom().replace("</configuration></plugin></plugins>", f"</configuration>{strict}</plugin></plugins>")
    check = junit_class("DoorCheck", AT_EIGHTEEN.replace("18", 'Integer.getInteger("age")'))
    ran = fix(write_files(tmp_path, {"pom.xml": build} | door() | junit_class("DoorTest", CLEAR_CASES) | check), *named)
    assert MENDED in ran.json["diff"]
    assert "does not repeat" not in ran.stderr


def test_a_sibling_is_packaged_before_the_module_that_needs_its_jar(tmp_path):
    moved = "<pattern>org.apache.commons.lang3</pattern><shadedPattern>shop.lang</shadedPattern>"
    shade = plugin(
        "org.apache.maven.plugins:maven-shade-plugin:3.6.0",
        "shade",
        f"<relocations><relocation>{moved}</relocation></relocations>",
    )
    builds = {
        "pom.xml": parent_pom("lang", "app"),
        "lang/pom.xml": pom("lang", dependencies=["org.apache.commons:commons-lang3:3.17.0"], plugins=shade),
        "app/pom.xml": pom("app", dependencies=["org.example:lang:1"]),
    }
    user = main_class("Sign", "String text = shop.lang.StringUtils.EMPTY;", "app/")
    tests = junit_class("DoorTest", CLEAR_CASES + AT_EIGHTEEN, "app/")
    assert MENDED in fix(write_files(tmp_path, builds | door(module="app/") | user | tests)).json["diff"]


def test_cucumber(tmp_path):
    rows = "".join(f"      | {age} | {age >= 18} |\n" for age in (17, 18, 19))
    files = {
        "src/test/resources/shop/door.feature": (
            "Feature: At the door\n  Scenario Outline: A guest of <age>\n    Then <age> gives <answer>\n"
            f"    Examples:\n      | age | answer |\n{rows}"
        ),
        "src/test/java/shop/FeaturesTest.java": (
            "package shop;\nimport org.junit.platform.suite.api.*;\n"
            '@Suite @IncludeEngines("cucumber") @SelectClasspathResource("shop") public class FeaturesTest {}\n'
        ),
    }
    step = (
        '@io.cucumber.java.en.Then("{int} gives {word}")\n'
        "public void gives(int age, String answer) { assertEquals(Boolean.valueOf(answer), Door.admits(age)); }"
    )
    libraries = for_tests(
        "io.cucumber:cucumber-java:7.20.1",
        "io.cucumber:cucumber-junit-platform-engine:7.20.1",
        "org.junit.platform:junit-platform-suite:1.11.4",
    )
    files |= door() | junit_class("Steps", step, jupiter=True)
    assert MENDED in fix(maven_project(tmp_path, files, junit="5.11.4", dependencies=libraries)).json["diff"]


def test_spock(tmp_path):
    specification = """package shop

class DoorTest extends spock.lang.Specification {
  def "a guest of #age"() {
    expect: Door.admits(age) == answer
    where:
    age | answer
    17  | false
    18  | true
    19  | true
  }
}
"""
    project = maven_project(
        tmp_path,
        door() | {"src/test/groovy/shop/DoorTest.groovy": specification},
        junit=None,
        dependencies=for_tests("org.spockframework:spock-core:2.3-groovy-4.0", "org.apache.groovy:groovy:4.0.24"),
        plugins=plugin("org.codehaus.gmavenplus:gmavenplus-plugin:3.0.2", "compileTests"),
    )
    ran = fix(project)
    assert MENDED in ran.json["diff"]
    assert "does not repeat" not in ran.stderr


def test_powermock(tmp_path):
    runner = (
        "@org.junit.runner.RunWith(org.powermock.modules.junit4.PowerMockRunner.class)\n"
        '@org.powermock.core.classloader.annotations.PowerMockIgnore("jdk.internal.reflect.*")\n'
        "@org.powermock.core.classloader.annotations.PrepareForTest(Door.class)\n"
    )
    [(path, text)] = junit_class("DoorTest", CLEAR_CASES + AT_EIGHTEEN).items()
    project = maven_project(
        tmp_path,
        door() | {path: text.replace("public class", f"{runner}public class")},
        release=8,
        dependencies=for_tests(*(f"org.powermock:powermock-{n}:2.0.9" for n in ("module-junit4", "api-mockito2"))),
        surefire="<argLine>--add-opens java.base/java.lang=ALL-UNNAMED</argLine>",
    )
    result = fix(project).json
    assert MENDED in result["diff"]
    assert "is run by 1 failing" in str(result["suspects"]), "the ranking must have seen the run, and not only names"
