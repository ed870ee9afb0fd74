"""With no model: search typed edits at the suspicious statements."""

import logging

from pracrepair.nodes.session import Session
from pracrepair.patterns.search import search
from pracrepair.project.diffs import readable_diff
from pracrepair.project.patching import changes_of
from pracrepair.state import State, Trial, Update

log = logging.getLogger(__name__)

DEFAULT_SECONDS = 300
PROPOSED = 3


def search_patterns(state: State, session: Session) -> Update:
    bench = session.bench
    sources = bench.project.sources
    # The real build has yet to confirm a patch, and takes about as long as its tests and a compile.
    reserve = 10 + 1.2 * sum(result.seconds for result in bench.project.baseline().results)
    left = (state.settings.max_time or DEFAULT_SECONDS) - session.seconds
    seconds = max(left - reserve, left / 2, 0 if state.settings.max_time else 60)
    suspects = state.suspects if state.located else bench.suspects
    found = search(
        bench.project,
        bench.worker,
        bench.validator,
        bench.tracer,
        bench.coverage,
        suspects,
        state.targets,
        seconds=seconds,
    )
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
    if not found.tried and session.seconds >= (state.settings.max_time or DEFAULT_SECONDS):
        return {"reason": "the time was up before any edit was tried; raise --max-time, which counts the build too"}
    return {"reason": f"none of {found.tried} edits from fix patterns passes; a model or --at may get further"}
