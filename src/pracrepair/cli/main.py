"""The entry point: parse, run one command, and turn a failure into one message and an exit code."""

import logging
import os
import signal
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module

from pracrepair.cli.arguments import parse
from pracrepair.cli.output import INTERRUPTED, print_json, report_progress
from pracrepair.errors import EnvironmentFault, PracRepairError, UsageError, storage_fault

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse((sys.argv[1:] if argv is None else argv) or ["--help"])
    report_progress()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    module, _, function = args.handler.partition(":")
    args.result = {}  # What a command has to show for itself if it is stopped.
    try:
        code: int = getattr(import_module(f"pracrepair.cli.{module}"), function)(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        code, message = INTERRUPTED, "Interrupted."
    except PracRepairError as error:
        code, message = error.exit_code, str(error)
    except (OSError, sqlite3.OperationalError) as error:
        code, message = EnvironmentFault.exit_code, str(storage_fault(error))
    log.error("%s", message)
    if code != UsageError.exit_code and (run := args.result.get("run")):
        log.info("Go on with `pracrepair resume %s`.", run)
    if getattr(args, "json", False):
        print_json(
            args.result | {"status": "refused" if code == UsageError.exit_code else "stopped", "reason": message}
        )
    return code
