"""Settle the settings and give the run its name, before anything slow."""

from pathlib import Path

from pracrepair.diagnosis.failed_runs.files import is_junit_xml
from pracrepair.diagnosis.failed_runs.reading import read_failed_run
from pracrepair.errors import UsageError
from pracrepair.project.copy.build_top import build_top
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.runs import Run
from pracrepair.settings import Settings, existing_folder, load_settings, override, settings_folder
from pracrepair.source.bug_report import require_usable
from pracrepair.state import RepairInput, State
from pracrepair.values.records import FailedRun
from pracrepair.values.variants import VARIANTS


def start(given: RepairInput, run: Run, own_model: str | None = None) -> State:
    """A whole new state: nothing of an earlier run on the same thread survives."""
    named = existing_folder(given.project)
    project = build_top(named)
    settings = load_settings(settings_folder(named, project), {"model": given.model or own_model, **given.options})
    if settings.replay:
        recording = Path(settings.replay).expanduser()
        recording = recording if recording.exists() or recording.suffix else Run.named(settings.replay).folder
        settings = override(settings, {"replay": str(recording.resolve())})
    xml, report = (given.report, "") if is_junit_xml(given.report) else ("", given.report)
    failed_run = None
    if given.from_reports or xml:
        _check_from(report, settings)
        failed_run = read_failed_run(project, settings.ignore, given.from_reports, xml)
    settings = with_integration_tests_settled(project, settings, given.tests or (failed_run or FailedRun()).tests)
    if report:
        _check_report(given, settings)
    if settings.update_tests:
        _require_model(settings, "--update-tests")
    request = RepairInput(project=str(named), tests=given.tests, at=given.at, report=report)
    return State(project=str(project), request=request, settings=settings, run=run.id, failed_run=failed_run)


def _check_from(report: str, settings: Settings) -> None:
    if report:
        raise UsageError("--report is for a fault that no test shows yet. Leave out either it or --from.")
    if not VARIANTS[settings.variant].additions:
        raise UsageError(f"--from is no part of the variant {settings.variant}. Leave out one of the two.")


def _check_report(given: RepairInput, settings: Settings) -> None:
    require_usable(given.report)
    _require_model(settings, "--report")
    if given.tests:
        raise UsageError("--report is for a fault that no test shows yet. Leave out either it or --test.")


def _require_model(settings: Settings, flag: str) -> None:
    if not settings.uses_model:
        raise UsageError(f"{flag} needs a model, which writes the test. Set OPENAI_API_KEY, or give --model.")
    if not VARIANTS[settings.variant].additions:
        raise UsageError(f"{flag} is no part of the variant {settings.variant}. Leave out one of the two.")
