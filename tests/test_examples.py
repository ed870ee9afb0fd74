"""The two demos, on a real release of commons-compress."""

import math
import re
from pathlib import Path

import pytest

from pracrepair.eval.released import make_project, passes_further_tests, released_bug
from pracrepair.source.patch_files import apply_patch, parse_patch
from pracrepair.source.sources import SourceFile, Sources
from tests.support.command import pracrepair

pytestmark = pytest.mark.jvm

DEMO = (Path(__file__).parent.parent / "examples" / "demo.py",)


def passes_unseen_tests(name, diff, folder):
    bug = released_bug(name)
    files = make_project(bug, folder).glob("src/main/java/**/*.java")
    sources = Sources(SourceFile(f.relative_to(folder).as_posix(), f.read_bytes(), "ISO-8859-1", "main") for f in files)
    return passes_further_tests(bug, apply_patch(sources, None, parse_patch(diff, name)))


@pytest.mark.slow
def test_a_models_recorded_replies_mend_compress_21_through_the_real_tools(tmp_path):
    ran = pracrepair("--replay", "--verbose", entry=DEMO)
    assert ran.code == 0, ran.stderr
    assert "get_callers_of_method" in ran.stderr
    assert "it passes 4 further tests, of which the original fails 3" in ran.stderr
    assert passes_unseen_tests("Compress-21", ran.stdout, tmp_path)


@pytest.mark.slow
def test_the_demo_repairs_its_bug_live_with_no_key(tmp_path):
    ran = pracrepair(entry=DEMO)
    assert (ran.code, "From fix patterns" in ran.stderr) == (0, True), ran.stderr
    rows = ran.stderr.splitlines()
    assert (rows[-2].endswith("which the repair never saw."), rows[-1].endswith("BUILD SUCCESS")) == (True, True)
    assert "also passes" in rows[-2]
    waits = [row for row in rows if re.search(r"^\[.* \(\d+ s\)$", row)]  # Their number depends on the machine.
    assert sum(math.ceil(len(row) / 100) for row in rows if row not in waits) <= 35
    assert passes_unseen_tests("Compress-21", ran.stdout, tmp_path)
