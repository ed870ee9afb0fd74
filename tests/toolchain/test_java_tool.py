import subprocess
import sys
import zipfile

import pytest

from pracrepair.toolchain.java_tool import JavaTool
from tests.support.projects import write_files

BUILD = "import sys, pathlib, pracrepair.toolchain.java_tool as t; t.JavaTool('one', pathlib.Path(sys.argv[1])).jar()"


@pytest.mark.jvm
def test_a_build_that_is_killed_leaves_no_broken_jar_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "home"))
    sources = write_files(tmp_path / "sources", {"One.java": "class One {}"})
    with subprocess.Popen([sys.executable, "-c", BUILD, sources]) as builder:
        while not any(tmp_path.glob("home/tools/*/classes")):
            with pytest.raises(subprocess.TimeoutExpired):
                builder.wait(0.01)
        builder.kill()
    assert not any(tmp_path.glob("home/tools/*/*.jar"))
    with zipfile.ZipFile(JavaTool("one", sources).jar()) as jar:
        assert "One.class" in jar.namelist()
