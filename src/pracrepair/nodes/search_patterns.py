"""With no model: search typed edits at the suspicious statements."""

import logging
from contextlib import closing

from pracrepair.nodes.limits import SEARCH_SECONDS, cut_short, time_is_up
from pracrepair.nodes.session import Session
from pracrepair.patterns.journal import Journal
from pracrepair.patterns.search import search
from pracrepair.source.diffs import readable_diff
from pracrepair.source.patching import changes_of
from pracrepair.state import State, Trial, Update

log = logging.getLogger(__name__)

DEFAULT_SECONDS = SEARCH_SECONDS
PROPOSED = 3


def search_patterns(state: State, session: Session) -> Update:
    workspace, investigation = session.workspace, session.investigation
    sources = workspace.project.sources
    suspects = state.suspects if state.located else investigation.suspects
    investigation.validator.check()  # After a resume this builds and calibrates, which is no part of the search.
    max_time = state.settings.max_time
    journal_file = session.run.folder / "search.sqlite"
    with closing(Journal(journal_file)) as journal:
        found = search(
            workspace.project,
            workspace.worker,
            investigation.validator,
            workspace.tracer,
            investigation.coverage,
            suspects,
            state.targets,
            seconds=max_time - session.seconds if max_time else DEFAULT_SECONDS,
            journal=journal,
        )
    if not found.out_of_time:
        journal_file.unlink()
    log.info("Fix patterns: %d candidates tried, %d pass", found.tried, len(found.plausible))
    waiting = [
        Trial(
            origin="patterns",
            explanation=f"From fix patterns, with no model. {candidate.explanation}",
            edits=candidate.edits,
            diff=readable_diff(sources, changes_of(sources, candidate.edits)),
        )
        for candidate in found.plausible[:PROPOSED]
    ]
    if waiting:
        return {"waiting": waiting}
    failed = f"none of {found.tried} edits from fix patterns passes"
    if found.out_of_time and found.tried:
        return cut_short(
            state, session.run, f"the time was up, and {failed}; raise --max-time, or give a model or --at"
        )
    if found.out_of_time:
        return cut_short(state, session.run, time_is_up(state))
    if not found.tried:
        failed = "the fix patterns have no edit that could change the failing run"
    return {"reason": f"{failed}; a model or --at may get further"}
