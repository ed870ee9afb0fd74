"""A build that stops is explained by its true cause."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.project.options import BuildOptions
from pracrepair.project.project import Project
from pracrepair.testing.failing import failing_tests
from tests.support.build_tools import put_on_path
from tests.support.projects import (
    GRADLE_BUILD,
    dependency,
    junit_class,
    main_class,
    maven_project,
    parent_pom,
    plugin,
    pom,
    price,
    price_test,
    write_files,
)
from tests.support.running import service_of

pytestmark = pytest.mark.jvm

slow = pytest.mark.slow


class StatusInPath(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path.split("/")[1]))

    do_HEAD = do_GET


@pytest.fixture
def repository():
    """The address of a repository that answers with a status, or of a port of ours where nothing listens."""
    with HTTPServer(("127.0.0.1", 0), StatusInPath) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield lambda status: f"http://127.0.0.1:{(server.socket if status else deaf).getsockname()[1]}/{status}"
        server.shutdown()


def advice(origin, error, *arguments):
    with pytest.raises(error) as raised, Project.open(origin, BuildOptions(build_args=arguments)):
        pass
    return str(raised.value).splitlines()[0]


def only_repository(address):
    return f"<repositories><repository><id>central</id><url>{address}</url></repository></repositories>"


@pytest.mark.parametrize("tool", ["Maven", pytest.param("Gradle", marks=slow)])
@pytest.mark.parametrize(
    ("status", "told"),
    [
        (404, "Check the name and the version"),
        pytest.param(401, "Check the credentials", marks=slow),
        pytest.param(None, "Check the network", marks=slow),
    ],
)
def test_the_network_is_blamed_only_for_a_connection_that_fails(tmp_path, monkeypatch, repository, tool, status, told):
    # "toolchain" in a name is no sign of a missing JDK.
    absent, address = "org.example.toolchain:absent:1", repository(status)
    if tool == "Maven":
        maven_project(tmp_path, price(1), junit=None, dependencies=[absent], pom_extra=only_repository(address))
    else:
        put_on_path(monkeypatch, "gradle")
        build = f"""plugins {{ id 'java' }}
            repositories {{ maven {{ url = '{address}' }} }}
            dependencies {{ implementation '{absent}' }}"""
        write_files(tmp_path, {"settings.gradle": "", "build.gradle": build, **price(1)})
    message = advice(tmp_path, EnvironmentFault, *(["-U"] if tool == "Maven" else []))
    assert told in message
    assert ("network" in message) == (status is None)


@pytest.mark.parametrize(
    ("path", "told"),
    [
        ("<relativePath>../absent</relativePath>", "The parent POM lies at ../absent, outside the project"),
        pytest.param("", "The parent POM is neither in the project nor in a repository", marks=slow),
    ],
)
def test_a_parent_that_was_not_copied(tmp_path, repository, path, told):
    parent = f"<parent><groupId>org.example</groupId><artifactId>parent</artifactId><version>1</version>{path}</parent>"
    write_files(tmp_path, {"parent/pom.xml": parent_pom()})
    origin = maven_project(tmp_path / "app", price(1), pom_extra=parent + only_repository(repository(404)))
    assert told in advice(origin, UsageError, "-U")


@slow
@pytest.mark.parametrize("is_made", [True, False])
def test_a_siblings_packaged_jar_is_built_or_named_as_missing(tmp_path, is_made):
    renaming = "<pattern>shop</pattern><shadedPattern>inner</shadedPattern>"
    relocation = f"<relocations><relocation>{renaming}</relocation></relocations>"
    shade = plugin("org.apache.maven.plugins:maven-shade-plugin:3.6.0", "shade", relocation, "package")
    needed = dependency("org.example:core:1")
    if not is_made:
        needed = needed.replace("<scope>", "<classifier>all</classifier><scope>")
    files = {
        "pom.xml": parent_pom("core", "app"),
        "core/pom.xml": pom("core", plugins=shade),
        **price(1, "core/"),
        "app/pom.xml": pom("app", dependencies=[needed]),
        **main_class("App", "int amount = inner.Price.amount();", "app/"),
    }
    origin = write_files(tmp_path, files)
    if is_made:
        with Project.open(origin) as project:
            assert [module.directory.name for module in project.layout.modules if module.repackaged] == ["core"]
    else:
        for _ in range(2):  # Maven words a miss that it remembers differently.
            assert "its module core makes only when it is packaged" in advice(origin, UsageError)


@slow
def test_android_is_named_and_a_java_module_beside_it_is_built(tmp_path, monkeypatch):
    put_on_path(monkeypatch, "gradle")
    # Each plugin of Android's applies one with this id. Google's own need its SDK.
    files = {
        "buildSrc/src/main/resources/META-INF/gradle-plugins/com.android.base.properties": "implementation-class=Base",
        "buildSrc/src/main/java/Base.java": """import org.gradle.api.*;
            public class Base implements Plugin<Project> { public void apply(Project project) {} }""",
        "settings.gradle": "include 'app'",
        "app/build.gradle": "plugins { id 'com.android.base' }",
        **junit_class("ViewTest", "@Test public void shows() {}", "app/"),
    }
    assert "does not repair Android modules" in advice(write_files(tmp_path, files), UsageError)
    write_files(tmp_path, {"build.gradle": GRADLE_BUILD, **price(2), **price_test()})
    with Project.open(tmp_path, with_tests=True) as project, pytest.raises(UsageError, match=r"ViewTest\. .* Android"):
        failing_tests(service_of(project), [])
