"""Put the finished cause aside, and take up the next one that the patches so far do not mend."""

import logging
from collections.abc import Sequence

from pracrepair.errors import UsageError
from pracrepair.nodes.episodes import episode_of
from pracrepair.nodes.limits import cut_short, has_no_money_left
from pracrepair.nodes.prepare import few, shortened
from pracrepair.nodes.session import Session
from pracrepair.report.diagnosis import bare_cause
from pracrepair.source.test_ids import TestId
from pracrepair.state import Episode, State, Update
from pracrepair.system.stopping import TimeUp
from pracrepair.values.records import Cause, TestResult
from pracrepair.verdict.validation.calibration import Flaky

log = logging.getLogger(__name__)

MOST_UNMENDED = 3
"""The number of causes without a patch after which the others are not attempted."""

_OF_ONE_CAUSE = (
    *("targets", "failures", "suspects", "change", "attempt", "round", "question", "hypothesis", "findings", "trials"),
    *("waiting", "search_goes_on", "further_tests", "tests_diff", "reason", "limit", "resume_point"),
    *("failing_path", "conversation", "conclusion", "decided", "broken_by_reason"),
)


def next_cause(state: State, session: Session) -> Update:
    episodes = [*state.episodes, *([episode_of(state, session)] if state.targets else [])]
    afresh = {name: State.model_fields[name].get_default() for name in _OF_ONE_CAUSE}
    update: Update = afresh | {"episodes": episodes}
    if has_no_money_left(state):
        return update | {"reason": state.reason, "limit": state.limit}
    try:
        session.stop.check()
        after = state.model_copy(update=update)
        return update | (_reopen(after, session) if state.reopened else _take_up(after, session))
    except TimeUp:
        return update | cut_short(state, session.run)


def _take_up(state: State, session: Session) -> Update:
    if not state.pending:
        return {}
    investigation = session.investigate()
    episodes = list(state.episodes)
    if sum(episode.cause.status == "unmended" for episode in episodes) >= MOST_UNMENDED:
        left = ([test for test in group if test in state.pending] for group in state.other_failures)
        return {"episodes": [*episodes, *(Episode(cause=bare_cause(investigation, tests)) for tests in left if tests)]}
    if not all(investigation.project.sources.types(TestId.parse(test).owner) for test in state.pending):
        investigation.workspace.require_all_modules()
    investigation.turn_to(state.pending)
    for tests in investigation.find_causes():
        cause = bare_cause(investigation, tests)
        if cause.status == "environment":
            episodes.append(Episode(cause=cause))
            continue
        try:
            mended, failures = _under_the_patches(state, session, tests)
        except UsageError as error:
            if isinstance(error, Flaky) and error.target not in state.searched:
                raise  # Its conditions are sought, and this node runs again.
            episodes.append(Episode(cause=cause.model_copy(update={"explanation": str(error)})))
            continue
        if mended:
            log.info("Mended on the way: %s", few(mended))
            explanation = "The patch for another cause mends these too."
            on_the_way = Cause(
                tests=tuple(mended), status="mended", explanation=explanation, reproduction=cause.reproduction
            )
            episodes.append(Episode(cause=on_the_way))
        if targets := [test for test in tests if test not in mended]:
            log.info("Next cause. Targets: %s", few(targets))
            investigation.aim_at(targets)
            return {"episodes": episodes, "targets": targets, "failures": shortened(failures)}
    return {"episodes": episodes}


def _under_the_patches(state: State, session: Session, tests: list[str]) -> tuple[list[str], Sequence[TestResult]]:
    """Which of the tests pass now, and how the others fail."""
    investigation = session.investigate()
    last = state.patches[-1].verdict if state.patches else None
    if last and last.confirmed and not any(map(state.comes_and_goes, tests)):
        mended = [test for test in tests if test in last.mended_too]
        if left := [test for test in tests if test not in mended]:
            investigation.aim_at(left)
            investigation.prepare_validator().check()
        return mended, [failure for failure in investigation.service.results.known().failures if failure.id in left]
    investigation.aim_at(tests)
    verdict = investigation.prepare_validator().judge_targets(session.changes_of(state.accepted))
    return list(verdict.mended), verdict.failures


def _reopen(state: State, session: Session) -> Update:
    """Go on with a cause from where its patch was accepted. This time the build judges that patch."""
    episode, *others = state.reopened
    patch = episode.patch
    assert patch
    targets = list(episode.cause.tests)
    session.investigate().turn_to(targets)
    session.investigate().aim_at(targets)
    return {
        "reopened": others,
        "targets": targets,
        "failures": episode.failures,
        "suspects": episode.suspects,
        "change": episode.cause.change,
        "findings": episode.findings,
        "trials": [trial for trial in episode.trials if not trial.plausible],
        "waiting": [patch.model_copy(update={"verdict": None, "checked": (), "objection": ""})],
        "search_goes_on": True,
        "attempt": patch.attempt,
        "round": patch.round,
        "hypothesis": patch.hypothesis,
        "further_tests": episode.further_tests,
    }
