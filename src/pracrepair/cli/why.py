"""`why`: all that is known of each failure, with no model and no patch."""

import argparse
import logging
import sys
from collections.abc import Sequence

from pracrepair.cli.examine import investigation_for
from pracrepair.cli.live_line import working
from pracrepair.cli.output import print_json, show
from pracrepair.cli.results import diagnosis_of
from pracrepair.report.cause_text import diagnosis_screen
from pracrepair.report.diagnosis import diagnose_all, failure_line
from pracrepair.values.records import TestResult

log = logging.getLogger(__name__)

_ANNOUNCED = 3


def why(args: argparse.Namespace) -> int:
    focused = bool(args.test or args.from_reports)
    with investigation_for(args, focused=focused) as investigation, working("Looking into the failures"):
        reported = investigation.reproductions.reported()
        _announce("Failing in the reports" if args.from_reports else "Failing in your last build", reported)
        if not reported:
            if args.test:  # It may fail only once its conditions are found.
                investigation.reproduce_unsteady()
            failing = investigation.find_failing()
            _announce("Failing", [one for one in investigation.service.results.known().failures if one.id in failing])
        causes = diagnose_all(investigation)
    if args.json:
        print_json(diagnosis_of(causes))
    else:
        show(diagnosis_screen(causes, verbose=args.verbose), sys.stdout)
    return 0


def _announce(heading: str, failures: Sequence[TestResult]) -> None:
    """Says what fails at once, since the rest of the diagnosis can take minutes."""
    for failure in failures[:_ANNOUNCED]:
        log.info("%s: %s: %s", heading, failure.id, failure_line([failure]).partition("\n")[0])
    if failures[_ANNOUNCED:]:
        log.info("%s: %d more", heading, len(failures) - _ANNOUNCED)
