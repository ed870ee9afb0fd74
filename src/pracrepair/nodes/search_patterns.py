"""With no model: search typed edits at the suspicious statements."""

import difflib
import logging
import math
from collections.abc import Sequence
from contextlib import closing

from pracrepair.nodes.limits import cut_short
from pracrepair.nodes.locate import locate
from pracrepair.nodes.session import Session
from pracrepair.patterns.journal import Journal
from pracrepair.patterns.search import SearchResult, search
from pracrepair.source.diffs import readable_diff
from pracrepair.source.patching import changes_of
from pracrepair.source.sources import Sources
from pracrepair.state import State, Trial, Update
from pracrepair.system.stopping import TimeUp
from pracrepair.values.records import BreakingChange, Edit, Suspect
from pracrepair.verdict.masked_failures import OF_THREADS

log = logging.getLogger(__name__)

DEFAULT_SECONDS = 300
SECONDS_FOR_A_LATER_CAUSE = 60
PROPOSED = 3
_QUICK_TRIES = 60
"""How many edits are tried before the suite is measured for long, in case the fix is among the likeliest."""
_TRIES_IN_A_CHANGE = 150
_SECONDS_IN_A_CHANGE = 30


def search_patterns(state: State, session: Session) -> Update:
    if (found := state.reproduction) and found.at_fault == "test":
        return {"reason": "the test is at fault, and fix patterns change only production code; a model can mend it"}
    if found and found.kind in OF_THREADS:
        return {"reason": "fix patterns write no lock and no wait; a model can"}
    investigation = session.investigate()
    if not investigation.can_measure_more() or any(trial.origin != "history" for trial in state.trials):
        return _search_closely(state, session)
    quick = _search(state, session, _suspects(state, session), _seconds(state, session), _QUICK_TRIES)
    proposal: Update = {"waiting": _proposed(state, _trials(session, quick)), "search_goes_on": True}
    if quick.convincing:
        return proposal
    undo = investigation.measure_more()
    try:
        update = _search_closely(state, session)
    except TimeUp:
        update = _no_patch(state, session, quick.model_copy(update={"out_of_time": True}))
    if quick.plausible and "resume_point" in update:  # The time ran out before the closer search came to them.
        undo()
        return proposal
    return update


def slips_in(change: BreakingChange, state: State, session: Session) -> list[Trial]:
    """Finds the edits within a change that mend the targets, and alter less than its undoing would take away."""
    sources = session.open_workspace().project.sources
    lost = sum(removed for removed, _ in _differences(sources, change.undoing))
    within = (
        suspect.model_copy(update={"lines": tuple(at for at in suspect.lines if at.line in change.lines[suspect.path])})
        for suspect in _suspects(state, session)
        if suspect.path in change.lines
    )
    if lost <= 1 or not (suspects := [suspect for suspect in within if suspect.lines]):
        return []
    seconds = min(_SECONDS_IN_A_CHANGE, _seconds(state, session) / 2)

    def size(trial: Trial) -> int:
        return sum(map(max, _differences(sources, trial.edits)))

    trials = _trials(session, _search(state, session, suspects, seconds, _TRIES_IN_A_CHANGE))
    return _proposed(state, sorted((trial for trial in trials if size(trial) < lost), key=size))


def _differences(sources: Sources, edits: Sequence[Edit]) -> list[tuple[int, int]]:
    """For each place where edits of Java differ from today's text, counts the characters that go and that come."""
    counts = []
    for edit in edits:
        if file := sources.files.get(edit.path):
            old, new = ("".join(text.split()) for text in (file.text[edit.start : edit.end], edit.text))
            spans = difflib.SequenceMatcher(None, old, new).get_opcodes()
            counts += [(end - start, last - first) for kind, start, end, first, last in spans if kind != "equal"]
    return counts


def _search_closely(state: State, session: Session) -> Update:
    investigation = session.investigate()
    if investigation.can_measure_more():
        investigation.measure_more()
    journal_file = session.run.folder / f"search{len(state.episodes) or ''}.sqlite"
    with closing(Journal(journal_file)) as journal:
        found = _search(state, session, _suspects(state, session), _seconds(state, session), math.inf, journal)
    if not found.out_of_time:
        journal_file.unlink()
    update = locate(state, session) if _ranks_otherwise(state, session) else {}
    tried = {trial.diff for trial in state.trials}
    if waiting := _proposed(state, [trial for trial in _trials(session, found) if trial.diff not in tried]):
        return update | {"waiting": waiting, "search_goes_on": False}
    return update | _no_patch(state, session, found) | {"waiting": []}


def _suspects(state: State, session: Session) -> Sequence[Suspect]:
    return state.suspects if state.located else session.investigate().rank_suspects()


def _search(
    state: State,
    session: Session,
    suspects: Sequence[Suspect],
    seconds: float,
    most_tries: float,
    journal: Journal | None = None,
) -> SearchResult:
    workspace, investigation = session.open_workspace(), session.investigate()
    # After a resume this builds and calibrates, which is no part of the search.
    investigation.prepare_validator().check()
    found = search(
        workspace.service,
        investigation.prepare_validator(),
        investigation.measure_coverage(),
        suspects,
        state.targets,
        seconds=seconds,
        journal=journal,
        most_tries=most_tries,
        tracer=workspace.tracer,
    )
    log.debug("Fix patterns: %d candidates tried, %d pass", found.tried, len(found.plausible))
    return found


def _seconds(state: State, session: Session) -> float:
    """Returns the time for this cause's search, which leaves half of the run's time to the causes after it."""
    if max_time := state.settings.max_time:
        return (max_time - session.seconds) / (2 if state.pending else 1)
    return SECONDS_FOR_A_LATER_CAUSE if state.episodes else DEFAULT_SECONDS


def _trials(session: Session, found: SearchResult) -> list[Trial]:
    sources = session.open_workspace().project.sources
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
    """Returns the patches to validate. With `pause` all are kept, since a person's answer may choose any of them."""
    return trials if state.settings.pause else trials[:PROPOSED]


def _ranks_otherwise(state: State, session: Session) -> bool:
    """Than the state says, as after a closer look."""
    if state.located:
        return False
    first = session.investigate().rank_suspects()[:1]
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
