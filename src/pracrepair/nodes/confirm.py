"""Have the project's own build judge the patches of all causes together."""

import logging

from pracrepair.nodes.session import Session
from pracrepair.nodes.validate import other_failures
from pracrepair.state import Episode, State, Update
from pracrepair.values.records import Verdict

log = logging.getLogger(__name__)


def confirm(state: State, session: Session) -> Update:
    unconfirmed = state.episodes[len(state.confirmed_episodes) :]
    if not any(episode.patch for episode in unconfirmed):
        return {}
    log.info("Confirming the whole patch with the project's own build on a clean copy")
    with session.stop.until(None):  # The patches were found in time.
        verdict = session.investigate().validator_for(state.mended).confirm(session.changes_of(state.accepted))
    log.debug("Verdict: %s", verdict.outcome)
    update: Update = {"other_failures": other_failures(state, session)}
    if verdict.outcome == "plausible":
        session.store_edits(state.accepted)
        return update | {"episodes": _with_verdict(state.episodes, verdict)}
    log.info("%s\nThe build now judges the patches one by one.", verdict.diagnostics.strip().partition("\n")[0][:200])
    return update | {
        "episodes": [*state.confirmed_episodes, *(e for e in unconfirmed if e.cause.status != "mended")],
        "reopened": [episode for episode in unconfirmed if episode.patch],
        "confirms_each": True,
    }


def _with_verdict(episodes: list[Episode], verdict: Verdict) -> list[Episode]:
    """Returns the episodes with the verdict on their last patch, which was judged on top of those before it."""
    last, patch = [(number, episode.patch) for number, episode in enumerate(episodes) if episode.patch][-1]
    judged = episodes[last].model_copy(update={"patch": patch.model_copy(update={"verdict": verdict})})
    return [*episodes[:last], judged, *episodes[last + 1 :]]
