"""Building and testing with Maven."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import javaproperties

from pracrepair.errors import UsageError
from pracrepair.project.builds.job import Job
from pracrepair.project.builds.jvm_arguments import leading_and_trailing
from pracrepair.project.builds.maven_layout import read_layout
from pracrepair.project.builds.reports import read_reports
from pracrepair.project.options import BuildOptions
from pracrepair.source.layout import Layout
from pracrepair.system.process import Finished
from pracrepair.toolchain.java_tool import JSON_WRITER, JavaTool
from pracrepair.toolchain.launchers import NO_CACHES, Launcher, maven_opts
from pracrepair.values.records import TestResult

log = logging.getLogger(__name__)

EXTENSION = JavaTool(
    "maven-extension",
    Path(__file__).parent / "java" / "maven",
    provided=("org.apache.maven:maven-core:3.8.7",),
    shared=(JSON_WRITER,),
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
    # Packaging that no test needs.
    *("maven-javadoc-plugin:jar", "maven-source-plugin:jar", "maven-source-plugin:jar-no-fork"),
    *("cyclonedx-maven-plugin:makeAggregateBom", "cyclonedx-maven-plugin:makeBom", "spdx-maven-plugin:createSPDX"),
    # These publish.
    *("docker-maven-plugin:push", "dockerfile-maven-plugin:push", "jib-maven-plugin:build"),
)
_IMAGE_GOALS = (
    *("docker-maven-plugin:build", "dockerfile-maven-plugin:build", "jib-maven-plugin:dockerBuild"),
    *("spring-boot-maven-plugin:build-image", "spring-boot-maven-plugin:build-image-no-fork"),
)
"""Only for integration tests that the user wants."""
_FAILED_UP_TO_THE_TESTS = re.compile(
    r"^\[ERROR\] Failed to execute goal \S*(compiler|surefire|failsafe|checkstyle|spotless)", re.MULTILINE
)
_STYLE_GOALS = ("maven-checkstyle-plugin:check", "spotless-maven-plugin:check")
_LOST_JVM = re.compile(r"^\[ERROR\].*(SurefireBooterForkException|forked VM terminated|in the fork)", re.MULTILINE)


class Maven:
    name = "Maven"
    state_folders: Sequence[Path] = ()

    def __init__(self, options: BuildOptions, launcher: Launcher) -> None:
        self._options, self._launcher = options, launcher

    def run(self, job: Job) -> Finished:
        """Up to the phase `test`, or as much further as our extension finds it must."""
        wish = self._options.integration_tests
        finished = self._run(job, wish, past_test=not job.lenient)
        went_further = (job.folder / "past-test").exists()
        if not finished.status or not went_further or _FAILED_UP_TO_THE_TESTS.search(finished.output):
            return finished
        if job.described.exists():  # Only what comes after the last tests has failed.
            return Finished(0, finished.output)
        if wish == "always":
            return finished
        log.info("The build fails past the phase `test`, so it stops there")
        for left in (*job.folder.glob("step-*.json"), *job.folder.glob("reports/*/TEST-*.xml")):
            left.unlink()
        shorter = self._run(job, "never", past_test=False)
        return finished if shorter.status else shorter

    def _run(self, job: Job, integration: str, *, past_test: bool) -> Finished:
        command = self._launcher.command(job.root)
        _write_request(job, integration if past_test else "never", past_test=past_test)
        extension = f"-Dmaven.ext.class.path={EXTENSION.jar()}"
        flags = ["-B", "-Dstyle.color=never", extension, *(["-o"] if job.offline else []), *self._options.build_args]
        finished = job.execute(
            [*command, *flags, *NO_CACHES["Maven"], "test"],
            {"MAVEN_OPTS": maven_opts(job.root), "MAVEN_BASEDIR": str(job.root)},
        )
        # Told to ignore failing tests, Surefire also ignores a JVM that never ran them.
        return Finished(1, finished.output) if finished.status == 0 and _LOST_JVM.search(finished.output) else finished

    def layout(self, job: Job) -> Layout:
        layout = read_layout(job.root, job.folder)
        if not layout.modules and job.log.is_file() and b" --- tycho-" in job.log.read_bytes():
            raise UsageError(
                "PracRepair cannot read a Tycho build. Describe its modules with [[module]] tables in pracrepair.toml."
            )
        return layout

    def results(self, job: Job) -> list[TestResult]:
        return read_reports(job.folder.glob("reports/*/TEST-*.xml"))  # TestNG repeats them in folders below.

    def failed_modules(self, finished: Finished) -> set[str]:
        return set(re.findall(r"^\[ERROR\] Failed to execute goal .*?on project ([\w.-]+):", finished.output, re.M))

    def unfinished(self, job: Job, finished: Finished) -> list[str]:
        running: list[str] = []
        for name in re.findall(r"^(?:\[INFO\] )?Running ([\w.$]+)\s*$", finished.output, re.MULTILINE):
            if not any(file.stat().st_size for file in job.folder.glob(f"reports/*/TEST-{name}.xml")):
                running.append(name.partition("$")[0])
        return running[-1:] if _LOST_JVM.search(finished.output) else []


def _write_request(job: Job, integration: str, *, past_test: bool) -> None:
    def patterns(classes: Sequence[str]) -> str:
        return ",".join(f"{name.replace('.', '/')}.java" for name in classes)

    def line(arguments: Sequence[str]) -> str:
        return " ".join(f'"{argument}"' for argument in arguments)

    leading, trailing = leading_and_trailing(job.jvm_args)
    named = "|".join(name.replace(".", "/") for name in job.only)
    request = {
        "integration": integration,
        "pastTest": str(past_test),
        "lenient": str(job.lenient),
        "allButIncludes": rf"%regex[(({named})[$.].*)?+.+]",  # Surefire refuses the ! of a look-ahead.
        "compile": str(job.compile),
        "compiled": "\n".join(map(str, job.compiled)),
        "test": str(job.test),
        "includes": patterns(job.only),
        "excludes": patterns(job.without),
        "subjects": "\n".join(map(str, job.subjects)),
        "changed": "\n".join(map(str, job.changed)),
        "unbuildable": "\n".join(job.unbuildable),
        "leadingArgLine": line(leading),
        "trailingArgLine": line(trailing),
        "early": ",".join(_STYLE_GOALS if job.style else ()),
        "unwanted": ",".join((*_UNWANTED_GOALS, *(() if integration == "always" else _IMAGE_GOALS))),
    }
    (job.folder / "request.properties").write_text(javaproperties.dumps(request, timestamp=False), encoding="ascii")
