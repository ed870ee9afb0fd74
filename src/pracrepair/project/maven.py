"""Building and testing with Maven."""

import json
import os
import re
from pathlib import Path

from pracrepair.process import Finished
from pracrepair.project.java_tool import JavaTool
from pracrepair.project.jdk import QUICK_START
from pracrepair.project.job import Job
from pracrepair.project.launchers import launcher
from pracrepair.project.layout import Layout
from pracrepair.project.maven_layout import read_layout
from pracrepair.project.options import BuildOptions
from pracrepair.project.reports import read_reports
from pracrepair.records import TestResult

EXTENSION = JavaTool(
    "maven-extension", Path(__file__).parent / "java" / "maven", provided=("org.apache.maven:maven-core:3.8.7",)
)

_UNWANTED_GOALS = (
    # Reports that nobody reads, and thresholds that a part of the suite cannot reach.
    "jacoco-maven-plugin:report",
    "jacoco-maven-plugin:report-aggregate",
    "jacoco-maven-plugin:check",
    # These rewrite sources, which would then differ from the user's.
    "spotless-maven-plugin:apply",
    "formatter-maven-plugin:format",
    "fmt-maven-plugin:format",
    "impsort-maven-plugin:sort",
    "license-maven-plugin:format",
    "spring-javaformat-maven-plugin:apply",
)


class Maven:
    name = "Maven"

    def __init__(self, options: BuildOptions) -> None:
        self._options = options

    def run(self, job: Job) -> Finished:
        command = launcher(job.root, "Maven")
        _write_request(job)
        extension = f"-Dmaven.ext.class.path={EXTENSION.jar()}"
        offline = ["-o"] if self._options.confine else []
        return job.execute(
            [*command, "-B", "-Dstyle.color=never", extension, *offline, *self._options.build_args, "test"],
            {"PRACREPAIR_BUILD": str(job.folder), "MAVEN_OPTS": _maven_opts(job.root), "MAVEN_BASEDIR": str(job.root)},
        )

    def layout(self, job: Job) -> Layout:
        return read_layout(job.root, job.folder)

    def results(self, job: Job) -> list[TestResult]:
        return read_reports(job.folder / "reports")

    def unfinished(self, job: Job, output: str) -> list[str]:
        reported = {file.stem.removeprefix("TEST-") for file in job.folder.rglob("TEST-*.xml") if file.stat().st_size}
        started = re.findall(r"^(?:\[INFO\] )?Running ([\w.$]+)\s*$", output, re.MULTILINE)
        return [name for name in started[-1:] if name not in reported]


def _write_request(job: Job) -> None:
    def patterns(classes: list[str]) -> str:
        return ",".join(f"{name.replace('.', '/')}.java" for name in classes)

    request = {
        "compile": str(job.compile),
        "test": str(job.test),
        "includes": patterns([*job.only]),
        "excludes": patterns([*job.without]),
        "argLine": " ".join(f'"{argument}"' for argument in job.jvm_args),
        "unwanted": ",".join(_UNWANTED_GOALS),
    }
    # A JSON string, less its quotes, is escaped as a properties file needs.
    lines = (f"{name}={json.dumps(value)[1:-1]}\n" for name, value in request.items())
    (job.folder / "request.properties").write_text("".join(lines), encoding="ascii")


def _maven_opts(root: Path) -> str:
    config = root / ".mvn" / "jvm.config"
    own = os.environ.get("MAVEN_OPTS", "")
    chosen = own + os.environ.get("JAVA_TOOL_OPTIONS", "") + (config.read_text("latin-1") if config.is_file() else "")
    # A JVM that is given two collectors does not start.
    flags = [flag for flag in QUICK_START if not (flag.endswith("GC") and re.search(r"\+Use\w+GC", chosen))]
    return " ".join((*flags, own))
