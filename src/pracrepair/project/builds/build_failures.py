"""Saying why a build stopped, and whose fault it was."""

import os
import re

from pracrepair.errors import DoesNotCompile, EnvironmentFault, PracRepairError, UsageError
from pracrepair.project.builds.job import Job
from pracrepair.project.builds.unsupported_builds import unsupported_cause
from pracrepair.system.process import Finished
from pracrepair.toolchain.build_causes import outside_cause

LOG_NOTE = "The whole log is"

_MOST_LINES = 40
_LONGEST_LINE = 500

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_COMPILER_ERROR = re.compile(r"\.(?:java|kt):(?:\[\d+,\d+\] |\d+: error)|^e: ", re.MULTILINE)
_COMPILER_WARNING = re.compile(r"^\[WARNING\] .*\.java:\[\d+,\d+\] .*\n(?:  .*\n)*", re.MULTILINE)
_STYLE_CHECK = re.compile(r"checkstyle|spotless", re.IGNORECASE)
_NOISE = re.compile(
    r"^(?:\[(?:INFO|DEBUG)\]|Download|Progress|Picked up |\s+at |Note: |WARNING: "
    r"|> Task |To honour the JVM|Daemon will)"
)
_FOOTER = re.compile(r"^\[ERROR\] (?:-> \[Help|To see the full)|^\* Try:", re.MULTILINE)


def diagnostics(job: Job, finished: Finished) -> str:
    """What the build complained of, with paths from the project's root."""
    return _shortened(_complaints(job, finished))


def _shortened(told: str) -> str:
    return "\n".join(line[:_LONGEST_LINE] for line in told.splitlines())


def _complaints(job: Job, finished: Finished) -> str:
    """The lines that matter, each one whole: Maven gives the deepest cause at the end of a very long line."""
    text = _COLOUR.sub("", finished.output).replace(f"{job.root}{os.sep}", "")
    # Maven lists the compiler's errors twice; Gradle, its failures.
    text = re.sub(r"(?s)\[ERROR\] COMPILATION ERROR.*?(?=\[ERROR\] Failed to execute)", "", text)
    # Maven goes on with an older version of such a plugin.
    text = re.sub(r"The plugin \S+ has unmet prerequisites: *\r?\n.*\n(?=\[INFO\] Latest)", "", text)
    if "-Werror" not in text and not failed_on_style(finished):
        text = _COMPILER_WARNING.sub("", text)  # It looks like an error, and stopped nothing.
    lines = [line.rstrip() for line in _FOOTER.split(text)[0].splitlines()]
    if any(line.startswith("[ERROR]") for line in lines):
        lines = [line for line in lines if not line.startswith("[WARNING]") or ".java" in line]
    told = [re.sub(r"^\[ERROR\] ?| -> \[Help \d\]$", "", line) for line in lines if not _NOISE.match(line)]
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
    told = _complaints(job, finished)
    if _COMPILER_ERROR.search(told) and "class file has wrong version" not in told:
        return None
    if _STYLE_CHECK.search(told) and "violation" in told:
        return None  # The message quotes source text, which may hold any word.
    cause = outside_cause(told)
    return EnvironmentFault(_message(cause, told, job)) if cause else None


def build_error(job: Job, finished: Finished) -> PracRepairError:
    """For a build of the unpatched project that did not succeed."""
    told = _complaints(job, finished)
    if finished.status is None:
        return EnvironmentFault(_message("The build did not end in time. Raise the build's time limit.", "", job))
    if cause := unsupported_cause(job.root, told):
        return UsageError(_message(cause, told, job))
    if _COMPILER_ERROR.search(told):
        cause = "The project does not compile. Mend that first, or run `pracrepair fix` with a model, which can."
        return environment_fault(job, finished) or DoesNotCompile(_message(cause, told, job))
    if "suiteXmlFiles" in told and "maven-surefire-plugin" in told and re.search("not supported|no longer", told):
        cause = "Surefire takes no TestNG suite files from 3.6 on. Go back to Surefire 3.5, or choose tests by groups."
    else:
        cause = "The build stops before its tests have run. Mend it, or pass what it needs with --build-arg."
    return environment_fault(job, finished) or UsageError(_message(cause, told, job))


def _message(advice: str, told: str, job: Job) -> str:
    return "\n".join(part for part in (advice, _shortened(told), f"{LOG_NOTE} {job.log}") if part)
