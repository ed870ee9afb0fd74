"""The entry point: parse, run one command, and turn a failure into one message and an exit code."""

import argparse
import logging
import os
import signal
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module

from pracrepair.cli.arguments import parse
from pracrepair.cli.output import INTERRUPTED, harmless, print_json, report_progress
from pracrepair.errors import (
    CannotProtect,
    EnvironmentFault,
    PracRepairError,
    ServersNotAllowed,
    UsageError,
    storage_fault,
)

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse((sys.argv[1:] if argv is None else argv) or ["--help"])
    report_progress(verbose=args.verbose)
    # Threads that wait on files and processes get their turn sooner, beside one that imports.
    sys.setswitchinterval(0.0005)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    args.result = {}  # What a command has to show for itself if it is stopped.
    resume_flags: str | None = ""
    try:
        code = _run_command(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        code, message = INTERRUPTED, "Interrupted."
    except PracRepairError as error:
        code, message = error.exit_code, str(error)
        if isinstance(error, CannotProtect):  # A run keeps the rest of its protection as it began.
            resume_flags = " --allow-services" if isinstance(error, ServersNotAllowed) else None
    except (OSError, sqlite3.OperationalError) as error:
        code, message = EnvironmentFault.exit_code, str(storage_fault(error))
    log.error("%s", message)
    if code != UsageError.exit_code and resume_flags is not None and (run := args.result.get("run")):
        log.info("Go on with `pracrepair resume %s%s`.", run, resume_flags)
    if getattr(args, "json", False):
        print_json(
            args.result | {"status": "refused" if code == UsageError.exit_code else "stopped", "reason": message}
        )
    return code


def _run_command(args: argparse.Namespace) -> int:
    """Runs the command, and goes on with it each time that the user allows the servers for which it stopped."""
    while True:
        module, _, function = args.handler.partition(":")
        try:
            return int(getattr(import_module(f"pracrepair.cli.{module}"), function)(args))
        except ServersNotAllowed as refusal:
            if not _user_allows(refusal):
                raise
        if run := args.result.get("run"):
            args.handler, args.run = "repair:resume", run


def _user_allows(refusal: ServersNotAllowed) -> bool:
    """Asks on a terminal, and remembers a yes."""
    from pracrepair.project.copy.outside_servers import remember_allowed  # Its imports would slow every start.

    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    question = (
        f"{harmless(refusal.danger)} Changed code could alter or delete its data.\n"
        "Let it reach that server, now and in later runs of this project? [y/N] "
    )
    print(question, end="", file=sys.stderr, flush=True)
    is_allowed = sys.stdin.readline().strip().lower() in ("y", "yes")
    if is_allowed:
        remember_allowed(refusal.project, refusal.addresses)
    return is_allowed
