import re
from pathlib import Path

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.toolchain.jdk import default_jdk
from tests.support.projects import main_class, maven_project, price, price_test, write_files
from tests.support.running import baseline_of


def test_a_path_that_does_not_exist_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="is not a folder"):
        Project.open(tmp_path / "absent")


def test_a_folder_inside_a_project_points_to_the_project(tmp_path):
    maven_project(tmp_path, price(1))
    with pytest.raises(UsageError, match=f"(?s)not a Maven or Gradle project.*the build in {re.escape(str(tmp_path))}"):
        Project.open(tmp_path / "src")


def test_a_missing_jdk_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(EnvironmentFault, match="holds no JDK"):
        Project.open(maven_project(tmp_path, price(1)))


@pytest.mark.jvm  # Where our own jars are not built yet.
@pytest.mark.parametrize(("build_file", "tool"), [("pom.xml", "Maven"), ("build.gradle", "Gradle")])
def test_a_missing_build_tool_is_named(tmp_path, monkeypatch, build_file, tool):
    monkeypatch.setenv("JAVA_HOME", str(default_jdk().home))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EnvironmentFault, match=f"{tool} was not found"):
        Project.open(write_files(tmp_path, {build_file: ""}))


@pytest.mark.jvm
def test_a_compile_error_is_shown_once_with_the_path_of_the_log(tmp_path):
    with pytest.raises(UsageError) as raised:
        Project.open(maven_project(tmp_path, price("toolchain")), with_tests=True)
    advice, error, *details, log = str(raised.value).splitlines()
    assert advice.startswith("The project does not compile.")
    assert error == "src/main/java/shop/Price.java:[4,39] cannot find symbol"
    assert len(details) == 2
    assert "BUILD FAILURE" in Path(log.removeprefix("The whole log is ")).read_text()


@pytest.mark.jvm
def test_a_dependency_that_is_missing_offline_is_the_environments_fault(tmp_path):
    origin = maven_project(tmp_path, price(1), dependencies=["org.example:absent:1"])
    with pytest.raises(EnvironmentFault, match=r"(?s)It runs offline.*org.example:absent"):
        Project.open(origin, BuildOptions(build_args=("-o",)))


@pytest.mark.jvm
def test_a_release_newer_than_the_jdk_is_the_environments_fault(tmp_path):
    with pytest.raises(EnvironmentFault, match=r"(?s)This JDK does not suit the build.*99 not supported"):
        Project.open(maven_project(tmp_path, price(1), release=99))


@pytest.mark.jvm
def test_a_test_jvm_that_cannot_start_is_no_empty_baseline_and_no_compile_error(tmp_path):
    warned_of = main_class("Label", 'String text = String.format("%s", new String[] {"a"});')
    files = price(1) | price_test() | warned_of
    origin = maven_project(tmp_path, files, surefire="<argLine>-XX:NoSuchFlag</argLine>")
    with (
        pytest.raises(UsageError, match=r"(?s)stops before its tests.*NoSuchFlag"),
        Project.open(origin, with_tests=True) as project,
    ):
        baseline_of(project)


@pytest.mark.jvm
@pytest.mark.slow
def test_our_flags_for_maven_leave_javac_stack_enough(tmp_path):
    long_sum = " + ".join(["Integer.signum(0)"] * 3000)
    with Project.open(maven_project(tmp_path, price(f"2 + {long_sum}") | price_test()), with_tests=True) as project:
        assert len(baseline_of(project).passing) == 1
