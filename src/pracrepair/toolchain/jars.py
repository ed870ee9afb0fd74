"""Fetching jars through the user's own Maven or Gradle, so that their mirrors and proxies apply."""

import json
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from pracrepair.errors import EnvironmentFault
from pracrepair.system import process
from pracrepair.system.home import cached, digest, home
from pracrepair.toolchain.build_causes import outside_cause
from pracrepair.toolchain.launchers import NO_CACHES, ToolName, copy_wrapper, installed, maven_opts, wrapper

log = logging.getLogger(__name__)

_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_LISTING = "class-path.txt"
_GRADLE_SCRIPT = Path(__file__).parent / "gradle_scripts" / "fetch.gradle"

_projects: list[Path] = []


def offer_wrappers(root: Path) -> None:
    """Let this project's wrapper fetch jars, on a machine where no build tool is installed."""
    _projects.append(root)


def fetch_jars(coordinates: Sequence[str], exclusions: Sequence[str] = ()) -> list[Path]:
    """The jars of `group:artifact:version[:classifier]` and all they need, less `group:artifact` exclusions.

    The exclusion `*:*` gives the named jars alone.
    """
    if not coordinates:
        return []
    pom = _pom(coordinates, exclusions)
    folder = home() / "tools" / f"jars-{digest(pom)}"
    if folder.is_dir() and not all(jar.is_file() for jar in _listed(folder)):
        shutil.rmtree(folder, ignore_errors=True)  # The local repository was emptied.
    return _listed(cached(folder, lambda partial: _resolve(coordinates, exclusions, partial)))


def _listed(folder: Path) -> list[Path]:
    return [Path(jar) for jar in (folder / _LISTING).read_text(encoding="utf-8").strip().split(os.pathsep)]


def _resolve(coordinates: Sequence[str], exclusions: Sequence[str], folder: Path) -> None:
    if maven := _launcher("Maven", folder):
        (folder / "pom.xml").write_text(_pom(coordinates, exclusions), encoding="utf-8")
        arguments = ["-B", "-q", *NO_CACHES["Maven"], _GOAL, f"-Dmdep.outputFile={_LISTING}", "-DoutputEncoding=UTF-8"]
    elif gradle := _launcher("Gradle", folder):
        wanted = {"coordinates": coordinates, "exclusions": exclusions, "listing": _LISTING}
        (folder / "wanted.json").write_text(json.dumps(wanted), encoding="ascii")
        (folder / "settings.gradle").touch()
        shutil.copyfile(_GRADLE_SCRIPT, folder / "build.gradle")
        arguments = ["--no-daemon", "-q", *NO_CACHES["Gradle"], "fetch"]
    else:
        raise EnvironmentFault("Maven was not found. Install it or Gradle, and put mvn or gradle on PATH.")
    log.info("Fetching %s (once)", ", ".join(coordinates))
    command = [*(maven or gradle), *arguments]
    finished = process.run(command, cwd=folder, env={"MAVEN_OPTS": maven_opts(folder)}, timeout=1800)
    if finished.status != 0:
        tool = "Maven" if maven else "Gradle"
        cause = outside_cause(finished.output) or "Its own words below say why."
        raise EnvironmentFault(f"{tool} could not fetch {', '.join(coordinates)}. {cause}\n{finished.output[:1500]}")


def _launcher(tool: ToolName, folder: Path) -> list[str]:
    if command := installed(tool):
        return command
    for root in _projects:
        if wrapper(root, tool):
            copy_wrapper(root, tool, folder)
            break
    return wrapper(folder, tool)


def _pom(coordinates: Sequence[str], exclusions: Sequence[str]) -> str:
    def tags(coordinate: str) -> str:
        pairs = zip(("groupId", "artifactId", "version", "classifier"), coordinate.split(":"), strict=False)
        return "".join(f"<{tag}>{value}</{tag}>" for tag, value in pairs)

    excluded = "".join(f"<exclusion>{tags(exclusion)}</exclusion>" for exclusion in exclusions)
    wanted = "".join(f"<dependency>{tags(c)}<exclusions>{excluded}</exclusions></dependency>" for c in coordinates)
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{tags('pracrepair:jars:1')}<packaging>pom</packaging>"
        f"<dependencies>{wanted}</dependencies></project>"
    )
