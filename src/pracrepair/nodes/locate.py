"""Rank the methods that may hold the fault, unless the user has said where it is."""

import logging

from pracrepair.nodes.session import Session
from pracrepair.state import State, Update
from pracrepair.testing.coverage.failing_runs import FailingRun, failing_runs
from pracrepair.tools.data_files import data_files
from pracrepair.tools.exchange_rows import exchange_rows
from pracrepair.tools.failing_path import failing_path
from pracrepair.tools.paging import clip
from pracrepair.values.records import Suspect

log = logging.getLogger(__name__)

KEPT = 30
LINES_KEPT = 10
_ROW_WIDTH = 300
_SLOWEST_FOLLOWED = 5
"""The seconds of the slowest test whose run the first request waits for, if no ranking needs that run."""


def locate(state: State, session: Session) -> Update:
    # The run comes first, since one without values would serve the ranking and leave a second to be made.
    run = _run_with_values(state, session) if state.settings.uses_model and state.variant.additions else None
    suspects = state.suspects if state.located else _ranked(session)
    workspace = session.open_workspace()
    workspace.project.servers.require_allowed()  # Measuring may have shown that more tests use one.
    update: Update = {} if state.located else {"suspects": suspects}
    if run:
        calls = failing_path(run, workspace.tracer.sources(), suspects)
        exchanges = "\n".join(clip(row, _ROW_WIDTH) for row in exchange_rows(workspace.tracer, state.targets[0]))
        parts = calls, exchanges, *data_files(run.files, workspace.files)
        update["failing_path"] = "\n\n".join(filter(None, parts))
    return update


def _ranked(session: Session) -> list[Suspect]:
    suspects = session.investigate().rank_suspects()[:KEPT]
    named = (f"{suspect.owner.rpartition('.')[2]}#{suspect.name}" for suspect in suspects[:3])
    log.debug("Suspects: %s", ", ".join(named) or "none, as the targets run no production code")
    return [suspect.model_copy(update={"lines": suspect.lines[:LINES_KEPT]}) for suspect in suspects]


def _run_with_values(state: State, session: Session) -> FailingRun | None:
    failures = list({failure.id: failure for failure in state.failures}.values())
    if state.located:
        failures = [one for one in failures[:1] if one.status != "timeout" and one.seconds <= _SLOWEST_FOLLOWED]
    if not failures:
        return None
    workspace = session.open_workspace()
    return failing_runs(workspace.service, failures, workspace.tracer.masking)[failures[0].id]
