"""`test`: run what the edits can affect, once or on every save."""

import argparse
import json
import logging
import time

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.live_line import working
from pracrepair.cli.output import harmless, print_json
from pracrepair.errors import UsageError
from pracrepair.project.copy.snapshot import Snapshot
from pracrepair.testing.loop.test_runs import TestRun, conditions_of
from pracrepair.workspace.workspace import Workspace

log = logging.getLogger(__name__)

_GLANCE_SECONDS = 0.2
_RESTING_SHARE = 10
"""In a large project we rest this many times as long as looking through it takes."""


def run_tests(args: argparse.Namespace) -> int:
    conditions_of(args.under, args.test)  # No save would mend a fault in these.
    with Workspace.open(args.project, tests=args.test, **given_settings(args)) as workspace:
        if args.watch:
            return _watch(workspace, args)
        run = _run(workspace, args, again=args.all)
    if args.json:
        print_json(run.model_dump())
    else:
        print(harmless(str(run)))
    return 1 if run.failing else 0


def _run(workspace: Workspace, args: argparse.Namespace, *, again: bool) -> TestRun:
    with working("Following the edits"):
        return workspace.run_tests(args.test, again=again, under=args.under)


def _watch(workspace: Workspace, args: argparse.Namespace) -> int:
    """Runs the tests after each save, until Ctrl-C."""
    again = args.all
    seen = _look(workspace, None)
    try:
        while True:
            try:
                run = _run(workspace, args, again=again)
                print(json.dumps(run.model_dump()) if args.json else harmless(f"{run}\n"), flush=True)
            except UsageError as error:  # The next save may mend it.
                refusal = {"status": "refused", "reason": str(error)}
                print(json.dumps(refusal) if args.json else harmless(f"{error}\n"), flush=True)
            again = False
            log.info("Waiting for the next save. Ctrl-C ends this.")
            seen = _next_save(workspace, seen)
    except KeyboardInterrupt:
        return 0


def _next_save(workspace: Workspace, seen: Snapshot) -> Snapshot:
    """Returns once files have changed and then stayed the same for a moment, as after a switch of branch."""
    first, latest = seen.fingerprint, seen
    while True:
        began = time.monotonic()
        earlier, latest = latest, _look(workspace, latest)
        if first != latest.fingerprint == earlier.fingerprint:
            return latest
        time.sleep(max(_GLANCE_SECONDS, _RESTING_SHARE * (time.monotonic() - began)))


def _look(workspace: Workspace, earlier: Snapshot | None) -> Snapshot:
    return Snapshot.take(workspace.project.origin, workspace.settings.ignore, earlier)
