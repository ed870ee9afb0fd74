"""Whether Failsafe's tests are wanted, going by what the user named and by the reports of their last build."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pracrepair.project.builds.reports import read_reports
from pracrepair.project.builds.unrun_tests import FAILSAFE_NAME
from pracrepair.project.focus import named_focus
from pracrepair.settings import Settings

MOST_SECONDS = 120
"""Integration tests that took longer in the user's last build run only on request."""

_DEEPEST_MODULE = 4


def with_integration_tests_settled(origin: Path, settings: Settings, tests: Sequence[str]) -> Settings:
    """The setting `integration_tests` stays `auto` if only the build can tell."""
    if settings.integration_tests != "auto" or not (origin / "pom.xml").is_file():
        return settings
    patterns = ("*/" * depth + "target/failsafe-reports/TEST-*.xml" for depth in range(_DEEPEST_MODULE + 1))
    reported = read_reports(file for pattern in patterns for file in origin.glob(pattern))
    if any(result.broken for result in reported) or _names_one(origin, settings, tests, {r.id for r in reported}):
        return settings.model_copy(update={"integration_tests": "always"})
    if sum(result.seconds for result in reported) > MOST_SECONDS:
        return settings.model_copy(update={"integration_tests": "never"})
    return settings


def _names_one(origin: Path, settings: Settings, tests: Sequence[str], reported: set[str]) -> bool:
    if not tests:
        return False
    known = {word for test in reported for word in re.split(r"[.$#]", test)}
    stems = (PurePosixPath(path).stem for path in named_focus(origin, settings.ignore, tests).files)
    return any(stem in known or FAILSAFE_NAME.fullmatch(stem) for stem in stems)
