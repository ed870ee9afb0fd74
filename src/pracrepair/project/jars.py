"""Fetching jars through the user's own Maven, so that their mirrors and proxies apply."""

import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from pracrepair import process
from pracrepair.errors import EnvironmentFault
from pracrepair.home import cached, digest, home
from pracrepair.project.jdk import QUICK_START

log = logging.getLogger(__name__)

_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_LISTING = "class-path.txt"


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
    return _listed(cached(folder, lambda partial: _resolve(pom, coordinates, partial)))


def _listed(folder: Path) -> list[Path]:
    return [Path(jar) for jar in (folder / _LISTING).read_text(encoding="utf-8").strip().split(os.pathsep)]


def _resolve(pom: str, coordinates: Sequence[str], folder: Path) -> None:
    maven = shutil.which("mvn")
    if not maven:
        raise EnvironmentFault("Maven was not found. Install it and put mvn on PATH.")
    log.info("Fetching %s (once)", ", ".join(coordinates))
    (folder / "pom.xml").write_text(pom, encoding="utf-8")
    finished = process.run(
        [maven, "-B", "-q", _GOAL, f"-Dmdep.outputFile={_LISTING}", "-DoutputEncoding=UTF-8"],
        cwd=folder,
        env={"MAVEN_OPTS": " ".join((*QUICK_START, os.environ.get("MAVEN_OPTS", "")))},
        timeout=1800,
    )
    if finished.status != 0:
        raise EnvironmentFault(
            f"Maven could not fetch {', '.join(coordinates)}. Check the network and the mirrors in your Maven "
            f"settings, then try again.\n{finished.output[:1500]}"
        )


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
