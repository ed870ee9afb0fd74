"""`fix` and `resume`."""

import argparse
import contextlib
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pracrepair.cli.arguments import given_settings
from pracrepair.cli.live_line import at_the_prompt, working
from pracrepair.cli.output import harmless, print_bytes, print_json, show
from pracrepair.cli.results import result_of
from pracrepair.cli.stored import write_patch
from pracrepair.diagnosis.failed_runs.files import is_test_report
from pracrepair.errors import UsageError
from pracrepair.nodes.limits import can_go_on
from pracrepair.nodes.start import start
from pracrepair.report import closing
from pracrepair.runs import Run
from pracrepair.settings import NO_MODEL, from_environment, override
from pracrepair.source.bug_report import MOST_CHARACTERS, require_usable
from pracrepair.state import RepairInput, State
from pracrepair.system.saved_text import saved_lines
from pracrepair.values.records import told
from pracrepair.workspace.investigation import starting_focus
from pracrepair.workspace.keeping import KeptWorkspace

log = logging.getLogger(__name__)

# These may change between a stop and a resume; the others decide the result, and stay.
_RESUME_SETTINGS = (
    *("base_url", "allow_http", "request_timeout", "retries", "context_window"),
    *("max_cost", "max_tokens", "max_time", "build_timeout"),
    *("input_price", "cached_input_price", "output_price"),
)


def fix(args: argparse.Namespace) -> int:
    run = Run.new()
    named, from_reports = getattr(args, "report", None), list(getattr(args, "from_reports", ()))
    if named and is_test_report(named):
        named, from_reports = None, [*from_reports, named]
    report = _read_report(named) if named else ""
    given = RepairInput(
        project=args.project,
        tests=args.test,
        at=args.at,
        report=report,
        from_reports=from_reports,
        options=given_settings(args),
    )
    state = start(given, run)
    with run.locked():
        run.save(state)
    return _complete(run, args, {}, state)


def _read_report(name: str) -> str:
    most = 4 * MOST_CHARACTERS + 8  # In any encoding, more than the limit allows.
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if name == "-" else Path(name).expanduser().open("rb") as file:
            report = "\n".join(saved_lines(file.read(most)))
    except OSError as error:
        raise UsageError(f"Cannot read the report {name}: {error.strerror}. Give a text file, or -.") from None
    require_usable(report)
    return report


def resume(args: argparse.Namespace) -> int:
    environment = {name: value for name, value in from_environment().items() if name in _RESUME_SETTINGS}
    changed = environment | given_settings(args)
    run = Run.named(args.run) if args.run else _newest_stopped(changed)
    with run.locked():
        state = run.load()
        if not _goes_on(state, changed):
            ending = "has reached its limit, and no higher one is given" if state.limit else "has finished already"
            log.info("Run %s %s.", run.id, ending)
            return _report(run, state, args)
        log.info("Resuming run %s on %s", run.id, state.project)
        if args.model and (args.model != NO_MODEL) != state.settings.uses_model and state.step > 1:
            raise UsageError(f"Run {run.id} cannot switch between a model and patterns now. Use `pracrepair fix`.")
        return _complete(run, args, changed)


def _goes_on(state: State, changed: Mapping[str, object]) -> bool:
    settings = override(state.settings, changed)
    return state.status == "unfinished" or can_go_on(state, settings)


def _newest_stopped(changed: Mapping[str, object]) -> Run:
    """The newest run that can go on, or else the newest that could with a higher limit."""
    states = {}
    for run in Run.all():
        with contextlib.suppress(UsageError):
            states[run] = run.load()
    stopped = [run for run, state in states.items() if _goes_on(state, changed)]
    stopped = stopped or [run for run, state in states.items() if state.limit]
    if not stopped:
        raise UsageError("No run is unfinished. Start one with `pracrepair fix`.")
    return next((run for run in stopped if not run.active), stopped[0])


def _complete(run: Run, args: argparse.Namespace, changed: Mapping[str, object], new: State | None = None) -> int:
    try:
        with working("Starting"), contextlib.closing(KeptWorkspace()) as kept:
            if new:
                _get_a_head_start(new, kept)
            from pracrepair.graph.checkpoints import drive

            state = drive(run, _ask_approval, changed, kept=kept)
    except BaseException as error:
        state = run.load()
        args.result = result_of(run, state)
        has_begun = state.fingerprint or state.base or state.usage.requests
        if isinstance(error, UsageError) and not has_begun:  # Refused at the door: nothing to resume.
            run.delete()
            args.result["run"] = None
        raise
    return _report(run, state, args)


def _get_a_head_start(state: State, kept: KeptWorkspace) -> None:
    """LangGraph takes as long to import as a small project takes to describe, so both happen at once."""
    assert state.request
    origin, request = Path(state.project), state.request
    if not request.at and not request.report:
        focus = starting_focus(origin, state.settings, state.starting_tests, Path(request.project), quietly=True)
        if focus:
            kept.open_ahead(origin, state.settings, focus)


@at_the_prompt()
def _ask_approval(pause: Mapping[str, Any]) -> str:
    if "question" in pause:
        return _ask_outcome(pause)
    for name, value in pause["hypothesis"].items():
        if isinstance(value, str):
            print(harmless(f"  {name.replace('_', ' ').capitalize()}: {value}"), file=sys.stderr)
    return _reply_to("Patch on this hypothesis? [Y]es, [n]o, or type a better suggestion: ") or "yes"


def _ask_outcome(pause: Mapping[str, Any]) -> str:
    question = pause["question"]
    lines = [
        pause["how"].partition("Resume")[0],
        "Two patches pass the tests, and disagree on",
        f"  {question['call']}",
    ]
    lines += (f"  ({letter}) {told(outcome)}" for letter, outcome in question["answers"].items())
    print(harmless("\n".join(filter(None, lines))), file=sys.stderr)
    return _reply_to("Which is right? [a], [b], another Java literal, `throws SomeException`, or [S]kip: ") or "skip"


def _reply_to(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    if reply := sys.stdin.readline():
        return reply.strip()
    raise KeyboardInterrupt  # Nobody is there to answer, and the run keeps waiting.


def _report(run: Run, state: State, args: argparse.Namespace) -> int:
    args.result = result_of(run, state)
    has_patch = state.status == "plausible"
    show(closing.before_the_diff(state, verbose=args.verbose), sys.stderr)
    if has_patch and not args.json:
        print_bytes(run.diff_file.read_bytes())
        sys.stdout.flush()
    show(closing.after_the_diff(run, state, verbose=args.verbose, applies=args.apply), sys.stderr)
    if has_patch and args.apply:
        write_patch(run)
    if args.json:
        print_json(args.result)
    return 0 if state.is_mended else 1
