"""Which tests beyond the usual ones are wanted, going by what the user named and by the reports of their last build.

Those are Failsafe's tests under Maven, and the suites that `check` does not reach under Gradle.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from pracrepair.project.builds.gradle import SUITE
from pracrepair.project.builds.reports import REPORT_FILES, read_reports
from pracrepair.project.builds.unrun_tests import FAILSAFE_NAME
from pracrepair.project.focus import files_named, source_set_of, test_sources
from pracrepair.project.tool_choice import choose_launcher, tools_of
from pracrepair.settings import Settings
from pracrepair.values.records import TestResult

MOST_SECONDS = 120
"""Integration tests that took longer in the user's last build run only on request."""

_DEEPEST_MODULE = 4


def with_integration_tests_settled(origin: Path, settings: Settings, tests: Sequence[str]) -> Settings:
    """Returns the settings that run the wanted tests. `integration_tests` stays `auto` if only the build can tell."""
    if settings.integration_tests != "auto" or settings.module or not tools_of(origin):
        return settings
    sources = test_sources(origin, settings.ignore) if tests else []
    named = [path for name in tests for path in files_named(name, sources)]
    if choose_launcher(origin, settings.build).tool == "Gradle":
        added = [SUITE + name for name in _wanted_suites(origin, named) if SUITE + name not in settings.build_args]
        return settings.model_copy(update={"build_args": (*settings.build_args, *added)})
    reported = read_reports(_reports(origin, REPORT_FILES["Maven"][1]))
    if any(result.broken for result in reported) or _names_one(named, reported):
        return settings.model_copy(update={"integration_tests": "always"})
    if _is_slow(reported):
        return settings.model_copy(update={"integration_tests": "never"})
    return settings


def _wanted_suites(origin: Path, named: Sequence[str]) -> list[str]:
    """Returns the source sets of the named tests, and the tasks that the user has run unless they pass slowly."""
    reports = defaultdict(list)
    for file in _reports(origin, REPORT_FILES["Gradle"][0]):
        reports[file.parent.name].append(file)
    results = {task: read_reports(files) for task, files in reports.items() if task != "test"}
    tasks = {task for task, own in results.items() if not _is_slow(own) or any(result.broken for result in own)}
    return sorted(tasks.union(filter(None, map(source_set_of, named))) - {"test"})


def _reports(origin: Path, pattern: str) -> Iterator[Path]:
    return (file for depth in range(_DEEPEST_MODULE + 1) for file in origin.glob("*/" * depth + pattern))


def _is_slow(results: Sequence[TestResult]) -> bool:
    return sum(result.seconds for result in results) > MOST_SECONDS


def _names_one(named: Sequence[str], reported: Sequence[TestResult]) -> bool:
    known = {word for result in reported for word in re.split(r"[.$#]", result.id)}
    stems = (PurePosixPath(path).stem for path in named)
    return any(stem in known or FAILSAFE_NAME.fullmatch(stem) for stem in stems)
