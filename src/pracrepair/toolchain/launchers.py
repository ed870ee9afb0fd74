"""The programs that start a build tool: the project's wrapper, and the installed tool."""

import os
import re
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

import javaproperties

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

PROGRAMS: dict[ToolName, str] = {"Maven": "mvn", "Gradle": "gradle"}
_WINDOWS_WRAPPERS = {"Maven": "mvnw.cmd", "Gradle": "gradlew.bat"}
_WRAPPER_FOLDERS = {"Maven": ".mvn/wrapper", "Gradle": "gradle/wrapper"}


class Launcher(NamedTuple):
    tool: ToolName
    program: str | None = None
    """The path of an installed one. None is for the project's wrapper, or without one the tool on PATH."""

    def command(self, root: Path) -> list[str]:
        command = [self.program] if self.program else wrapper(root, self.tool) or installed(self.tool)
        if not command:
            name = PROGRAMS[self.tool]
            raise EnvironmentFault(
                f"{self.tool} was not found. Install it and put {name} on PATH, or add {name}w to the project."
            )
        return command


def installed(tool: ToolName) -> list[str]:
    program = shutil.which(PROGRAMS[tool])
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


def wrapper_has_run(root: Path, tool: ToolName) -> bool:
    """Whether the version that the wrapper names has been downloaded for this user."""
    file = root / _WRAPPER_FOLDERS[tool] / f"{tool.lower()}-wrapper.properties"
    address = javaproperties.loads(file.read_text("latin-1")).get("distributionUrl") if file.is_file() else None
    if not address:
        return True  # It finds its tool in some way of its own.
    name = re.sub(r"(-bin|-all)?\.(zip|tar\.gz)$", "", address.strip().rpartition("/")[2])
    folders = (user_home(tool) / "wrapper" / "dists" / f"{name}{kind}" for kind in ("", "-bin", "-all"))
    return any(any(folder.glob(f"{depth}/bin/{PROGRAMS[tool]}")) for folder in folders for depth in ("*", "*/*"))


def user_home(tool: ToolName) -> Path:
    return Path(os.environ.get(f"{tool.upper()}_USER_HOME") or Path.home() / (".m2" if tool == "Maven" else ".gradle"))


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
    return _WINDOWS_WRAPPERS[tool] if os.name == "nt" else f"{PROGRAMS[tool]}w"
