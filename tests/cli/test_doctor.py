import socket

import pytest

from tests.support.command import pracrepair
from tests.support.echo import finder
from tests.support.endpoint import Endpoint, error


@pytest.mark.jvm
@pytest.mark.slow
def test_a_healthy_machine_passes_every_check(tmp_path):
    with Endpoint(finder) as server:
        ran = pracrepair("doctor", tmp_path, "--model", "m", "--base-url", server.url)
    assert ran.code == 0, ran.text
    assert [line.partition(":")[0] for line in ran.text.splitlines()] == [
        f"ok    {name}" for name in ("JDK", "Build tool", "Caches", "Endpoint", "Neo4j")
    ]


def test_each_fault_comes_with_its_remedy(tmp_path):
    with Endpoint([error(401, "bad key")]) as server, socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # Ours, and not listening.
        (tmp_path / "a file").touch()
        env = {"JAVA_HOME": tmp_path, "PATH": tmp_path, "PRACREPAIR_HOME": tmp_path / "a file" / "home"}
        env["PRACREPAIR_NEO4J"] = "external"
        env["NEO4J_URI"] = f"bolt://127.0.0.1:{unused.getsockname()[1]}"
        ran = pracrepair("doctor", tmp_path, "--base-url", server.url, env=env)
    remedies = ["Point it at a JDK", "put mvn on PATH", "Point PRACREPAIR_HOME", "Check OPENAI_API_KEY", "NEO4J_URI"]
    assert ran.code == 3
    for line, remedy in zip(ran.text.splitlines(), remedies, strict=True):
        assert line.startswith("FAIL") and remedy in line, line
