"""Building and testing with Gradle."""

import json
import os
import re
from pathlib import Path
from typing import Literal

from pracrepair.project.builds.gradle_layout import Retries, read_layout
from pracrepair.project.builds.job import Job
from pracrepair.project.builds.reports import identify
from pracrepair.project.options import BuildOptions
from pracrepair.source.layout import Layout
from pracrepair.source.test_ids import TestId
from pracrepair.system.process import Finished
from pracrepair.toolchain.jdk import COMPILER_STACK, QUICK_START
from pracrepair.toolchain.launchers import NO_CACHES, Launcher, user_home
from pracrepair.values.records import Record, TestResult

SUITE = "-Ppracrepair.suite="
"""The start of an argument that adds a test task or a source set's tests, if the build has one of that name."""

_INIT_SCRIPT = Path(__file__).parent / "gradle_scripts" / "describe.init.gradle"
_FLAGS = (
    "--console=plain",
    "--continue",
    # No process may outlive the build.
    "--no-daemon",
    "-Pkotlin.compiler.execution.strategy=in-process",
    # The init script reads the project while tasks run, which these forbid.
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.configureondemand=false",
)
_DEFAULT_MEMORY = ("-Xmx512m", "-XX:MaxMetaspaceSize=384m")
_LOST_JVM = re.compile(
    r"Execution failed for task '([^']+)'[^\n]*\n> (?:Process 'Gradle Test Executor|Test process encountered)"
)


class _Event(Record):
    """The end of one test."""

    task: str
    jvm: str
    retries: Retries
    class_name: str
    name: str
    result: Literal["SUCCESS", "FAILURE", "SKIPPED"]
    assertion: bool
    stack: str
    milliseconds: int


class Gradle:
    name = "Gradle"

    def __init__(self, options: BuildOptions, launcher: Launcher) -> None:
        self._options, self._launcher = options, launcher

    @property
    def state_folders(self) -> list[Path]:
        return [user_home("Gradle")]

    def run(self, job: Job) -> Finished:
        request = {name: getattr(job, name) for name in ("test", "style", "lenient", "only", "without", "jvm_args")}
        request |= {name: getattr(job, name) for name in ("subjects", "changed", "compiled", "unbuildable")}
        suites = [flag.removeprefix(SUITE) for flag in self._options.build_args if flag.startswith(SUITE)]
        request |= {"suites": suites, "all_suites": self._options.integration_tests == "always"}
        request |= {"root": job.root, "for_layout": job.for_layout}
        (job.folder / "request.json").write_text(json.dumps(request, default=str), encoding="ascii")
        (job.folder / "events.jsonl").write_bytes(b"")
        flags = [*_FLAGS, *_jvm_flags(job.root), *(["--offline"] if job.offline else [])]
        flags += ["-I", str(_INIT_SCRIPT), *self._options.build_args, *NO_CACHES["Gradle"]]
        return job.execute([*self._launcher.command(job.root), *flags, "pracrepair"])

    def layout(self, job: Job) -> Layout:
        return read_layout(job.root, job.folder)

    def results(self, job: Job) -> list[TestResult]:
        return _without_retries([event for event in _events(job) if event.class_name])

    def failed_modules(self, finished: Finished) -> set[str]:
        failed = r"^(?:Execution failed for|Could not determine the dependencies of) task '(:[^']+):[^':]+'"
        return set(re.findall(failed, finished.output, re.MULTILINE))

    def unfinished(self, job: Job, finished: Finished) -> list[str]:
        last = {event.task: event for event in _events(job) if event.class_name}
        lost = _LOST_JVM.findall(finished.output)
        if job.halted():  # After status 0, Gradle only calls the running test skipped.
            lost += [task for task, event in last.items() if event.result == "SKIPPED"]
        return [event.class_name.partition("$")[0] for task, event in last.items() if task in lost]


def _jvm_flags(root: Path) -> list[str]:
    files = (folder / "gradle.properties" for folder in (root, user_home("Gradle")))
    settings = os.environ.get("GRADLE_OPTS", "") + "".join(f.read_text("latin-1") for f in files if f.is_file())
    if "org.gradle.jvmargs" in settings:
        return []
    return [f"-Dorg.gradle.jvmargs={' '.join((*_DEFAULT_MEMORY, *QUICK_START, COMPILER_STACK))}"]


def _events(job: Job) -> list[_Event]:
    whole_lines = (job.folder / "events.jsonl").read_bytes().split(b"\n")[:-1]
    return [_Event.model_validate(json.loads(line)) for line in whole_lines]


def _without_retries(events: list[_Event]) -> list[TestResult]:
    """Returns the results of each test's deciding attempt. Every round of retries has JVMs of its own."""
    attempts = [(event, _result(event)) for event in events]
    deciding: dict[tuple[str, str, str], str] = {}
    for event, result in attempts:
        # A failure of a class's set-up is over once its tests are run again.
        for key in ((event.task, result.id, result.case), (event.task, TestId.parse(result.id).owner, "")):
            if event.retries == "forgiving" and result.status != "skipped":
                deciding[key] = event.jvm
        deciding.setdefault((event.task, result.id, result.case), event.jvm)

    def counts(event: _Event, result: TestResult) -> bool:
        is_of_a_test = result.status != "passed" or bool(TestId.parse(result.id).method)
        return event.retries == "none" or (is_of_a_test and deciding[event.task, result.id, result.case] == event.jvm)

    return [result for event, result in attempts if counts(event, result)]


def _result(event: _Event) -> TestResult:
    test, case = identify(event.class_name, event.name)
    seconds = event.milliseconds / 1000
    if event.result != "FAILURE":
        return TestResult(
            id=test, case=case, status="passed" if event.result == "SUCCESS" else "skipped", seconds=seconds
        )
    exception, _, message = re.split(r"\r?\n\tat ", event.stack)[0].partition(": ")
    return TestResult(
        id=test,
        case=case,
        status="failed" if event.assertion else "error",
        exception=exception.strip(),
        message=message,
        stack=event.stack.strip(),
        seconds=seconds,
    )
