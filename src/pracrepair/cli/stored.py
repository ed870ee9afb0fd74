"""`runs`, `show`, `apply` and `clean`."""

import argparse
import logging
from collections.abc import Iterator

from pracrepair.cli.output import harmless, print_bytes, print_json
from pracrepair.cli.results import result_of
from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.report.summary import render_summary
from pracrepair.runs import Run
from pracrepair.state import Finding, State, Trial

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
    if run.status == "unreadable":
        return {"run": run.id, "status": "unreadable", "model": "", "project": ""}
    state = run.load()
    status = "running" if state.status == "unfinished" and run.active else state.status
    return {"run": run.id, "status": status, "model": state.settings.model or "none", "project": state.project}


def show(args: argparse.Namespace) -> int:
    run = Run.named(args.run)
    state = run.load()
    if args.replies:
        print_bytes(ExchangeLog(run.folder).replies().encode())
    elif args.html:
        from pracrepair.report.page import render_page

        args.html.write_text(render_page(run, state), encoding="utf-8")
        log.info("Wrote %s", args.html)
    elif args.markdown:
        print_bytes(render_summary(state).encode())
    elif args.json:
        print_json(result_of(run, state) | state.model_dump(mode="json", include={"project", "findings", "trials"}))
    else:
        print(harmless("\n".join(_story(run, state))))
    return 0


def _story(run: Run, state: State) -> Iterator[str]:
    yield f"Run {run.id} on {state.project}: {state.status}"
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
    if state.reason:
        yield f"Ended because {state.reason}"
    yield from (f"Checked: {line}" for line in state.checked)
    yield from (f"Doubt: {line}" for line in state.doubts)
    yield f"{state.seconds:.0f} s, {ExchangeLog(run.folder).usage}. Files: {run.folder}"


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
    yield trial.diff.rstrip()
    if trial.verdict:
        yield f"Verdict: {trial.verdict.outcome}"
        yield from filter(None, (trial.verdict.diagnostics, trial.objection, trial.trace_diff))


def apply(args: argparse.Namespace) -> int:
    write_patch(Run.named(args.run))
    return 0


def write_patch(run: Run) -> None:
    if written := run.apply():
        log.info("Wrote %s", ", ".join(written))
    else:
        log.info("The patch is in the project already.")


def clean(args: argparse.Namespace) -> int:
    from pracrepair.cpg_loader.cleaning import remove_graphs
    from pracrepair.project.slot import remove_unused_copies
    from pracrepair.tools.workbench import users_neo4j

    remove_unused_copies(older_than=0)
    remove_graphs(users_neo4j())
    log.info("Deleted the working copies and code graphs that were not in use.")
    idle = [run for run in Run.all() if not run.active]
    if args.runs:
        for run in idle:
            run.delete()
        log.info("Deleted %d runs.", len(idle))
    elif idle:
        log.info("Kept %d runs with their patches; `pracrepair clean --runs` deletes them too.", len(idle))
    return 0
