import threading
import time

import pytest

from pracrepair.project.builds.explicit import Explicit
from pracrepair.project.builds.gradle import Gradle
from pracrepair.project.builds.job import Job
from pracrepair.project.builds.maven import Maven
from pracrepair.project.options import BuildOptions, ExplicitModule
from pracrepair.toolchain.jars import fetch_jars
from pracrepair.toolchain.launchers import Launcher
from tests.support.build_tools import put_on_path
from tests.support.projects import GRADLE_BUILD, junit_class, pom, write_files

SHOWS = """@Test public void shows() {
  fail(System.getProperty("java.io.tmpdir") + " " + System.getProperty("both") + " " + System.getProperty("ours"));
}"""


@pytest.mark.jvm
@pytest.mark.parametrize("name", ["javac", "Maven", pytest.param("Gradle", marks=pytest.mark.slow)])
def test_a_property_of_the_project_outranks_ours(name, tmp_path, monkeypatch):
    own = [f"-Djava.io.tmpdir={tmp_path}", "-Dboth=theirs"]
    files = {
        "pom.xml": pom(surefire=f"<argLine>{' '.join(own)}</argLine>"),
        "settings.gradle": "",
        "build.gradle": f"{GRADLE_BUILD}test.jvmArgs({own})",
        **junit_class("ShowsTest", SHOWS),
    }
    root = write_files(tmp_path / "shop", files)
    if name == "Gradle":
        put_on_path(monkeypatch, "gradle")
    junit = [str(jar) for jar in fetch_jars(["junit:junit:4.13.2"])]
    module = ExplicitModule(test_roots=["src/test/java"], class_path=junit, jvm_args=own)
    tool = {
        "javac": Explicit(root, [module]),
        "Maven": Maven(BuildOptions(), Launcher("Maven")),
        "Gradle": Gradle(BuildOptions(), Launcher("Gradle")),
    }[name]
    folder = tmp_path / "job"
    folder.mkdir()
    ours = [f"-Djava.io.tmpdir={folder}", "-Dboth=ours", "-Dours=a b"]
    job = Job(root, folder, time.monotonic() + 600, threading.Event(), jvm_args=ours)
    tool.run(job)
    assert [result.message for result in tool.results(job)] == [f"{tmp_path} theirs a b"]
