"""JUnit XML as the record of a failed run."""

from pracrepair.diagnosis.failed_runs.recording import Recording
from pracrepair.project.builds.reports import Flaw, Report

_TROUBLES = {
    Flaw.CUT_SHORT: "{name} is cut short at line {line}.",
    Flaw.MALFORMED: "{name} is not well-formed XML at line {line}.",
    Flaw.DOCTYPE: "{name} declares a document type, which no runner writes. Its entities are unsafe to read.",
}


def recording_of(name: str, report: Report) -> Recording:
    failures = [result for result in report.results if result.broken]
    first = next(iter((*failures, *report.retried, *report.results)), None)
    return Recording(
        name,
        order=[result.id for result in report.results if result.status != "skipped"],
        failures=failures,
        retried=report.retried,
        properties=report.properties,
        moment=report.began.get(first.id, "") if first else "",
        trouble=_TROUBLES[report.flaw].format(name=name, line=report.flawed_line) if report.flaw else "",
    )
