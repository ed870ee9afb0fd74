"""Which tool builds a project, and which program starts it: those that the user chose, or last used."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.project.builds.explicit import Explicit
from pracrepair.project.builds.gradle import Gradle
from pracrepair.project.builds.job import BuildTool
from pracrepair.project.builds.maven import Maven
from pracrepair.project.builds.reports import REPORT_FILES
from pracrepair.project.copy.build_top import GRADLE_FILES
from pracrepair.project.copy.confinement import check_sandbox
from pracrepair.project.options import BuildOptions
from pracrepair.toolchain.launchers import PROGRAMS, Launcher, ToolName, installed, wrapper, wrapper_has_run

_BUILD_FILES: dict[ToolName, tuple[str, ...]] = {"Maven": ("pom.xml",), "Gradle": tuple(GRADLE_FILES)}
_MODULE_DEPTH = 3


def build_tool(origin: Path, options: BuildOptions) -> BuildTool:
    if not origin.is_dir():
        raise UsageError(f"{origin} is not a folder. Name the folder that holds the project's build file.")
    tool: BuildTool
    if options.modules:
        tool = Explicit(origin, options.modules)
    else:
        launcher = choose_launcher(origin, options.build)
        tool = (Maven if launcher.tool == "Maven" else Gradle)(options, launcher)
    if options.confine:
        check_sandbox([folder for folder in tool.state_folders if folder.is_dir()])
    return tool


def choose_launcher(origin: Path, build: str | None) -> Launcher:
    """Follows the setting `build`, and where that is silent the reports of the user's last build."""
    tools = tools_of(origin)
    if not tools:
        message = (
            f"{origin} is not a Maven or Gradle project. Name the folder that holds pom.xml or build.gradle, "
            "or describe the layout with [[module]] tables in pracrepair.toml."
        )
        raise with_hint(UsageError(message), origin)
    if build:
        tool = _tool_named(build)
        if tool not in tools:
            raise UsageError(f"{origin} has no build file for {tool}. Use --build {tools[0].lower()}.")
        if build.lower() != tool.lower():
            return Launcher(tool, _program(origin, tool, build))
    else:
        tool = max(tools, key=lambda tool: max(_report_times(origin, tool), default=0)) if tools[1:] else tools[0]
    if wrapper(origin, tool) and not wrapper_has_run(origin, tool) and any(_report_times(origin, tool)):
        return Launcher(tool, next(iter(installed(tool)), None))
    return Launcher(tool)


def tools_of(folder: Path) -> list[ToolName]:
    """The tools for which the folder has a build file."""
    return [tool for tool, names in _BUILD_FILES.items() if any((folder / name).is_file() for name in names)]


def with_hint(error: PracRepairError, origin: Path) -> PracRepairError:
    """Adds the build above, for a part of it that we did not recognise as one, such as a module of a profile."""
    builds = [folder for folder in origin.parents if tools_of(folder)]
    hint = f"\nIf this folder is a part of the build in {builds[-1]}, name that folder instead." if builds else ""
    return type(error)(f"{error}{hint}")


def _tool_named(build: str) -> ToolName:
    for tool, program in PROGRAMS.items():
        if Path(build).stem.lower() in (tool.lower(), program, f"{program}w"):
            return tool
    raise UsageError(f"--build takes maven, gradle, or the path of mvn, mvnw, gradle or gradlew, and not {build}.")


def _program(origin: Path, tool: ToolName, build: str) -> str | None:
    """The path of the named program, or None for the project's wrapper, which runs from the working copy."""
    path = Path(build).expanduser()
    if path.stem.lower() == f"{PROGRAMS[tool]}w":
        if not wrapper(origin, tool):
            raise UsageError(f"{origin} has no {path.stem}. Use --build {PROGRAMS[tool]} for the one on PATH.")
        return None
    if found := shutil.which(build if path.name == build else origin / path):
        return str(found)
    raise UsageError(f"--build names {build}, but there is no such program. Give its whole path.")


def _report_times(origin: Path, tool: ToolName) -> Iterator[float]:
    for depth in range(_MODULE_DEPTH + 1):
        for pattern in REPORT_FILES[tool]:
            yield from (report.stat().st_mtime for report in origin.glob("*/" * depth + pattern))
