"""A bare keyless `fix`, from the build to the diff, on each kind of build."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from pracrepair.project.jars import fetch_jars
from pracrepair.runs import Run
from tests.support.build_tools import put_on_path
from tests.support.command import pracrepair, snapshot
from tests.support.projects import junit_class, price, price_test, write_files

MENDED = next(iter(price(2).values()))
EXPLICIT = (
    "[[module]]\r\nsource_roots = ['src/main/java']\r\ntest_roots = ['src/test/java']\r\nclass_path = ['lib/*.jar']\r\n"
)


def test_two_runs_at_once_on_plain_folders_with_half_a_surrogate_pair_in_the_failure(tmp_path):
    files = {
        **price(1),
        **junit_class("PriceTest", '@Test public void isTwo() { assertEquals("\\ud83d", 2, Price.amount()); }'),
        "pracrepair.toml": EXPLICIT.encode("utf-8-sig"),
        **{f"lib/{jar.name}": jar.read_bytes() for jar in fetch_jars(["junit:junit:4.13.2"])},
    }
    before = snapshot(write_files(tmp_path, files))
    with ThreadPoolExecutor() as pool:
        first, second = (ran.json for ran in pool.map(lambda _: pracrepair("fix", tmp_path, "--json"), range(2)))
    assert (first["status"], second["status"], snapshot(tmp_path)) == ("plausible", "plausible", before)
    assert first["diff"] == second["diff"]
    assert Run(first["run"]).checkpoints != Run(second["run"]).checkpoints


@pytest.mark.slow
def test_a_gradle_build_with_the_test_in_one_project_and_the_bug_in_another(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    checks = """
    plugins { id 'java' }
    repositories { mavenCentral() }
    dependencies { implementation project(':core') }
    testing.suites.test { useJUnitJupiter('5.10.2') }
    """
    files = {
        "settings.gradle.kts": 'include("core", "checks")',
        "core/build.gradle.kts": "plugins { `java-library` }",
        "checks/build.gradle": checks,
        **price(1, "core/"),
        **price_test("checks/", jupiter=True),
    }
    ran = pracrepair("fix", write_files(tmp_path, files), "--apply")
    assert ran.code == 0, ran.stderr
    assert (tmp_path / next(iter(price(1, "core/")))).read_text() == MENDED
