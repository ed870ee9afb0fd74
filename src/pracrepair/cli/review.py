"""`review`: how the working tree behaves otherwise than its merge base, with no model and no failing test."""

import argparse
import sys

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.live_line import working
from pracrepair.cli.output import print_json, show
from pracrepair.diagnosis.history.branch import merge_base
from pracrepair.project.copy.build_top import build_top
from pracrepair.project.integration_tests import with_integration_tests_settled
from pracrepair.report.reviews import review_screen
from pracrepair.settings import existing_folder, load_settings, settings_folder
from pracrepair.system.home import digest, reviews_folder, write_whole
from pracrepair.workspace.branch_review import review_branch
from pracrepair.workspace.workspace import Workspace


def review(args: argparse.Namespace) -> int:
    named = existing_folder(args.project)
    project = build_top(named)
    settings = load_settings(settings_folder(named, project), given_settings(args))
    base = merge_base(project, args.base)
    settings = with_integration_tests_settled(project, settings, ())
    with Workspace(project, settings) as workspace, working(f"Comparing with {base.branch}"):
        found = review_branch(workspace, base)
    if args.json:
        print_json(found.model_dump())
    else:
        tests_file = reviews_folder() / f"{digest(str(project))[:8]}.diff"
        if found.tests_diff:
            write_whole(tests_file, found.tests_diff)
        show(review_screen(found, str(tests_file) if found.tests_diff else "", verbose=args.verbose), sys.stdout)
    return 1 if found.has_harmed_tests else 0
