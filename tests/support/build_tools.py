"""The further JDKs and programs that scripts/install_test_tools.sh installs. A test that lacks one is skipped."""

import os
from pathlib import Path

import pytest

from pracrepair.toolchain.jdk import installed_jdks

TOOLS = Path(__file__).parents[2] / ".cache" / "test-tools"


def installed_tool(name: str) -> Path:
    if not (TOOLS / name / "installed").is_file():
        pytest.skip(f"{name} is missing: run scripts/install_test_tools.sh")
    return TOOLS / name


def jdk_home(version: int) -> Path:
    if found := next((jdk.home for jdk in installed_jdks() if jdk.version == version), None):
        return found
    folder = installed_tool(f"jdk{version}")
    return folder / "lib" / "jvm" if (folder / "lib" / "jvm").is_dir() else folder


def put_on_path(monkeypatch: pytest.MonkeyPatch, name: str) -> None:
    monkeypatch.setenv("PATH", str(installed_tool(name) / "bin"), prepend=os.pathsep)


def hide_programs(monkeypatch: pytest.MonkeyPatch, folder: Path, *names: str) -> None:
    """Make PATH a folder of links to all of its programs but these. No earlier test's wrapper stands in for them."""
    monkeypatch.setattr("pracrepair.toolchain.jars._projects", [])
    folder.mkdir()
    for entry in os.get_exec_path():
        for program in Path(entry).glob("*"):
            if program.name not in names and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program)
    monkeypatch.setenv("PATH", str(folder))
