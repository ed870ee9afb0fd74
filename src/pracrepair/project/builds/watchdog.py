"""Running a build's tests to their end, even if some hang or take the JVM down."""

import dataclasses
import logging
import math
import time
from dataclasses import dataclass
from pathlib import Path

from pracrepair.project.builds.job import BuildTool, Job
from pracrepair.system.process import Finished
from pracrepair.toolchain.java_tool import JavaTool
from pracrepair.values.records import TestReport, TestResult

log = logging.getLogger(__name__)

WATCHDOG = JavaTool(
    "watchdog", Path(__file__).parent / "java" / "watchdog", manifest="Premain-Class: pracrepair.watchdog.Watchdog"
)
MOST_RESTARTS = 5

_EXITED = "The JVM exited during this test."


@dataclass(frozen=True)
class Watched:
    finished: Finished
    """Its status is 0 if only tests went wrong."""
    report: TestReport


def run_watched(tool: BuildTool, job: Job, test_timeout: float) -> Watched:
    """Run the job. After a test has stopped its JVM, run it again with that test disabled, for the sake of the rest."""
    limit = math.ceil(test_timeout)
    job = dataclasses.replace(job, jvm_args=[*job.jvm_args, f"-javaagent:{WATCHDOG.jar()}={limit}"])
    methods: dict[str, TestResult] = {}
    classes: list[str] = []
    for _ in range(MOST_RESTARTS + 1):
        (job.folder / "disabled.txt").write_text("".join(f"{name}\n" for name in methods), encoding="utf-8")
        for marker in job.halted():
            marker.unlink()
        finished = tool.run(job)
        stops = {stop.id: stop for stop in _stops(job.folder, limit) if stop.id not in methods}
        # Runtime.halt and a crash of the JVM itself give the agent no chance, and we learn only the class.
        lost = [] if stops else [name for name in tool.unfinished(job, finished) if name not in classes]
        methods |= stops
        if finished.status is None or not (stops or lost) or time.monotonic() > job.deadline:
            break
        classes += lost
        log.info("%s stopped the test JVM; running the other tests", ", ".join((*stops, *lost)))
        job = dataclasses.replace(job, without=classes, compile=job.compile and not job.described.exists())
    else:
        log.warning("Tests stopped the JVM %d times, so some other tests never ran", MOST_RESTARTS + 1)
        finished = Finished(0, finished.output) if job.described.exists() else finished
    results = _with_stops(tool.results(job), list(methods.values()))
    results += [TestResult(id=name, status="crashed", message=_EXITED) for name in classes]
    return Watched(finished, TestReport(results=tuple(results)))


def _stops(folder: Path, limit: int) -> list[TestResult]:
    stops = []
    for file in sorted(folder.glob("stopped-*.txt")):
        heading, _, frames = file.read_text(encoding="utf-8").partition("\n")
        status, _, method = heading.partition(" ")
        hung = status == "timeout"
        message = f"The test did not end within {limit} s." if hung else _EXITED
        stack = f"{message}\n{frames.rstrip()}"
        stops.append(TestResult(id=method, status="timeout" if hung else "crashed", message=message, stack=stack))
    return stops


def _with_stops(results: list[TestResult], stops: list[TestResult]) -> list[TestResult]:
    """The framework's report shows which tests a disabled method stands for: it may be inherited, or a set-up."""
    for stop in stops:
        frame = f"{stop.id.replace('#', '.')}("
        hit = [
            result
            for result in results
            if result.id == stop.id or ("java.lang.UnknownError" in result.stack and frame in result.stack)
        ]
        restored = [stop.model_copy(update={"id": result.id, "case": result.case}) for result in hit]
        results = [*(result for result in results if result not in hit), *(restored or [stop])]
    return results
