"""Bringing a workspace up to date with the user's edits and environment, without the build tool."""

import logging
import re
from collections.abc import Mapping

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.project.builds.weaving import weaves_aspects
from pracrepair.project.copy.snapshot import Edits
from pracrepair.project.project import Project
from pracrepair.system.home import digest
from pracrepair.system.progress import reporting
from pracrepair.testing.loop.edit_kinds import NeedsBuild, sort_edits
from pracrepair.testing.loop.impact import impact_of
from pracrepair.testing.loop.ledger import Ledger
from pracrepair.testing.loop.recompiling import recompile
from pracrepair.testing.service import TestService

log = logging.getLogger(__name__)

_REPRODUCED = "reproduced"
_ENVIRONMENT = "environment"
_OF_THE_SHELL = re.compile(r"_|(?:OLD)?PWD|SHLVL|COLUMNS|LINES")
_OF_BUILD_TOOLS = ("MAVEN_", "GRADLE_", "ORG_GRADLE_")
_BUILD_FILES = re.compile(r"(?:pom\.xml|\.gradle|\.kts)$|(?:^|/)(?:\.mvn/.*\.(?:config|xml)$|buildSrc/src/)")


def follow_edits(service: TestService, ledger: Ledger, edits: Edits) -> bool:
    """Whether any result may have changed. If this raises NeedsBuild or UsageError, the workspace is as it was."""
    project = service.project
    kinds = sort_edits(project.layout, edits)
    reproduced = set(ledger.fact(_REPRODUCED))
    if kinds.java and not reproduced and weaves_aspects(project.layout):  # Only the first edit has to look.
        raise NeedsBuild("it weaves aspects into the classes")
    with reporting(lambda: "Compiling the edits"):
        made = recompile(service, kinds.java, reproduced)
    impact = impact_of(project, ledger, edits, kinds, made)
    if impact:
        compiled = sum(len(output.paths) for output in made.outputs)
        log.debug("Following edits to %s; %d compiled", count(len(edits.files), "file"), compiled)
        ledger.remember(service.results.build().report)
        ledger.note_new(impact.new_classes)
        if impact.everything:
            ledger.mark_all()
        else:
            ledger.mark(impact.reached, impact.test_classes)
    if not made.reproduced <= reproduced:
        ledger.set_fact(_REPRODUCED, reproduced | made.reproduced)
    project.apply(edits, kinds.copies | made.files, made.layout, same_results=not impact)
    service.forget(made.names)
    return bool(impact)


def follow_environment(project: Project, ledger: Ledger, environment: Mapping[str, str]) -> None:
    """Voids all results if a variable has changed. Raises NeedsBuild if the build may read it."""
    before, now = set(ledger.fact(_ENVIRONMENT)), _digests(environment)
    if before == now:
        return
    if before:
        texts = [(project.pristine_root / path).read_bytes() for path in filter(_BUILD_FILES.search, project.digests())]
        words = {word.decode() for text in texts for word in re.findall(rb"\w+", text)}
        for name in sorted(entry.rpartition("=")[0] for entry in before ^ now):
            if name in words or name.startswith(_OF_BUILD_TOOLS):
                raise NeedsBuild(f"the variable {name} has changed")
    ledger.mark_all()
    note_environment(ledger, environment)


def note_environment(ledger: Ledger, environment: Mapping[str, str]) -> None:
    ledger.set_fact(_ENVIRONMENT, _digests(environment))


def _digests(environment: Mapping[str, str]) -> set[str]:
    """Values may be secrets, so none is stored."""
    return {
        f"{name}={digest(ascii(value))}" for name, value in environment.items() if not _OF_THE_SHELL.fullmatch(name)
    }
