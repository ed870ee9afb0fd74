"""With no model: search typed edits at the suspicious statements."""

import logging
import math
from contextlib import closing

from pracrepair.nodes.limits import cut_short
from pracrepair.nodes.locate import locate
from pracrepair.nodes.session import Session
from pracrepair.patterns.journal import Journal
from pracrepair.patterns.search import SearchResult, search
from pracrepair.source.diffs import readable_diff
from pracrepair.source.patching import changes_of
from pracrepair.state import State, Trial, Update
from pracrepair.stopping import TimeUp

log = logging.getLogger(__name__)

DEFAULT_SECONDS = 300
SECONDS_FOR_A_LATER_CAUSE = 60
PROPOSED = 3
_TRIES_AT_A_GLANCE = 60
"""Before the suite is measured for long, in case the fix is among the likeliest edits."""


def search_patterns(state: State, session: Session) -> Update:
    investigation = session.investigation
    if not investigation.is_at_a_glance or any(trial.origin != "history" for trial in state.trials):
        return _search_closely(state, session)
    glimpsed = _search(state, session, None, _TRIES_AT_A_GLANCE)
    proposal: Update = {"waiting": _proposed(state, _trials(session, glimpsed)), "search_goes_on": True}
    if glimpsed.convincing:
        return proposal
    try:
        update = _search_closely(state, session)
    except TimeUp:
        update = _no_patch(state, session, glimpsed.model_copy(update={"out_of_time": True}))
    if glimpsed.plausible and "resume_point" in update:  # The time ran out before the closer search came to them.
        investigation.return_to_the_glance()
        return proposal
    return update


def _search_closely(state: State, session: Session) -> Update:
    investigation = session.investigation
    if investigation.is_at_a_glance:
        investigation.look_closer()
    journal_file = session.run.folder / f"search{len(state.episodes) or ''}.sqlite"
    with closing(Journal(journal_file)) as journal:
        found = _search(state, session, journal, math.inf)
    if not found.out_of_time:
        journal_file.unlink()
    update = locate(state, session) if _ranks_otherwise(state, session) else {}
    tried = {trial.diff for trial in state.trials}
    if waiting := _proposed(state, [trial for trial in _trials(session, found) if trial.diff not in tried]):
        return update | {"waiting": waiting, "search_goes_on": False}
    return update | _no_patch(state, session, found) | {"waiting": []}


def _search(state: State, session: Session, journal: Journal | None, most_tries: float) -> SearchResult:
    workspace, investigation = session.workspace, session.investigation
    suspects = state.suspects if state.located else investigation.suspects
    investigation.validator.check()  # After a resume this builds and calibrates, which is no part of the search.
    found = search(
        workspace.project,
        workspace.worker,
        investigation.validator,
        investigation.coverage,
        suspects,
        state.targets,
        seconds=_seconds(state, session),
        journal=journal,
        most_tries=most_tries,
    )
    log.info("Fix patterns: %d candidates tried, %d pass", found.tried, len(found.plausible))
    return found


def _seconds(state: State, session: Session) -> float:
    """One cause leaves half of the time to those after it."""
    if max_time := state.settings.max_time:
        return (max_time - session.seconds) / (2 if state.pending else 1)
    return SECONDS_FOR_A_LATER_CAUSE if state.episodes else DEFAULT_SECONDS


def _trials(session: Session, found: SearchResult) -> list[Trial]:
    sources = session.workspace.project.sources
    return [
        Trial(
            origin="patterns",
            explanation=f"From fix patterns, with no model. {candidate.explanation}",
            edits=candidate.edits,
            diff=readable_diff(sources, changes_of(sources, candidate.edits)),
        )
        for candidate in found.plausible
    ]


def _proposed(state: State, trials: list[Trial]) -> list[Trial]:
    """With `pause` all are kept, since any of them may be the one that a person's answer chooses."""
    return trials if state.settings.pause else trials[:PROPOSED]


def _ranks_otherwise(state: State, session: Session) -> bool:
    """Than the state says, as after a closer look."""
    if state.located:
        return False
    first = session.investigation.suspects[:1]
    return [suspect.score for suspect in first] != [suspect.score for suspect in state.suspects[:1]]


def _no_patch(state: State, session: Session, found: SearchResult) -> Update:
    failed = f"none of {found.tried} edits from fix patterns passes"
    if found.out_of_time and found.tried:
        reason = f"the time was up, and {failed}; raise --max-time, or give a model or --at"
        return cut_short(state, session.run, reason=reason) | {"edits_tried": found.tried}
    if found.out_of_time:
        return cut_short(state, session.run)
    if not found.tried:
        failed = "the fix patterns have no edit that could change the failing run"
    return {"reason": f"{failed}; a model or --at may get further"}
