"""Our builds ignore failing tests, so they must stay away from caches that the user's own builds trust."""

import subprocess

import pytest

from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from tests.support.build_tools import put_on_path
from tests.support.projects import GRADLE_BUILD, contents, maven_project, price, price_test, statuses, write_files
from tests.support.running import baseline_of

pytestmark = [pytest.mark.jvm, pytest.mark.slow]


def extension(group, artifact, version):
    coordinates = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
    return {".mvn/extensions.xml": f"<extensions><extension>{coordinates}</extension></extensions>"}


def assert_untouched_by_a_build(cache, origin, *arguments):
    before = contents(cache)
    assert any(before.values())
    write_files(origin, {"src/main/java/shop/New.java": "package shop; class New {}"})
    with Project.open(origin, BuildOptions(build_args=arguments), with_tests=True) as project:
        assert statuses(baseline_of(project)) == {"PriceTest#isTwo": "failed"}
        assert not [word for word in project.layout.modules[0].tests.jvm_args if "enabled=false" in word]
    assert contents(cache) == before


def test_mavens_build_cache_even_if_the_user_asks_for_it(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "maven")
    files = {
        **extension("org.apache.maven.extensions", "maven-build-cache-extension", "1.3.0"),
        ".mvn/maven.config": f"-Dmaven.build.cache.enabled=true\n-Dmaven.build.cache.location={tmp_path}/cache\n",
    }
    origin = maven_project(tmp_path / "shop", files | price(1) | price_test())
    subprocess.run(["mvn", "-q", "-B", "package", "-DskipTests"], cwd=origin, check=True)
    assert_untouched_by_a_build(tmp_path / "cache", origin, "-Dmaven.build.cache.enabled=true")


def test_develocitys_cache_in_maven(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "maven")
    settings = f"""<develocity>
      <storageDirectory>{tmp_path}/cache</storageDirectory>
      <buildScan><publishing><onlyIf>false</onlyIf></publishing></buildScan>
      <buildCache><local><enabled>true</enabled></local></buildCache>
    </develocity>"""
    files = {**extension("com.gradle", "develocity-maven-extension", "2.6.1"), ".mvn/develocity.xml": settings}
    origin = maven_project(tmp_path / "shop", files | price(1) | price_test())
    subprocess.run(["mvn", "-q", "-B", "clean", "compile"], cwd=origin, check=True)
    assert_untouched_by_a_build(tmp_path / "cache", origin, "-Ddevelocity.enabled=true")


def test_gradles_build_cache_even_if_the_settings_switch_it_on(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    files = {
        "gradle.properties": "org.gradle.caching=true",
        "settings.gradle": f"startParameter.buildCacheEnabled = true; buildCache.local.directory = '{tmp_path}/cache'",
        "build.gradle": GRADLE_BUILD,
    }
    origin = write_files(tmp_path / "shop", files | price(1) | price_test())
    subprocess.run(["gradle", "-q", "--no-daemon", "classes"], cwd=origin, check=True)
    assert_untouched_by_a_build(tmp_path / "cache", origin, "--build-cache", "--scan")
