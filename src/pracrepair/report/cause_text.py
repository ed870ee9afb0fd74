"""What is known of failing tests, as the entries of a closing text."""

import re
import shlex
from collections.abc import Iterator, Sequence

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.report import screen
from pracrepair.report.change_text import changed_steps
from pracrepair.report.screen import Entry, Style
from pracrepair.state import Trial
from pracrepair.system.plain_text import some_of
from pracrepair.values.records import Cause, Suspect

IN_FULL = 3
"""The number of causes that get more than a line."""

_SUSPECTS = 3
_EVIDENCE_ROWS = 4
_CHANGE_ROWS = 8
_PACKAGE = re.compile(r"^(?:[a-z_]\w*\.)+(?=[A-Z])")


def causes_text(causes: Sequence[Cause], *, with_status: bool = True) -> str:
    """Returns all that is known of each cause, for a reader who is not bound to one screen."""
    entries: list[Entry] = []
    for number, cause in enumerate(causes, 1):
        entries.append(screen.heading(f"Cause {number} of {len(causes)}{f', {cause.status}' if with_status else ''}"))
        entries += cause_entries(cause, verbose=True)
    return screen.as_text(entries)


def diagnosis_screen(causes: Sequence[Cause], *, verbose: bool = False) -> list[Entry]:
    """Returns the closing text of `why`."""
    failing = [cause for cause in causes if cause.status != "not reproduced"]
    counted = count(sum(len(cause.tests) for cause in failing), "failing test") if failing else "Nothing fails here"
    entries = [screen.heading(counted + (f", with {len(failing)} causes" if failing[1:] else ""), Style.BAD)]
    in_full = causes if verbose else [cause for cause in causes if cause.status != "not attempted"][:IN_FULL]
    for number, cause in enumerate(in_full, 1):
        entries += [screen.heading(f"Cause {number}")] if causes[1:] else []
        entries += cause_entries(cause, verbose=verbose)
    entries += others_entries([cause for cause in causes if cause not in in_full])
    if first := next((cause for cause in causes if cause.status == "unmended"), None):
        more = "" if verbose else " `pracrepair why --verbose` shows the failing run."
        entries.append(Entry("Next", f"`{_fix_command(first)}` looks for a patch.{more}"))
    return entries


def _fix_command(cause: Cause) -> str:
    if not cause.reproduction:
        return "pracrepair fix"
    flag = " --update-tests" if cause.reproduction.at_fault == "test" else ""
    return f"pracrepair fix --test {shlex.quote(cause.tests[0])}{flag}"


def cause_entries(cause: Cause, patch: Trial | None = None, *, verbose: bool = False) -> Iterator[Entry]:
    """Tells what fails and where, the commit, and the evidence. With a `patch`, the place and evidence are its own."""
    yield Entry("Test" if cause.status == "not reproduced" else "Fails", _failure(cause, verbose=verbose), Style.BAD)
    if patch:
        yield from (Entry("Where", place) for place in _places(patch))
    if verbose or not (patch or cause.reproduction):
        suspects = cause.suspects if verbose else cause.suspects[:_SUSPECTS]
        yield from (Entry("Suspect", _suspect(suspect, verbose=verbose)) for suspect in suspects)
    hypothesis = patch.hypothesis if patch else None
    yield from _reproduction(cause)
    if hypothesis:
        yield Entry("Why", hypothesis.root_cause)
    yield from _commit(cause, has_patch=bool(patch), verbose=verbose)
    yield from _evidence(cause, patch, verbose=verbose)
    if verbose or not hypothesis:
        yield Entry("Patch" if cause.status in ("mended", "lead") else "Result", cause.explanation)


def _commit(cause: Cause, *, has_patch: bool, verbose: bool) -> Iterator[Entry]:
    if not cause.change:
        if verbose and cause.broken_by_reason:
            yield Entry("Commit", f"No breaking change is known. {cause.broken_by_reason}")
        return
    yield Entry("Commit", f"Broken by {cause.change.title}, in {some_of(cause.change.paths, 3)}.")
    if verbose:
        yield screen.code("Commit", cause.change.diff)
    elif not has_patch:
        edited = [row for row in cause.change.diff.splitlines() if re.match(r"[-+](?!-- |\+\+ )", row)]
        yield screen.code("Commit", screen.first_rows(edited, _CHANGE_ROWS))


def _evidence(cause: Cause, patch: Trial | None, *, verbose: bool) -> Iterator[Entry]:
    """Gives the model's evidence, or else rows of a trace without their headings."""
    yield from (Entry("Library", str(call)) for call in cause.library_calls)
    if patch and patch.hypothesis:
        yield Entry("Evidence", patch.hypothesis.evidence)
    elif patch:
        yield screen.code("Evidence", changed_steps(patch.trace_diff))
    elif not (verbose or cause.reproduction):
        yield screen.code("Evidence", screen.first_rows(cause.origin.splitlines()[1:], _EVIDENCE_ROWS))
    if verbose:
        for title, rows in (("The failing path", cause.path), ("Where the values came from", cause.origin)):
            yield screen.code("Evidence", rows and f"{title}:\n{rows}")


def others_entries(causes: Sequence[Cause]) -> list[Entry]:
    """Gives a line to each of the first few causes, and counts the rest."""
    entries = []
    for cause in causes:
        text = _failure(cause, verbose=False).partition("\n")[0]
        status = "in the environment" if cause.status == "environment" else cause.status
        entries.append(Entry("Also", f"{text} ({status})", Style.CAUTION))
    return screen.first_few(entries, IN_FULL)


def _failure(cause: Cause, *, verbose: bool) -> str:
    if not cause.tests:
        return "The code does not compile\n" + screen.first_rows(cause.failure.splitlines(), _EVIDENCE_ROWS)
    if verbose:
        return f"{some_of(cause.tests)}\n{cause.failure}"
    tests = some_of([_PACKAGE.sub("", test) for test in cause.tests], 1)
    return ": ".join(filter(None, (tests, _PACKAGE.sub("", " ".join(cause.failure.split())))))


def _reproduction(cause: Cause) -> Iterator[Entry]:
    found = cause.reproduction
    if not found:
        yield from (Entry("Tried", sentence) for sentence in cause.tried)
        return
    at_fault = f" The {found.at_fault} is at fault." if found.at_fault else ""
    yield Entry("Cause", f"{found.kind.capitalize()}: {found.culprit.rstrip('.')}.{at_fault}")
    yield Entry("Cause", found.explanation)
    under = ["--under", found.under] if found.under else []
    yield Entry("Repeat", f"This failed {found.failed} of {found.runs} times:")
    yield screen.code("Repeat", shlex.join(["pracrepair", "test", "--test", cause.tests[0], *under]))


def _places(patch: Trial) -> Iterator[str]:
    """Names each file that the patch changes, with the first line of each change."""
    for file in re.split(r"^diff --git .*\n", patch.diff, flags=re.MULTILINE):
        named = re.search(r'^(?:---|\+\+\+) "?[ab]/(.*?)"?\t?$', file, re.MULTILINE)
        if not (named and (lines := list(_first_lines(file)))):
            continue
        others = f" (also {some_of([str(line) for line in lines[1:]], 3)})" if lines[1:] else ""
        yield f"{named[1]}:{lines[0]}{others}"


def _first_lines(diff: str) -> Iterator[int]:
    line, is_in_change = None, False
    for row in diff.split("\n"):
        if hunk := re.match(r"@@ -(\d+)", row):
            line, is_in_change = max(int(hunk[1]), 1), False
        elif line and not row.startswith("\\"):
            if row.startswith(("+", "-")) and not is_in_change:
                yield line
            is_in_change = row.startswith(("+", "-"))
            line += not row.startswith("+")


def _suspect(suspect: Suspect, *, verbose: bool) -> str:
    name = f"{suspect.owner.rpartition('.')[2]}#{suspect.name}"
    line = suspect.lines[0].line if suspect.lines else suspect.line
    return "; ".join([f"{name} at {suspect.path}:{line}", *(suspect.reasons if verbose else ())])
