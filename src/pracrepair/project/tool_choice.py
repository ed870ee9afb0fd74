"""Which tool builds a project."""

from pathlib import Path

from pracrepair.errors import PracRepairError, UsageError
from pracrepair.project.builds.explicit import Explicit
from pracrepair.project.builds.gradle import Gradle
from pracrepair.project.builds.job import BuildTool
from pracrepair.project.builds.maven import Maven
from pracrepair.project.copy.build_top import GRADLE_FILES
from pracrepair.project.copy.confinement import check_sandbox
from pracrepair.project.options import BuildOptions


def build_tool(origin: Path, options: BuildOptions) -> BuildTool:
    if not origin.is_dir():
        raise UsageError(f"{origin} is not a folder. Name the folder that holds the project's build file.")
    tool: BuildTool
    if options.modules:
        tool = Explicit(origin, options.modules)
    elif (origin / "pom.xml").is_file():
        tool = Maven(options)
    elif any((origin / name).is_file() for name in GRADLE_FILES):
        tool = Gradle(options)
    else:
        message = (
            f"{origin} is not a Maven or Gradle project. Name the folder that holds pom.xml or build.gradle, "
            "or describe the layout with [[module]] tables in pracrepair.toml."
        )
        raise with_hint(UsageError(message), origin)
    if options.confine:
        check_sandbox([folder for folder in tool.state_folders if folder.is_dir()])
    return tool


def with_hint(error: PracRepairError, origin: Path) -> PracRepairError:
    """For a part of a larger build that we did not recognise as one, such as a module that a profile adds."""
    builds = [folder for folder in origin.parents if any((folder / n).is_file() for n in ("pom.xml", *GRADLE_FILES))]
    hint = f"\nIf this folder is a part of the build in {builds[-1]}, name that folder instead." if builds else ""
    return type(error)(f"{error}{hint}")
