import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.jvm

SAMPLE = """
import subprocess, pytest

def test_unmarked():
    subprocess.run(["sh", "-c", "java -version"])

@pytest.mark.jvm
def test_marked():
    subprocess.run(["java", "-version"])
"""


def test_only_a_marked_test_may_start_a_jvm(tmp_path):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.jvm_marker", "-q", tmp_path]
    output = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False).stdout
    assert "ERROR at teardown of test_unmarked" in output
    assert "2 passed" in output and "1 error" in output
