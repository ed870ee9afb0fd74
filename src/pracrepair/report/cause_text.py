"""Causes as plain text, for a terminal or a coding agent."""

import textwrap
from collections.abc import Iterator, Sequence

from pracrepair.values.records import Cause


def causes_text(causes: Sequence[Cause], *, with_status: bool = True) -> str:
    blocks = []
    for number, cause in enumerate(causes, 1):
        status = f", {cause.status}" if with_status else ""
        heading = f"Cause {number} of {len(causes)}{status}: {some_tests(cause.tests) or 'it does not compile'}"
        blocks.append("\n".join([heading, *(textwrap.indent(row, "  ") for row in _rows(cause) if row)]))
    return "\n".join(blocks)


def some_tests(tests: Sequence[str], most: int = 5) -> str:
    return ", ".join(tests[:most]) + (f" and {len(tests) - most} more" if tests[most:] else "")


def _rows(cause: Cause) -> Iterator[str]:
    is_mended = cause.status == "mended" and not cause.suspects  # A guess comes with its suspects.
    yield "" if is_mended else cause.failure
    yield cause.explanation
    if cause.change:
        yield f"Broken by {cause.change.title}, in {', '.join(cause.change.paths)}."
        yield "" if is_mended else textwrap.indent(cause.change.diff.rstrip(), "  ")
    elif cause.broken_by_reason:
        yield f"No breaking change is known. {cause.broken_by_reason}"
    for suspect in cause.suspects:
        name = f"{suspect.owner.rpartition('.')[2]}#{suspect.name}"
        line = suspect.lines[0].line if suspect.lines else suspect.line
        yield f"Suspect: {name} at {suspect.path}:{line}; {'; '.join(suspect.reasons)}".rstrip("; ")
    for heading, text in (("The failing path", cause.path), ("Where the values came from", cause.origin)):
        yield f"{heading}:\n{textwrap.indent(text, '  ')}" if text else ""
