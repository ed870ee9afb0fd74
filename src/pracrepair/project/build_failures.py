"""Saying why a build stopped, and whose fault it was."""

import os
import re

from pracrepair.errors import EnvironmentFault, PracRepairError, UsageError
from pracrepair.process import Finished
from pracrepair.project.job import Job

_MOST_LINES = 40

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_COMPILER_ERROR = re.compile(r"\.(?:java|kt):(?:\[\d+,\d+\] |\d+: error)|^e: ", re.MULTILINE)
_STYLE_CHECK = re.compile(r"checkstyle|spotless", re.IGNORECASE)
_ENVIRONMENT = (
    (r"No space left on device", "The disk is full. Free some space."),
    (
        r"OutOfMemoryError|Could not reserve enough space",
        "The build ran out of memory. Give it more in MAVEN_OPTS or org.gradle.jvmargs.",
    ),
    (
        r"(?i:toolchain)|Cannot find a Java installation",
        "The build asks for a JDK that it cannot find. Install it, and list it among the build tool's toolchains.",
    ),
    (
        r"release version \S+ not supported|invalid (?:target|source) release|invalid flag: --release"
        r"|option [\d.]+ is no longer supported|Unsupported class file major version|UnsupportedClassVersionError"
        r"|class file has wrong version|RequireJavaVersion|Could not determine java version|requires JVM \d+",
        "This JDK does not suit the build. Point JAVA_HOME at the JDK that the project uses.",
    ),
    (
        r"RequireMavenVersion|requires Maven version|Minimum supported Gradle version",
        "The build needs another version of its build tool. Put that version first on PATH.",
    ),
    (
        r"Could not (?:resolve|transfer|find artifact|download|GET)|could not be resolved|Non-resolvable"
        r"|in offline mode|UnknownHostException|ConnectException|Failed to fetch|was not found in any of",
        "The build cannot get something that it depends on. Check the network and the build tool's mirrors.",
    ),
)
_NOISE = re.compile(
    r"^(?:\[(?:INFO|DEBUG)\]|Download|Progress|Picked up |\s+at |Note: |WARNING: "
    r"|> Task |To honour the JVM|Daemon will)"
)
_FOOTER = re.compile(r"^\[ERROR\] (?:-> \[Help|To see the full)|^\* Try:", re.MULTILINE)


def diagnostics(job: Job, finished: Finished) -> str:
    """What the build complained of, with paths from the project's root."""
    text = _COLOUR.sub("", finished.output).replace(f"{job.root}{os.sep}", "")
    # Maven lists the compiler's errors twice; Gradle, its failures.
    text = re.sub(r"(?s)\[ERROR\] COMPILATION ERROR.*?(?=\[ERROR\] Failed to execute)", "", text)
    lines = [line.rstrip() for line in _FOOTER.split(text)[0].splitlines()]
    if any(line.startswith("[ERROR]") for line in lines):
        lines = [line for line in lines if not line.startswith("[WARNING]") or ".java" in line]
    told = [re.sub(r"^\[ERROR\] ?| -> \[Help \d\]$", "", line)[:500] for line in lines if not _NOISE.match(line)]
    told = [line for line in told if line.strip()]
    first = next((index for index, line in enumerate(told) if _COMPILER_ERROR.search(line)), None)
    start = max(0, len(told) - _MOST_LINES) if first is None else first
    more = len(told) - start - _MOST_LINES
    return "\n".join(told[start : start + _MOST_LINES] + ([f"[{more} more lines in the log]"] if more > 0 else []))


def failed_on_style(finished: Finished) -> bool:
    failures = re.findall(r"^\[ERROR\].*|^Execution failed for task.*|^Could not determine.*", finished.output, re.M)
    return any(map(_STYLE_CHECK.search, failures))


def environment_fault(job: Job, finished: Finished) -> EnvironmentFault | None:
    """The failure, if no change to the Java sources could have caused it."""
    told = diagnostics(job, finished)
    if _COMPILER_ERROR.search(told) and "class file has wrong version" not in told:
        return None
    if _STYLE_CHECK.search(told) and "violation" in told:
        return None  # The message quotes source text, which may hold any word.
    for signs, advice in _ENVIRONMENT:
        if re.search(signs, told):
            return EnvironmentFault(_message(advice, told, job))
    return None


def build_error(job: Job, finished: Finished) -> PracRepairError:
    """For a build of the unpatched project that did not succeed."""
    told = diagnostics(job, finished)
    if finished.status is None:
        return EnvironmentFault(_message("The build did not end in time. Raise the build's time limit.", "", job))
    if _COMPILER_ERROR.search(told):
        cause = "The project does not compile. Mend that first: a repair starts from a failing test."
    else:
        cause = "The build stops before its tests have run. Mend it, or pass what it needs with --build-arg."
    return environment_fault(job, finished) or UsageError(_message(cause, told, job))


def _message(advice: str, told: str, job: Job) -> str:
    return "\n".join(part for part in (advice, told, f"The whole log is {job.log}") if part)
