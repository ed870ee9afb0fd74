"""Finding the program that starts a build tool: the project's wrapper if it has one, or else the installed tool."""

import os
import re
import shutil
from pathlib import Path
from typing import Literal

from pracrepair.errors import EnvironmentFault
from pracrepair.toolchain.jdk import COMPILER_STACK, QUICK_START

ToolName = Literal["Maven", "Gradle"]

NO_CACHES = {
    "Maven": ("-Dmaven.build.cache.enabled=false", "-Ddevelocity.enabled=false", "-Dgradle.enterprise.enabled=false"),
    "Gradle": ("--no-build-cache", "--no-scan"),
}
"""Flags that keep a build away from the user's build caches and build scans. They go last, to outrank the user's.

We make failing builds succeed, which a cache would remember; and a goal that a cache answers tells us nothing.
"""

_PROGRAMS = {"Maven": "mvn", "Gradle": "gradle"}
_WINDOWS_WRAPPERS = {"Maven": "mvnw.cmd", "Gradle": "gradlew.bat"}
_WRAPPER_FOLDERS = {"Maven": ".mvn/wrapper", "Gradle": "gradle/wrapper"}


def launcher(root: Path, tool: ToolName) -> list[str]:
    command = wrapper(root, tool) or installed(tool)
    if not command:
        program = _PROGRAMS[tool]
        raise EnvironmentFault(
            f"{tool} was not found. Install it and put {program} on PATH, or add the {program}w wrapper to the project."
        )
    return command


def installed(tool: ToolName) -> list[str]:
    program = shutil.which(_PROGRAMS[tool])
    return [program] if program else []


def wrapper(root: Path, tool: ToolName) -> list[str]:
    script = root / _script(tool)
    if not script.is_file() or not (root / _WRAPPER_FOLDERS[tool]).is_dir():
        return []
    if os.name == "nt":
        return [str(script)]
    # A checkout made on Windows, or from a zip file, has lost the right to execute and may have gained carriage
    # returns. The shell gets the text itself, with the script's path as $0.
    text = os.fsdecode(script.read_bytes()).replace("\r\n", "\n")
    return ["bash" if "bash" in text.partition("\n")[0] else "sh", "-c", text, str(script)]


def copy_wrapper(root: Path, tool: ToolName, folder: Path) -> None:
    shutil.copy(root / _script(tool), folder)
    shutil.copytree(root / _WRAPPER_FOLDERS[tool], folder / _WRAPPER_FOLDERS[tool])


def maven_opts(root: Path) -> str:
    """For Maven's own JVM: a quick start, unless the user chose otherwise."""
    config = root / ".mvn" / "jvm.config"
    own = os.environ.get("MAVEN_OPTS", "")
    chosen = own + os.environ.get("JAVA_TOOL_OPTIONS", "") + (config.read_text("latin-1") if config.is_file() else "")
    # A JVM that is given two collectors does not start.
    flags = [flag for flag in QUICK_START if not (flag.endswith("GC") and re.search(r"\+Use\w+GC", chosen))]
    return " ".join((*flags, *([] if "-Xss" in chosen else [COMPILER_STACK]), own))


def _script(tool: ToolName) -> str:
    return _WINDOWS_WRAPPERS[tool] if os.name == "nt" else f"{_PROGRAMS[tool]}w"
