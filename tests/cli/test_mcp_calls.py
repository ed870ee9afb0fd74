"""A call that comes again after a time-out gets the first one's answer, unless a file has changed."""

import argparse
import contextlib
import time

import pytest

from pracrepair.cli.mcp_calls import Calls
from pracrepair.cli.mcp_session import McpSession
from tests.support.held_test import HeldTest
from tests.support.projects import plain_project, price, price_test, write_files

pytestmark = pytest.mark.jvm


@pytest.mark.parametrize("is_edited", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_retry_does_not_start_again_unless_the_project_was_edited(tmp_path, is_edited):
    held = HeldTest(tmp_path)
    project = plain_project(tmp_path / "shop", price(2) | price_test() | held.files())
    held.hold()
    with contextlib.closing(Calls(McpSession(argparse.Namespace(project=str(project), test=[])))) as calls:
        first = calls.start("run_tests", {"all": True})
        while not held.runs():
            assert not first.answer.done(), first.answer.result()
            time.sleep(0.05)
        if is_edited:
            write_files(project, price(3))
        retry = calls.start("run_tests", {"all": True})
        held.release()
        assert retry.answer.result().structured["failing"] == ["shop.PriceTest#isTwo"] * is_edited
        assert (held.runs() > 1) == is_edited
