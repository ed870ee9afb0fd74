"""Have the model write a patch from the bug and the hypothesis."""

import contextlib
import logging
import re

from pracrepair.decisions import Patch
from pracrepair.errors import BadReference, EditRejected, UsageError
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.prompts.briefing import Excerpt
from pracrepair.records import Edit, Verdict
from pracrepair.source.diffs import readable_diff, shown_diff
from pracrepair.source.patching import ONLY_PRODUCTION_CODE, changes_of, require_editable
from pracrepair.source.places import find_places
from pracrepair.source.replacements import add_imports, replace
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Declaration
from pracrepair.state import State, Trial, Update
from pracrepair.tools.file_tools import read_file

log = logging.getLogger(__name__)

PLACES_SHOWN = 15
LINES_AROUND = 80
CALLEES = 3
LINES_OF_A_CALLEE = 20


def patch(state: State, session: Session) -> Update:
    trial = Trial(attempt=state.attempt, round=state.round, origin="model", hypothesis=state.hypothesis)

    def to_trial(written: Patch) -> Trial:
        sources = session.workspace.project.sources
        if state.variant.additions:
            sources = session.workspace.files.sources_named(edit.path for edit in written.edits)
        try:
            edits = _edits(written, sources, state)
            changes = changes_of(sources, edits)
            diff, shown = readable_diff(sources, changes), shown_diff(sources, changes)
        except EditRejected as error:
            raise UnusableReply(str(error)) from None
        if not diff:
            raise UnusableReply("the patch changes nothing")
        for earlier in state.trials if state.variant.additions and state.settings.skip_tried else ():
            if earlier.diff == diff and earlier.attempt == state.attempt:
                raise UnusableReply(f"it is the same as patch {earlier.round + 1}")
        made = {"edits": tuple(edits), "diff": diff, "shown_diff": "" if shown == diff else shown}
        return trial.model_copy(update={"explanation": written.explanation, **made})

    prompt = session.prompt("patch", state, code=_code_to_change(state, session), files=_resources(state, session))
    try:
        trial = to_trial(session.model.decide(prompt, Patch, check=to_trial))
        log.info("Patch %d of attempt %d: %s", state.round + 1, state.attempt, trial.explanation)
    except UnusableReply as fault:
        trial = trial.model_copy(
            update={"verdict": Verdict(outcome="compilation", diagnostics=f"Not applied: {fault}")}
        )
    return {"waiting": [trial]}


def _edits(written: Patch, sources: Sources, state: State) -> list[Edit]:
    edits: list[Edit] = []
    imports: dict[SourceFile, list[str]] = {}
    for one in written.edits:
        try:
            file = require_editable(sources.file(one.path))
        except BadReference as error:
            raise EditRejected(f"{error} {ONLY_PRODUCTION_CODE}.") from None
        if file.hidden:
            raise EditRejected(f"The developer has excluded {file.path}. Make the change elsewhere.")
        if one.old.strip() or one.new.strip():
            edits += replace(file, one.old, one.new, one.line)
        if file.role == "main":
            imports.setdefault(file, []).extend(one.imports)
    return [*edits, *(edit for file, names in imports.items() for edit in add_imports(file, names))]


def _code_to_change(state: State, session: Session) -> list[Excerpt]:
    """The places that the hypothesis names and the methods that it would call, less what the prompt shows anyway."""
    if not state.hypothesis:
        return []
    sources, bug = session.workspace.project.sources, session.briefing
    wanted: dict[Declaration, tuple[int, ...]] = {}
    for place in state.hypothesis.places:
        for name in (place, place.partition("(")[0], place.partition("#")[0]):  # A method to add has only a class.
            with contextlib.suppress(UsageError):
                for suspect in find_places(sources, [name]):
                    found = sources[suspect.path].outline.declaration_at(suspect.line)
                    if found and not sources[found.path].hidden:
                        wanted[found] = (*wanted.get(found, ()), *(line.line for line in suspect.lines))
                break
    code = [bug.excerpt(found, lines, LINES_AROUND * len(lines) or 400) for found, lines in wanted.items()]
    called = set(re.findall(r"(?<![\w.])(\w+)\(", state.hypothesis.suggestion))
    neighbours = (m for path in dict.fromkeys(found.path for found in wanted) for m in sources[path].outline.methods)
    callees = [method for method in neighbours if method.name in called and method not in wanted]
    code = code[:PLACES_SHOWN] + [bug.excerpt(method, most=LINES_OF_A_CALLEE) for method in callees[:CALLEES]]
    return [one for one in code if one.declaration not in bug.shown_whole]


def _resources(state: State, session: Session) -> list[str]:
    """The listings of the other files that the hypothesis names, as `rates.properties` or `app.yml:12`."""
    listings = []
    for place in state.hypothesis.places if state.hypothesis and state.variant.additions else ():
        name, _, line = place.partition(":")
        first = max(int(line) - LINES_AROUND // 2, 1) if line.isdecimal() else 1
        if "#" not in name and not name.endswith(".java") and "." in name:
            with contextlib.suppress(BadReference):
                listings.append(read_file(session.workspace, path=name, line=first))
    return listings[:PLACES_SHOWN]
