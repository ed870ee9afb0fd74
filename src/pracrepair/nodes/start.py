"""Settle the settings and give the run its name, before anything slow."""

from pathlib import Path

from pracrepair.project.copy.build_top import build_top
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.runs import Run
from pracrepair.settings import existing_folder, load_settings, override, settings_folder
from pracrepair.state import RepairInput, State


def start(given: RepairInput, run: Run, own_model: str | None = None) -> State:
    """A whole new state: nothing of an earlier run on the same thread survives."""
    named = existing_folder(given.project)
    project = build_top(named)
    settings = load_settings(settings_folder(named, project), {"model": given.model or own_model, **given.options})
    if settings.replay:
        recording = Path(settings.replay).expanduser()
        recording = recording if recording.exists() or recording.suffix else Run.named(settings.replay).folder
        settings = override(settings, {"replay": str(recording.resolve())})
    settings = with_integration_tests_settled(project, settings, given.tests)
    request = RepairInput(project=str(named), tests=given.tests, at=given.at)
    return State(project=str(project), request=request, settings=settings, run=run.id)
