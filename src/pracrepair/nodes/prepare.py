"""Bring the copy of the project up to date, find the failing tests and choose the targets."""

import logging

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.llm.announcing import announce
from pracrepair.nodes.project_changes import record_files
from pracrepair.nodes.session import Session
from pracrepair.source.places import find_places
from pracrepair.state import State, Update
from pracrepair.validation.calibration import passing_targets
from pracrepair.workspace.investigation import Investigation

log = logging.getLogger(__name__)


def prepare(state: State, session: Session) -> Update:
    session.require_model()
    announce(state.settings)
    log.info("Building and testing a copy of %s", state.project)
    files = record_files(state)
    workspace, investigation = session.workspace, session.investigation
    assert state.request
    places = find_places(workspace.project.sources, state.request.at)
    asks_at_once = state.settings.uses_model and not state.located and investigation.has_focus
    if not asks_at_once:
        workspace.warm_up_meanwhile()
    targets, known = investigation.targets, workspace.project.results()
    others = investigation.causes[1:]
    if state.request.tests and (rest := sorted({failure.id for failure in known.failures} - set(targets))):
        others = [rest]
    so_far = "" if workspace.project.has_all_results else " in the classes run so far"
    log.info("%d of %d tests fail%s. Targets: %s", len(known.failures), len(known.results), so_far, few(targets))
    for group in others[:5]:
        log.info("Left alone, %s: %s", "not named" if state.request.tests else "with another cause", few(group))
    if others[5:]:
        log.info("Left alone: %s of tests, which `pracrepair show` lists", count(len(others[5:]), "more group"))
    if not (asks_at_once and _fail_again(investigation)):
        investigation.validator.check()
    failures = [failure for target in targets for failure in known.failures if failure.id == target]
    return {
        "fingerprint": workspace.project.fingerprint,
        "files": files,
        "targets": targets,
        "other_failures": others,
        "failures": [
            f.model_copy(update={"message": f.message[:2000], "stack": f.stack[:12_000]}) for f in failures[:20]
        ],
        "suspects": places,
    }


def _fail_again(investigation: Investigation) -> bool:
    """Under coverage, which is measured in any case. The closer check can then wait for the first patch."""
    return not passing_targets(investigation.targets, investigation.coverage.report)


def few(tests: list[str]) -> str:
    names = ", ".join(test.rpartition(".")[2] for test in tests[:3])
    return names + (f" and {len(tests) - 3} more" if tests[3:] else "")
