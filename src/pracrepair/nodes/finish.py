"""State the result. Only what the project's own build has confirmed is offered."""

from collections.abc import Sequence

from pracrepair.nodes.base import as_patch
from pracrepair.nodes.episodes import cause_of_groundwork, ending_of, episode_of
from pracrepair.nodes.session import Session
from pracrepair.project.builds.unrun_tests import WITHOUT_INTEGRATION_TESTS
from pracrepair.source.diffs import readable_diff, unified_diff
from pracrepair.source.sources import Sources
from pracrepair.source.test_ids import TestId
from pracrepair.state import BaseFile, BaseRole, Episode, State, Trial, Update
from pracrepair.values.records import Cause, Changes, Verdict, blame_of
from pracrepair.verdict.witnesses.written_tests import witness_tests

_UNCONFIRMED = "The project's own build has not confirmed a patch for it."
_ON_THE_WAY = "The patch mends these too."


def finish(state: State, session: Session) -> Update:
    if state.episodes or state.reopened:
        update = _whole_run_fields(state)
    else:
        update = {"episodes": [episode_of(state, session)] if state.targets else []}
    ended = state.model_copy(update=update)
    patches = [episode.patch for episode in ended.confirmed_episodes if episode.patch]
    causes = _causes(ended, patches[-1].verdict if patches else None)
    result: Update = {
        "causes": causes,
        "still_failing": sorted(test for cause in causes if cause.status != "mended" for test in cause.tests),
        **blame_of(causes, state.broken_by_reason),
    }
    if state.episodes or state.reopened:
        mended = [test for cause in causes if cause.status == "mended" for test in cause.tests]
        targets = mended or list(causes[0].tests)
        others = [list(cause.tests) for cause in causes if cause.tests[0] not in targets]
        result |= update | {"targets": targets, "other_failures": others}
    if state.first_errors:
        causes = [cause_of_groundwork(state, is_offered=bool(patches) or _stands_alone(state, causes)), *causes]
    result["causes"] = [*causes, *state.unreproduced]
    if not patches and not (state.first_errors and causes[0].status == "mended"):
        tests_diff = _store_tests(session, state.base, (), "new test") if state.reported else state.tests_diff
        return result | {"status": "unrepaired", "reason": ending_of(ended), "tests_diff": tests_diff}
    offer = _offer(ended, session, patches)
    return result | offer | (_as_lead(offer["diff"], result["causes"]) if state.gives_leads else {})


def _as_lead(diff: str, causes: Sequence[Cause]) -> Update:
    """Reports the diff as a lead. No patch is offered, so every failure remains."""
    return {
        "status": "lead",
        "diff": "",
        "lead": diff,
        "causes": [c.model_copy(update={"status": "lead"}) if c.status == "mended" else c for c in causes],
        "still_failing": sorted(test for c in causes if c.status != "not reproduced" for test in c.tests),
    }


def _stands_alone(state: State, causes: Sequence[Cause]) -> bool:
    """Code that compiles is worth having, unless a test that it was written for fails."""
    if not (state.groundwork and state.groundwork[-1].plausible) or state.withholds_guesses:
        return False
    failing = {TestId.parse(test).outer_class for cause in causes for test in cause.tests}
    return not any(f"{name.replace('.', '/')}.java" in state.first_errors.replace("\\", "/") for name in failing)


def _whole_run_fields(state: State) -> Update:
    """Fills the one-cause fields of the output for the whole run.

    A resume goes to the first cause that a limit ended.
    """
    episodes = [*state.episodes, *state.reopened]
    first = episodes[0]
    stopped = next((episode for episode in episodes if episode.resume_point), None)
    reason = state.reason or ("" if state.patches else first.reason)
    return {
        "failures": [failure for episode in episodes for failure in episode.failures[:3]],
        "suspects": first.suspects,
        "findings": [finding for episode in episodes for finding in episode.findings],
        "trials": [trial for episode in episodes for trial in episode.trials],
        "reason": stopped.reason if stopped else reason,
        "limit": stopped.limit if stopped else state.limit,
        "resume_point": stopped.resume_point if stopped else state.resume_point,
    }


def _causes(state: State, verdict: Verdict | None) -> list[Cause]:
    """Lists the causes, with each known failure once and with the build's verdict on whether it is mended."""
    passing = {*verdict.mended, *verdict.mended_too} if verdict else set()
    worked_on = [episode.cause for episode in (*state.episodes, *state.reopened)]
    told = {test for cause in worked_on for test in cause.tests}
    known = [*worked_on, *(cause for cause in state.in_environment if cause.tests[0] not in told)]
    told.update(test for cause in known for test in cause.tests)
    groups = (tuple(test for test in group if test not in told) for group in state.other_failures)
    known += (Cause(tests=tests, status="not attempted") for tests in groups if tests)
    confirmed = [episode.cause for episode in state.confirmed_episodes if episode.patch]
    causes = []
    for cause in known:
        if cause in confirmed:
            causes.append(cause)
            continue
        # One pass in the build says nothing of a test whose failure comes and goes.
        lucky = set() if cause.status == "mended" else {test for test in cause.tests if state.comes_and_goes(test)}
        if mended := tuple(test for test in cause.tests if test in passing - lucky):
            causes.append(
                Cause(tests=mended, status="mended", explanation=_ON_THE_WAY, reproduction=cause.reproduction)
            )
        if failing := tuple(test for test in cause.tests if test not in mended):
            refuted = {"status": "unmended", "explanation": _UNCONFIRMED} if cause.status == "mended" else {}
            causes.append(cause.model_copy(update={"tests": failing, **refuted}))
    return causes


def _offer(state: State, session: Session, patches: Sequence[Trial]) -> Update:
    episodes = state.confirmed_episodes
    edits = state.model_copy(update={"episodes": episodes}).accepted
    session.store_edits(edits)  # Again, since a fork of this run may have stored another.
    doubts = [str(doubt) for patch in patches for doubt in patch.doubts]
    if state.reason:
        doubts.append(f"The run ended early: {state.reason}.")
    if session.open_workspace().project.layout.lacks_integration_tests:
        doubts.append(WITHOUT_INTEGRATION_TESTS)
    proof = patches[-1].verdict.proof if patches and patches[-1].verdict else ()
    checked = [*proof, *(line for patch in patches for line in patch.checked)]
    if patches:
        checked.insert(0, "The targets pass and no test that passed before fails, in the project's own build.")
    else:
        verdicts = (trial.verdict for trial in state.groundwork[-1:] if trial.verdict)
        checked += (f"The project's own build compiles, and {verdict.diagnostics}." for verdict in verdicts)
    is_sure = bool(patches) and all(patch.confidence == "high" for patch in patches)
    checked += (f"Confidence is high: {'; '.join(patch.grounds)}." for patch in patches if is_sure)
    explanations = [patch.explanation for patch in (*state.groundwork, *patches) if patch.diff]
    if explanations[1:]:
        explanations = [f"({number}) {text}" for number, text in enumerate(explanations, 1)]
    files = session.base_with(edits)
    return {
        "status": "plausible",
        "diff": readable_diff(*as_patch(files, session.run, "production"), session.diff_prefix),
        "explanation": " ".join(explanations),
        "hypothesis": patches[0].hypothesis if patches else None,
        "checked": list(dict.fromkeys(checked)),
        "doubts": list(dict.fromkeys(doubts)),
        "confidence": "high" if is_sure else "low",
        "witnesses": [contrast.witness for patch in patches for contrast in patch.contrasts],
        "tests_diff": _store_tests(session, files, episodes, "new test", "updated test"),
    }


def _store_tests(session: Session, files: Sequence[BaseFile], episodes: Sequence[Episode], *roles: BaseRole) -> str:
    """The tests among `files`, then the further ones, and then the witnesses."""
    own, prefix = as_patch(files, session.run, *roles), session.diff_prefix
    written = [episode for episode in episodes if episode.patch and episode.tests_diff]
    further = (session.run.kept(episode.tests_file) for episode in written if episode.tests_file)
    witnesses = Sources(()), _witness_tests(session, episodes)
    if diff := b"".join((unified_diff(*own, prefix), *further, unified_diff(*witnesses, prefix))):
        session.run.save_tests(diff)
    shown = (readable_diff(*own, prefix), *(e.tests_diff for e in written), readable_diff(*witnesses, prefix))
    return "".join(shown)


def _witness_tests(session: Session, episodes: Sequence[Episode]) -> Changes:
    """A class for each patch that has any."""
    classes: dict[str, bytes] = {}
    for episode in episodes:
        if episode.patch and episode.patch.contrasts:
            project, target = session.open_workspace().project, episode.cause.tests[0]
            classes |= witness_tests(project, target, episode.patch.contrasts, taken=" ".join(classes))
    return classes
