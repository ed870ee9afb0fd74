"""A run in a few lines of Markdown, for a CI job's summary."""

import re
from collections.abc import Iterator

from pracrepair.report import screen
from pracrepair.report.closing import UNJUDGED_LEAD, causes_entries, heading
from pracrepair.state import State
from pracrepair.system.plain_text import some_of, visible


def render_summary(state: State) -> str:
    return visible("\n".join(_lines(state))) + "\n"


def _lines(state: State) -> Iterator[str]:
    has_patch = state.status == "plausible"
    yield f"## PracRepair: {heading(state).lower()}\n"
    yield f"For {_text(', '.join(state.targets) or 'the build')}\n"
    yield _text(state.explanation or state.reason) + "\n"
    if state.hypothesis:
        yield f"**Root cause:** {_text(state.hypothesis.root_cause)}\n"
    if state.diff:
        yield _fenced(state.diff, "diff")
    if state.lead:
        yield UNJUDGED_LEAD + "\n"
        yield _fenced(state.lead, "diff")
    if state.has_updated_tests:
        yield _fenced(state.tests_diff, "diff")
    if state.witnesses:
        yield "**What it changes:**\n"
        yield _fenced("".join(f"{witness}\n" for witness in state.witnesses), "text")
    if has_patch and state.still_failing:
        yield f"**Still failing:** {_text(some_of(state.still_failing))}\n"
    if state.tells_of_causes or state.broken_by:
        yield _fenced(screen.as_text(causes_entries(state)) + "\n", "text")
    yield from (f"- Checked: {_text(line)}" for line in state.checked)
    yield from (f"- **Doubt:** {_text(line)}" for line in state.doubts)
    yield f"- {state.seconds:.0f} s, {_text(str(state.usage)) if state.settings.uses_model else 'no model'}"


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}{language}\n{text}{fence}\n"


def _text(words: str) -> str:
    """Escapes text, so that what a model or a test wrote cannot become a link, an image or HTML."""
    return re.sub(
        r"[!-/:-@\[-`{-~]", lambda mark: mark[0] if mark[0] in ",'\"" else f"\\{mark[0]}", " ".join(words.split())
    )
