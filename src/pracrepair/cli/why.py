"""`why`: all that is known of each failure, with no model and no patch."""

import argparse
import logging
from collections.abc import Sequence

from pracrepair.cli.examine import investigation_for
from pracrepair.cli.live_line import working
from pracrepair.cli.output import harmless, print_json
from pracrepair.cli.results import diagnosis_of
from pracrepair.report.cause_text import causes_text
from pracrepair.report.diagnosis import diagnose_all, failure_line
from pracrepair.values.records import TestResult

log = logging.getLogger(__name__)

_ANNOUNCED = 10


def why(args: argparse.Namespace) -> int:
    with investigation_for(args, focused=bool(args.test)) as investigation, working("Looking into the failures"):
        _announce("Failing in your last build", investigation.project.users_build().report().failures)
        failing = investigation.find_failing()
        _announce("Failing", [one for one in investigation.service.results.known().failures if one.id in failing])
        causes = diagnose_all(investigation)
    if args.json:
        print_json(diagnosis_of(causes))
    else:
        print(harmless(causes_text(causes, with_status=False)))
    return 0


def _announce(heading: str, failures: Sequence[TestResult]) -> None:
    """Says what fails at once, since the rest of the diagnosis can take minutes."""
    for failure in failures[:_ANNOUNCED]:
        log.info("%s: %s: %s", heading, failure.id, failure_line([failure]).partition("\n")[0])
    if failures[_ANNOUNCED:]:
        log.info("%s: %d more", heading, len(failures) - _ANNOUNCED)
