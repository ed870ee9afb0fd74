"""The newest releases of Maven and its plugins."""

import pytest

from pracrepair.errors import UsageError
from pracrepair.project.project import Project
from tests.support.build_tools import put_on_path
from tests.support.command import pracrepair
from tests.support.projects import PLUGINS, maven_project, price, price_test, processor_paths
from tests.support.running import baseline_of

pytestmark = [pytest.mark.jvm, pytest.mark.slow]

LOMBOK = "org.projectlombok:lombok:1.18.42"
SUREFIRE = {"maven-surefire-plugin": "3.6.1"}


@pytest.mark.parametrize(
    ("maven", "compiler", "junit"), [("maven310", "3.16.0", "4.13.2"), ("maven4", "4.0.0-beta-4", "5.11.4")]
)
def test_a_whole_repair(tmp_path, monkeypatch, maven, compiler, junit):
    put_on_path(monkeypatch, maven)
    files = price("1; }\n  @lombok.Getter int n;\n  int read() { return getN()") | price_test(jupiter=junit > "5")
    origin = maven_project(
        tmp_path,
        files | {".mvn/maven.config": ""},  # Maven 4 knows the top of a build by this folder.
        junit=junit,
        release=8,
        dependencies=[LOMBOK],
        compiler=processor_paths(LOMBOK),
        versions=SUREFIRE | {"maven-compiler-plugin": compiler},
    )
    ran = pracrepair("fix", "--guess", origin, "--model", "none")
    assert ran.code == 0, ran.stderr
    assert "+  public static int amount() { return 2; }" in ran.text
    with Project.open(origin) as project:
        [module] = project.layout.modules
    assert "That is slow" not in ran.stderr
    assert [jar.name for jar in module.compile_class_path] == ["lombok-1.18.42.jar"]
    assert module.compiler_args[:4] == ("-source", "8", "-target", "8")
    assert "lombok" in module.compiler_args[module.compiler_args.index("-processorpath") + 1]


def test_a_suite_file_under_surefire_3_6_is_explained(tmp_path):
    origin = maven_project(
        tmp_path,
        price(1) | price_test() | {"testng.xml": '<suite name="all"/>'},
        surefire="<suiteXmlFiles><suiteXmlFile>testng.xml</suiteXmlFile></suiteXmlFiles>",
        versions=PLUGINS | SUREFIRE,
    )
    with pytest.raises(UsageError, match="no TestNG suite files"), Project.open(origin, with_tests=True) as project:
        baseline_of(project)
