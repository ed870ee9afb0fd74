"""`fix`, from the build to the diff, on each kind of build."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pracrepair as package
from pracrepair.runs import Run
from pracrepair.toolchain.jars import fetch_jars
from tests.support.build_tools import put_on_path
from tests.support.command import pracrepair, snapshot
from tests.support.endpoint import Endpoint
from tests.support.projects import junit_class, maven_project, parent_pom, pom, price, price_test, write_files

pytestmark = pytest.mark.jvm

MENDED = next(iter(price(2).values()))
EXPLICIT = (
    "[[module]]\r\nsource_roots = ['src/main/java']\r\ntest_roots = ['src/test/java']\r\nclass_path = ['lib/*.jar']\r\n"
)


@pytest.fixture
def awkward(tmp_path, pracrepair_home):
    """A place for the project, and the variables that put PracRepair and its cache beside it."""
    folder = tmp_path / "my café (old) [1]"
    shutil.copytree(Path(package.__file__).parent, folder / "installed" / "pracrepair")
    (folder / "cache").mkdir()
    (folder / "cache" / "tools").symlink_to(pracrepair_home / "tools")
    return folder / "shop", {"PYTHONPATH": folder / "installed", "PRACREPAIR_HOME": folder / "cache"}


@pytest.mark.slow
def test_spaces_brackets_and_accents_in_the_paths_of_the_project_the_cache_and_the_installation(awkward):
    project, env = awkward
    assert "my café" in pracrepair(entry=("-c", "import pracrepair; print(pracrepair.__file__)"), env=env).text
    ran = pracrepair("fix", "--guess", maven_project(project, price(1) | price_test()), "--apply", env=env)
    assert ran.code == 0, ran.stderr
    assert (project / next(iter(price(1)))).read_text() == MENDED


@pytest.mark.slow
def test_latin_1_gbk_and_utf_8_modules_under_the_c_locale(tmp_path):
    words = {"ISO-8859-1": "é", "GBK": "价", "UTF-8": "€"}
    files, edits, mended = {"pom.xml": parent_pom("m0", "m1", "m2")}, [], {}
    for n, (encoding, word) in enumerate(words.items()):
        path, text = (
            f"m{n}/src/main/java/shop/Sign{n}.java",
            f'package shop;\n// {word}\nclass Sign{n} {{ static String text() {{ return "{word}"; }} }}\n',
        )
        test = f'@Test public void twice() {{ assertEquals("\\u{ord(word):04x}".repeat(2), Sign{n}.text()); }}'
        files |= {f"m{n}/pom.xml": pom(f"m{n}", encoding=encoding), path: text.encode(encoding)}
        files |= junit_class(f"Sign{n}Test", test, f"m{n}/")
        edits.append({"path": path, "old": f'"{word}"', "new": f'"{word * 2}"'})
        mended[path] = text.replace(f'"{word}"', f'"{word * 2}"').encode(encoding)
    with Endpoint([{"explanation": "Twice.", "edits": edits}]) as server:
        arguments = ["--test", "Sign*Test", "--variant", "direct", "--model", "m", "--base-url", server.url]
        ran = pracrepair("fix", "--guess", write_files(tmp_path, files), *arguments, env={"LC_ALL": "C"})
    assert (ran.code, "slow" in ran.stderr) == (0, False), ran.stderr
    assert [word for word in words.values() if f'return "{word}"' not in server.prompts[0]] == []
    subprocess.run(["git", "apply"], input=ran.stdout, cwd=tmp_path, check=True)
    assert {path: (tmp_path / path).read_bytes() for path in mended} == mended


@pytest.mark.slow
def test_two_runs_at_once_on_plain_folders_with_half_a_surrogate_pair_in_the_failure(tmp_path):
    files = {
        **price(1),
        **junit_class("PriceTest", '@Test public void isTwo() { assertEquals("\\ud83d", 2, Price.amount()); }'),
        "pracrepair.toml": EXPLICIT.encode("utf-8-sig"),
        **{f"lib/{jar.name}": jar.read_bytes() for jar in fetch_jars(["junit:junit:4.13.2"])},
    }
    before = snapshot(write_files(tmp_path, files))
    with ThreadPoolExecutor() as pool:
        first, second = (
            ran.json for ran in pool.map(lambda _: pracrepair("fix", "--guess", tmp_path, "--json"), range(2))
        )
    assert (first["status"], second["status"], snapshot(tmp_path)) == ("plausible", "plausible", before)
    assert first["diff"] == second["diff"]
    assert Run(first["run"]).checkpoints != Run(second["run"]).checkpoints


@pytest.mark.slow
def test_a_gradle_build_with_the_test_in_one_project_and_the_bug_in_another(awkward, monkeypatch):
    project, env = awkward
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
    ran = pracrepair("fix", "--guess", write_files(project, files), "--apply", env=env)
    assert ran.code == 0, ran.stderr
    assert (project / next(iter(price(1, "core/")))).read_text() == MENDED
