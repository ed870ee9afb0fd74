"""A pytest plugin: a test without the marker `jvm` fails if it starts one, by whatever way."""

import tempfile
from pathlib import Path

import pytest

_SIGN = pytest.StashKey[Path]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    if item.get_closest_marker("jvm"):
        return (yield)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        item.stash[_SIGN] = Path(folder, "started")
        patch.setenv("JAVA_TOOL_OPTIONS", f"-Xloggc:{item.stash[_SIGN]}")  # Every JVM reads this, and makes the file.
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    yield
    if _SIGN in item.stash and item.stash[_SIGN].exists():
        pytest.fail("This test started a JVM. Mark it with pytest.mark.jvm.", pytrace=False)
