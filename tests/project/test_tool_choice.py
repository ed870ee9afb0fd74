import os
import shutil

import pytest

from pracrepair.errors import UsageError
from pracrepair.project.tool_choice import choose_launcher
from pracrepair.toolchain.launchers import Launcher
from tests.support.projects import write_files

MAVEN_REPORT = "core/target/surefire-reports/TEST-shop.PriceTest.xml"
GRADLE_REPORT = "core/build/test-results/test/TEST-shop.PriceTest.xml"
WRAPPER = {
    "mvnw": "#!/bin/sh\n",
    ".mvn/wrapper/maven-wrapper.properties": "distributionUrl=https\\://example.org/apache-maven-3.5.0-bin.zip\r\n",
}


@pytest.fixture
def both(tmp_path, monkeypatch):
    monkeypatch.setenv("MAVEN_USER_HOME", str(tmp_path / "m2"))
    return write_files(tmp_path / "shop", {"pom.xml": "", "build.gradle": ""})


@pytest.mark.parametrize(
    ("oldest_first", "tool"),
    [([], "Maven"), ([MAVEN_REPORT, GRADLE_REPORT], "Gradle"), ([GRADLE_REPORT, MAVEN_REPORT], "Maven")],
)
def test_the_tool_that_wrote_the_newest_reports_builds(both, oldest_first, tool):
    for time, report in enumerate(oldest_first, 1):
        os.utime(write_files(both, {report: ""}) / report, (time, time))
    assert choose_launcher(both, None) == Launcher(tool)


def test_a_wrapper_that_cannot_have_written_the_reports_is_passed_over(both):
    assert choose_launcher(write_files(both, WRAPPER), None) == Launcher("Maven")
    assert choose_launcher(write_files(both, {MAVEN_REPORT: ""}), None) == Launcher("Maven", shutil.which("mvn"))
    assert choose_launcher(both, "./mvnw") == Launcher("Maven")
    write_files(both.parent, {"m2/wrapper/dists/apache-maven-3.5.0-bin/a1/apache-maven-3.5.0/bin/mvn": ""})
    assert choose_launcher(both, None) == Launcher("Maven")
    assert choose_launcher(both, "mvn").command(both) == [shutil.which("mvn")]


def test_the_setting_outranks_the_reports(both):
    write_files(both, {MAVEN_REPORT: "", "tools/gradle": ""})
    (both / "tools/gradle").chmod(0o755)
    assert choose_launcher(both, "Gradle") == Launcher("Gradle")
    assert choose_launcher(both, "tools/gradle") == Launcher("Gradle", str(both / "tools/gradle"))


@pytest.mark.parametrize(
    ("build", "said"),
    [
        ("ant", "takes maven, gradle"),
        ("gradle", "no build file for Gradle"),
        ("mvnw", "has no mvnw"),
        ("/nowhere/mvn", "no such program"),
    ],
)
def test_a_tool_that_cannot_build_the_project_is_refused(tmp_path, build, said):
    with pytest.raises(UsageError, match=said):
        choose_launcher(write_files(tmp_path, {"pom.xml": ""}), build)
