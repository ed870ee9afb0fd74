"""One failed run, from all the reports and logs that there are of it."""

import logging
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pracrepair.diagnosis.failed_runs.files import SavedFile, is_junit_xml, saved_files
from pracrepair.diagnosis.failed_runs.logs import read_log
from pracrepair.diagnosis.failed_runs.names import TestNames
from pracrepair.diagnosis.failed_runs.recording import Recording
from pracrepair.diagnosis.failed_runs.xml_reports import recording_of
from pracrepair.errors import UsageError
from pracrepair.project.builds.reports import parse_report, read_report
from pracrepair.project.project import Project
from pracrepair.source.test_ids import TestId
from pracrepair.system.plain_text import some_of
from pracrepair.values.records import FailedRun, TestResult

log = logging.getLogger(__name__)

_NAMED = 3


def read_failed_run(origin: Path, ignore: Sequence[str], names: Sequence[str], xml: str = "") -> FailedRun:
    """Reads the files, folders and zips of these names, and `xml`, which is the text of a report.

    Raises UsageError unless they show a test of the project to fail. If none failed for good, the failures that a
    retry mended are taken.
    """
    files = [*(file for name in names for file in saved_files(name)), *([SavedFile("The report", xml)] if xml else [])]
    recordings = sorted(map(_recording, files), key=lambda recording: recording.is_log)
    troubles = [recording.trouble for recording in recordings if recording.trouble]
    given = ", ".join(names) or "the report"
    failures = [f for r in recordings for f in r.failures] or [f for r in recordings for f in r.retried]
    if not failures:
        advice = "Give the reports or the whole log of the build that was red."
        raise UsageError(" ".join([*(troubles[:_NAMED] or [f"No test fails in {given}."]), advice]))
    tests = TestNames(origin, ignore)
    foreign = list(dict.fromkeys(TestId.parse(f.id).outer_class for f in failures if not tests.renamed(f)))
    lacking = some_of(foreign, _NAMED)
    run = _joined(recordings, failures, tests)
    if not run.failures:
        raise UsageError(
            f"The failing tests in {given} are of another project or branch: {origin} has no test class {lacking}. "
            "Name the project that was built, and check out the commit that failed."
        )
    for trouble in troubles[:_NAMED]:
        log.warning("%s Going on with the failures that could be read.", trouble)
    if foreign:
        log.warning("Left out, since this project has no such test class: %s", lacking)
    return run


def last_failed_run(project: Project, ignore: Sequence[str]) -> FailedRun:
    """What the reports of the user's last build record, as far as no edit has outdated them."""
    files = sorted(project.users_build().report_files(), key=lambda file: file.stat().st_mtime_ns)
    recordings = [recording_of(file.as_posix(), read_report(file)) for file in files]
    failures = [failure for recording in recordings for failure in recording.failures]
    return _joined(recordings, failures, TestNames(project.origin, ignore)) if failures else FailedRun()


def _recording(file: SavedFile) -> Recording:
    if not file.text.strip():
        return Recording(file.name, trouble=f"{file.name} is empty.")
    if is_junit_xml(file.text) or file.text.lstrip().startswith("<?xml"):
        report = parse_report([file.text.lstrip()])
        if report.flaw or is_junit_xml(file.text):
            return recording_of(file.name, report)
    return read_log(file.name, file.text)


def _joined(recordings: Sequence[Recording], failures: Sequence[TestResult], tests: TestNames) -> FailedRun:
    own: dict[str, TestResult] = {}
    for failure in filter(None, map(tests.renamed, failures)):
        if failure.id not in own or not own[failure.id].message:
            own[failure.id] = failure
    reported = set(failures)
    red = [recording for recording in recordings if reported.intersection((*recording.failures, *recording.retried))]

    def recorded(name: str) -> str:
        return next(filter(None, (recording.properties.get(name) for recording in red)), "")

    return FailedRun(
        failures=tuple(
            f.model_copy(update={"message": f.message[:2000], "stack": f.stack[:8000]}) for f in own.values()
        ),
        order=_order(recordings, red, {TestId.parse(test).outer_class for test in own}, tests),
        jdk=recorded("java.version"),
        zone=recorded("user.timezone"),
        locale="-".join(
            filter(None, map(recorded, ("user.language", "user.country") if recorded("user.language") else ()))
        ),
        moment=next(filter(None, (recording.moment for recording in red)), ""),
    )


def _order(
    everything: Sequence[Recording], red: Sequence[Recording], failing: set[str], tests: TestNames
) -> tuple[str, ...]:
    """Maven's log tells the order of classes best. Of reports, only those in one folder are of one job."""
    folders = {PurePosixPath(recording.name).parent for recording in red if not recording.is_log}
    reports = [r for r in everything if not r.is_log and PurePosixPath(r.name).parent in folders]
    if all(report.moment for report in reports):
        reports.sort(key=lambda report: report.moment)
    logs = [recording for recording in red if recording.is_log]
    by_class: dict[str, list[str]] = {}
    for recording in (*(log for log in logs if not any("#" in test for test in log.order)), *reports, *logs):
        for test in recording.order:
            if name := tests.class_of(test):
                ran = by_class.setdefault(name, [])
                ran += filter(None, [tests.id_of(test)] if name in failing and TestId.parse(test).method else [])
    classes = list(by_class)
    while classes and classes[-1] not in failing:
        classes.pop()
    return tuple(dict.fromkeys(test for name in classes for test in by_class[name] or [name]))
