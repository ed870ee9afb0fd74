import pytest

from pracrepair.project.copy.build_top import build_top, parents_outside
from tests.support.projects import parent_pom, pom, write_files

MAVEN = {
    "pom.xml": parent_pom("group", "other/pom.xml"),
    "group/pom.xml": parent_pom("inner"),
    "group/inner/pom.xml": pom("inner"),
    "group/inner/src/main/java/A.java": "",
    "other/pom.xml": pom("other"),
    "samples/apart/pom.xml": pom("apart"),
}


@pytest.mark.parametrize("folder", ["group", "group/inner", "group/inner/src/main/java", "other"])
def test_a_module_at_any_depth_leads_to_the_top(tmp_path, folder):
    assert build_top(write_files(tmp_path, MAVEN) / folder) == tmp_path


def test_a_project_that_the_build_around_it_does_not_list_stands_alone(tmp_path):
    apart = write_files(tmp_path, MAVEN) / "samples/apart"
    assert build_top(apart) == apart


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pom_is_read_however_it_was_saved(tmp_path, encoding):
    write_files(tmp_path, MAVEN | {"pom.xml": MAVEN["pom.xml"].replace("\n", "\r\n").encode(encoding)})
    assert build_top(tmp_path / "other") == tmp_path


def test_gradle_takes_the_nearest_settings_if_they_name_the_project(tmp_path):
    write_files(tmp_path, {"settings.gradle.kts": 'include(":libs:core")', "libs/core/build.gradle": ""})
    write_files(tmp_path, {"sample/build.gradle": ""})
    assert build_top(tmp_path / "libs/core") == tmp_path
    assert build_top(tmp_path / "sample") == tmp_path / "sample"


def test_a_parent_outside_counts_only_if_it_is_the_one_named(tmp_path):
    child = "<project><parent><artifactId>{}</artifactId><relativePath>../parent</relativePath></parent></project>"
    write_files(tmp_path, {"parent/pom.xml": pom("base"), "a/pom.xml": child.format("base")})
    write_files(tmp_path, {"b/pom.xml": child.format("another")})
    assert parents_outside(tmp_path / "a") == ["../parent/pom.xml"]
    assert parents_outside(tmp_path / "b") == []
