"""Have the model make the code compile. Its patch joins the base, and `prepare` builds again."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from pracrepair.diagnosis.history.latest import latest_change
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.conversation import TOOL_TURNS
from pracrepair.nodes.drafting import blank_trial, draft_trial
from pracrepair.nodes.session import Session
from pracrepair.source.hidden_code import without_hidden_code
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.state import State, Trial, Update
from pracrepair.tools.listings import listing
from pracrepair.tools.paging import clip
from pracrepair.values.decisions import Conclusion
from pracrepair.values.records import Verdict
from pracrepair.workspace.investigation import has_history

log = logging.getLogger(__name__)

_FILES_SHOWN = 8
_LINES_AROUND = 6
_SHORT_FILE = 60
_LACKING = re.compile(r"(?:location:.*|in )(?:class|type|interface|enum|record) ([\w.]+)")


def mend_build(state: State, session: Session) -> Update:
    settings = state.settings
    if len(state.groundwork) >= settings.attempts * (settings.refinements + 1):
        return {"reason": f"the project still does not compile after {len(state.groundwork)} patches"}
    if state.groundwork[1:] and not any(trial.edits for trial in state.groundwork[-2:]):
        return {"reason": f"twice in a row the model gave no usable patch. {state.groundwork[-1].explanation}"}

    def to_trial(conclusion: Conclusion) -> Trial | None:
        if conclusion.test_is_wrong and not (settings.update_tests and conclusion.has_patch):
            return None
        return draft_trial(state, session, conclusion, of_tests=settings.update_tests)

    workspace, origin = session.open_workspace(), Path(state.project)
    errors = without_hidden_code(state.compile_errors, workspace.project.sources)
    change = latest_change(origin, workspace.files) if has_history(origin, settings) else ""
    listings = list(_listings(workspace.project.sources.visible, errors))[:_FILES_SHOWN]
    prompt = session.prompt("mend_build", state, errors=errors, listings=listings, change=change)
    try:
        tools = session.toolbox([])
        conclusion = session.model.decide(prompt, Conclusion, check=to_trial, tools=tools, tool_turns=TOOL_TURNS)
    except UnusableReply as fault:
        verdict = Verdict(outcome="compilation", diagnostics=f"Not applied: {fault}")
        unusable = blank_trial(state).model_copy(update={"explanation": verdict.diagnostics, "verdict": verdict})
        return {"groundwork": [*state.groundwork, unusable.model_copy(update={"round": len(state.groundwork)})]}
    if not (trial := to_trial(conclusion)):
        return {"reason": f"the evidence points at a test or a build file, not the code: {conclusion.root_cause}"}
    log.info("Patch %d for the build: %s", len(state.groundwork) + 1, trial.explanation)
    return {
        "groundwork": [*state.groundwork, trial.model_copy(update={"round": len(state.groundwork)})],
        "base": session.base_with(trial.edits),
        "compile_errors": "",
    }


def _listings(sources: Sources, errors: str) -> Iterator[str]:
    """The files with errors, and then the classes that lack what those ask of them."""
    errors = errors.replace("\\", "/")
    for file in sources:
        if file.path in errors:
            lines = {int(line) for line in re.findall(rf"{re.escape(file.path)}:\[?(\d+)", errors)}
            yield "\n".join([file.path, "```java", *_rows(file, lines), "```"])
    for name in dict.fromkeys(_LACKING.findall(errors)):
        for found in (found for found in sources.types(name)[:1] if found.path not in errors):
            file = sources[found.path]
            whole = "\n".join(["```java", *_rows(file, set()), "```"])
            yield f"{file.path}\n{whole if len(file.lines) <= _SHORT_FILE else listing(file, found, most=_SHORT_FILE)}"


def _rows(file: SourceFile, marked: set[int]) -> Iterator[str]:
    """Yields a short file whole, and of a long one the lines around the errors."""
    previous = 0
    for line in range(1, len(file.lines) + bool(file.lines[-1])):
        if len(file.lines) <= _SHORT_FILE or any(abs(line - error) <= _LINES_AROUND for error in marked):
            if line > previous + 1:
                yield f"[lines {previous + 1}-{line - 1} not shown]"
            yield f"{'>' if line in marked else ''}{line}| {clip(file.quote(line).rstrip())}"
            previous = line
