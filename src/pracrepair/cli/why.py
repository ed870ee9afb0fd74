"""`why`: all that is known of each failure, with no model and no patch."""

import argparse

from pracrepair.cli.examine import investigation_for
from pracrepair.cli.live_line import working
from pracrepair.cli.output import harmless, print_json
from pracrepair.cli.results import diagnosis_of
from pracrepair.report.cause_text import causes_text
from pracrepair.report.diagnosis import diagnose_all


def why(args: argparse.Namespace) -> int:
    with investigation_for(args, focused=bool(args.test)) as investigation, working("Looking into the failures"):
        causes = diagnose_all(investigation)
    if args.json:
        print_json(diagnosis_of(causes))
    else:
        print(harmless(causes_text(causes, with_status=False)))
    return 0
