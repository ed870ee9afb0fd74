"""A call that comes again after a time-out gets the first one's answer, unless a file has changed."""

import argparse
import contextlib
import time

import pytest

from pracrepair.cli.mcp_calls import Calls
from pracrepair.cli.mcp_session import McpSession
from tests.support.projects import junit_class, plain_project, price, price_test, write_files

pytestmark = pytest.mark.jvm


@pytest.mark.parametrize("is_edited", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_retry_does_not_start_again_unless_the_project_was_edited(tmp_path, is_edited):
    hold = tmp_path / "hold"
    waits = f"""@Test public void waits() throws Exception {{
        java.io.File.createTempFile("run", ".began", new java.io.File("{tmp_path.as_posix()}"));
        while (new java.io.File("{hold.as_posix()}").exists()) Thread.sleep(10);
    }}"""
    project = plain_project(tmp_path / "shop", price(2) | price_test() | junit_class("HeldTest", waits))
    hold.touch()
    with contextlib.closing(Calls(McpSession(argparse.Namespace(project=str(project), test=[])))) as calls:
        first = calls.start("run_tests", {"all": True})
        while not any(tmp_path.glob("*.began")):
            assert not first.answer.done(), first.answer.result()
            time.sleep(0.05)
        if is_edited:
            write_files(project, price(3))
        retry = calls.start("run_tests", {"all": True})
        hold.unlink()
        assert retry.answer.result().structured["failing"] == ["shop.PriceTest#isTwo"] * is_edited
        assert (len(list(tmp_path.glob("*.began"))) > 1) == is_edited
