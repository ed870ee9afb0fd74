"""Bringing a workspace up to date with the user's edits, without the build tool."""

import logging

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.project.copy.snapshot import Edits
from pracrepair.system.progress import reporting
from pracrepair.testing.loop.edit_kinds import sort_edits
from pracrepair.testing.loop.impact import impact_of
from pracrepair.testing.loop.ledger import Ledger
from pracrepair.testing.loop.recompiling import recompile
from pracrepair.testing.service import TestService

log = logging.getLogger(__name__)

_REPRODUCED = "reproduced"


def follow_edits(service: TestService, ledger: Ledger, edits: Edits) -> bool:
    """Whether any result may have changed. If this raises NeedsBuild or UsageError, the workspace is as it was."""
    project = service.project
    kinds = sort_edits(project.layout, edits)
    reproduced = set(ledger.fact(_REPRODUCED))
    with reporting(lambda: "Compiling the edits"):
        made = recompile(service, kinds.java, reproduced)
    impact = impact_of(project, kinds, made)
    if not impact.is_none:
        compiled = sum(len(output.paths) for output in made.outputs)
        log.info("Following edits to %s; %d compiled", count(len(edits.files), "file"), compiled)
        ledger.remember(service.results.build().report)
    ledger.mark(impact)
    if not made.reproduced <= reproduced:
        ledger.set_fact(_REPRODUCED, reproduced | made.reproduced)
    project.apply(edits, kinds.copies | made.files, made.layout, same_results=impact.is_none)
    service.forget(made.names)
    return not impact.is_none
