"""Finding which of many changes compile on the older release."""

from collections.abc import Collection, Mapping

from pracrepair.eval.recent.bench import Bench, CompileError
from pracrepair.eval.recent.difference import Difference
from pracrepair.eval.recent.revision import Revised


def compilable(bench: Bench, difference: Difference, references: Collection[str]) -> list[str]:
    """Returns the changes that compile together, each with the added members that it needs."""
    kept = {reference: difference.with_needs([reference]) for reference in references}
    while kept:
        taken = set().union(*kept.values())
        errors = bench.compile(difference.files(taken)).errors
        if not errors:
            break
        revised = difference.revised(taken)
        blamed = {reference for error in errors for reference in _direct_causes(error, revised)}
        if not blamed:
            blamed = {reference for error in errors for reference in _likely_causes(error, difference, taken)}
        kept = {reference: needs for reference, needs in kept.items() if blamed and needs.isdisjoint(blamed)}
    return list(kept)


def _direct_causes(error: CompileError, revised: Mapping[str, Revised]) -> set[str]:
    return revised[error.path].origins.get(error.line, set()) if error.path in revised else set()


def _likely_causes(error: CompileError, difference: Difference, taken: Collection[str]) -> set[str]:
    """Returns the changes that an error in unchanged code names, or else those of its file."""
    words = set(error.message.replace("(", " ").split())
    named = {name for name in taken if (change := difference.change(name)) and change.member.name in words}
    return named or {name for name in taken if difference.path_of(name) == error.path}
