"""Have the model write a patch from the bug and the hypothesis."""

import contextlib
import logging
import re

from pracrepair.errors import BadReference, UsageError
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.drafting import blank_trial, draft_trial
from pracrepair.nodes.session import Session
from pracrepair.prompts.briefing import Excerpt
from pracrepair.source.places import find_places
from pracrepair.source.syntax import Declaration
from pracrepair.state import State, Trial, Update
from pracrepair.tools.file_tools import read_file
from pracrepair.values.decisions import Patch, WidePatch
from pracrepair.values.records import Verdict

log = logging.getLogger(__name__)

PLACES_SHOWN = 15
LINES_AROUND = 80
CALLEES = 3
LINES_OF_A_CALLEE = 20


def patch(state: State, session: Session) -> Update:
    def to_trial(written: Patch) -> Trial:
        return draft_trial(state, session, written, of_tests=state.updates_tests)

    try:
        written: Patch | None = state.conclusion if state.conclusion and state.conclusion.has_patch else None
        if not written:
            code, files = _code_to_change(state, session), _resources(state, session)
            prompt = session.prompt("patch", state, code=code, files=files)
            written = session.model.decide(prompt, WidePatch if state.variant.additions else Patch, check=to_trial)
        trial = to_trial(written)
        log.debug("Patch %d of attempt %d: %s", state.round + 1, state.attempt, trial.explanation)
    except UnusableReply as fault:
        verdict = Verdict(outcome="compilation", diagnostics=f"Not applied: {fault}")
        trial = blank_trial(state).model_copy(update={"verdict": verdict})
    return {"waiting": [trial], "conclusion": None}


def _code_to_change(state: State, session: Session) -> list[Excerpt]:
    """The places that the hypothesis names and the methods that it would call, less what the prompt shows anyway."""
    if not state.hypothesis:
        return []
    sources, bug = session.open_workspace().project.sources, session.briefing()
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
                listings.append(read_file(session.open_workspace(), path=name, line=first))
    return listings[:PLACES_SHOWN]
