"""`runs`, `show`, `apply` and `clean`."""

import argparse
import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from pracrepair.cli.output import harmless, print_bytes, print_json
from pracrepair.cli.results import result_of
from pracrepair.errors import UsageError
from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.project.copy import trees
from pracrepair.report.cause_text import causes_text
from pracrepair.report.summary import render_summary
from pracrepair.runs import Run
from pracrepair.settings import load_settings
from pracrepair.state import Finding, State, Trial
from pracrepair.system.home import reviews_folder
from pracrepair.system.plain_text import visible

log = logging.getLogger(__name__)


def runs(args: argparse.Namespace) -> int:
    rows = [_row(run) for run in Run.all()]
    if args.json:
        print_json({"runs": rows})
    elif not rows:
        log.info("No runs yet. Start one with `pracrepair fix`.")
    else:
        for row in rows:
            print(harmless("{run}  {status:<10}  {model:<14}  {project}".format(**row)))
    return 0


def _row(run: Run) -> dict[str, str]:
    try:
        state = run.load()
    except UsageError:
        return {"run": run.id, "status": "unreadable", "model": "", "project": ""}
    status = "running" if state.status == "unfinished" and run.active else state.status
    return {"run": run.id, "status": status, "model": state.settings.model or "none", "project": state.project}


def _other_project() -> str:
    """A warning, if the last run is on another project while the one that the user is in has a run too."""
    rows, here = map(_row, Run.all()), Path.cwd().resolve()
    last = next(rows)
    own = next((row for row in chain([last], rows) if row["project"] and here.is_relative_to(row["project"])), last)
    return (
        "" if own is last else f"The last run, {last['run']}, is on {last['project']}. The last here is {own['run']}."
    )


def show(args: argparse.Namespace) -> int:
    run = Run.named(args.run or "last")
    state = run.load()
    if not args.run and (warning := _other_project()):
        log.warning("%s", warning)
    if args.replies:
        if not state.settings.uses_model:
            log.warning("Run %s asked no model, so it has no replies.", run.id)
        print_bytes(visible(ExchangeLog(run.folder).replies()).encode())
    elif args.html:
        _write_page(run, state, args.html.expanduser())
    elif args.markdown:
        print_bytes(render_summary(state).encode())
    elif args.json:
        print_json(result_of(run, state) | state.model_dump(mode="json", include={"project", "findings", "trials"}))
    else:
        print(harmless("\n".join(_story(run, state))))
    return 0


def _write_page(run: Run, state: State, file: Path) -> None:
    from pracrepair.report.page import render_page

    if file.is_dir():
        raise UsageError(f"{file} is a folder. Give --html a file, such as {file / 'report.html'}.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(render_page(run, state), encoding="utf-8")
    log.info("Wrote %s", file)


def _story(run: Run, state: State) -> Iterator[str]:
    yield f"Run {run.id} on {state.project}: {state.status}{', but only a guess' if state.is_guess else ''}"
    if state.settings.replay:
        yield f"A replay of the replies in {state.settings.replay}; no model was asked."
    yield from (f"Target: {target}" for target in state.targets)
    yield from (f"Failure: {f.exception or f.status}: {f.message[:300]}" for f in state.failures[:1])
    yield from (f"Left alone: {', '.join(group)}" for group in state.other_failures)
    yield from (f"Suspect: {s.owner}#{s.name} ({s.path}:{s.line})" for s in state.suspects[:5])
    for event in state.timeline:
        yield ""
        yield from _finding(event) if isinstance(event, Finding) else _trial(event)
    yield ""
    if state.hypothesis and not any(trial.hypothesis == state.hypothesis for trial in state.trials):
        yield f"Hypothesis: {state.hypothesis.root_cause}"
    if state.causes:
        yield causes_text(state.causes)
    if state.reason:
        yield f"Ended because {state.reason}"
    yield from (f"Witness: {witness}" for witness in state.witnesses)
    yield from (f"Checked: {line}" for line in state.checked)
    yield from (f"Doubt: {line}" for line in state.doubts)
    usage = ExchangeLog(run.folder).usage if state.settings.uses_model else "no model"
    yield f"{state.seconds:.0f} s, {usage}. Files: {run.folder}"


def _finding(finding: Finding) -> Iterator[str]:
    yield f"Question ({finding.question.kind}): {finding.question.question}"
    yield from (f"  Tool: {use.call}" for use in finding.tools)
    yield f"  Evidence: {finding.answer.evidence}"
    yield f"  Answer: {finding.answer.answer}"


def _trial(trial: Trial) -> Iterator[str]:
    if trial.hypothesis:
        yield f"Hypothesis: {trial.hypothesis.root_cause}"
        yield f"  Suggestion: {trial.hypothesis.suggestion}"
    yield f"Patch {trial.round + 1} of attempt {trial.attempt}: {trial.explanation}"
    yield visible(trial.diff.rstrip())
    if trial.verdict:
        yield f"Verdict: {trial.verdict.outcome}"
        yield from filter(None, (trial.verdict.diagnostics, trial.objection, trial.trace_diff))


def apply(args: argparse.Namespace) -> int:
    run = Run.named(args.run or "last")
    if not args.run and (warning := _other_project()):
        raise UsageError(f"{warning} Name the one to apply.")
    write_patch(run, guess=args.guess or _guesses_by_setting(run))
    return 0


def _guesses_by_setting(run: Run) -> bool:
    state = run.load()
    return state.gives_leads and load_settings(Path(state.project)).guess


def write_patch(run: Run, *, guess: bool = False) -> None:
    if written := run.apply(guess=guess):
        log.info("Changed %s in %s", ", ".join(written), run.load().project)
    else:
        log.info("The patch is in the project already.")


def clean(args: argparse.Namespace) -> int:
    from pracrepair.cpg_loader.cleaning import remove_graphs
    from pracrepair.cpg_loader.server import users_neo4j
    from pracrepair.project.copy.slot import remove_unused_copies

    remove_unused_copies(older_than=0)
    remove_graphs(users_neo4j())
    log.info("Deleted the working copies and code graphs that were not in use.")
    idle = [run for run in Run.all() if not run.active]
    counted = f"{len(idle)} stored run{'' if len(idle) == 1 else 's'}"
    if args.runs:
        for run in idle:
            run.delete()
        trees.remove(reviews_folder())
        log.info("Deleted %s, and the tests that reviews saved.", counted)
    elif idle:
        log.info("Kept %s. `pracrepair clean --runs` deletes runs and their patches too.", counted)
    return 0
