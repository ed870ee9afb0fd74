import socket
import uuid

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.system import process
from tests.support.build_tools import TOOLS, hide_programs, put_on_path
from tests.support.projects import changes, main_class, maven_project, pom, price, price_test, statuses, write_files
from tests.support.running import baseline_of, run_in_new_jvm

CONFINED = BuildOptions(confine=True)
GRADLE = (
    "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }"
)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def outside():
    """A file of the test's own that is not under /tmp, which the sandbox replaces."""
    file = TOOLS / f"written-{uuid.uuid4().hex}"
    yield file
    file.unlink(missing_ok=True)


def curious_price(port, *files):
    """Its amount is 2 only if it can write to its own folder, and neither connect nor write to `files`."""
    writes = "".join(f' + can(() -> new java.io.FileOutputStream("{file}"))' for file in files)
    body = f"""
      static int can(java.util.concurrent.Callable<?> deed) {{
        try {{ deed.call(); return 1; }} catch (Exception refused) {{ return 0; }}
      }}
      public static int amount() {{
        return 2 * can(() -> new java.io.FileOutputStream("own.txt"))
            + can(() -> new java.net.Socket("127.0.0.1", {port})){writes};
      }}"""
    return main_class("Price", body)


@pytest.mark.jvm
@pytest.mark.slow
@pytest.mark.parametrize(
    "build", [{"pom.xml": pom()}, {"build.gradle": GRADLE, "settings.gradle": ""}], ids=["maven", "gradle"]
)
def test_patched_code_has_no_network_and_writes_only_to_its_copy(tmp_path, monkeypatch, build, listener, outside):
    put_on_path(monkeypatch, "bubblewrap")
    put_on_path(monkeypatch, "gradle")
    origin = write_files(tmp_path / "shop", {**build, **price(1), **price_test()})
    patch = changes(curious_price(listener, outside, origin / "stray.txt"))
    with Project.open(origin, CONFINED, with_tests=True) as project:
        result = project.build_and_test(patch)
        assert statuses(result.report) == {"PriceTest#isTwo": "passed"}, result.diagnostics
        assert statuses(run_in_new_jvm(project, None)) == {"PriceTest#isTwo": "failed"}
        process.run(project.confined(["touch", outside, project.scratch / "ours"]), timeout=60)
        assert (project.scratch / "ours").exists()
    assert not outside.exists()


@pytest.mark.jvm
@pytest.mark.slow
def test_without_confinement_the_same_code_connects_and_writes(tmp_path, listener):
    files = curious_price(listener, tmp_path / "stray.txt") | price_test()
    with Project.open(maven_project(tmp_path / "shop", files), with_tests=True) as project:
        assert baseline_of(project).failures[0].message == "expected:<2> but was:<4>"


def test_confinement_without_bubblewrap_is_refused(tmp_path, monkeypatch):
    hide_programs(monkeypatch, tmp_path / "bin", "bwrap")
    with pytest.raises(EnvironmentFault, match="needs Linux and bubblewrap"):
        Project.open(maven_project(tmp_path / "shop", price(1)), CONFINED)
