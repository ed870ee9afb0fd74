"""How likely a patch that passes is, and what it does in words."""

import re
from collections.abc import Sequence

from pracrepair.patterns.costs import COSTS, SUSPICION
from pracrepair.patterns.patches import PatternPatch
from pracrepair.patterns.places import witnesses
from pracrepair.source.patching import changed_methods, changes_of
from pracrepair.source.sources import Sources
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.trace_diff import distance
from pracrepair.testing.tracer import Tracer

_FINALISTS = 3
_MARGIN = 1.0
"""How much dearer than the best a patch may be and still win by changing passing runs less."""
_TRACED_TESTS = 12
_EVENTS = 1000

_NARROW = re.compile(r"[=!]= (?!0\b)-?\d|\.equals\(\"|\"\.equals\(")


def suspicion(patch: PatternPatch) -> float:
    """How much a patch looks like a way round the tests, and not a repair."""
    total = 0.0
    for candidate in (part.candidate for part in patch.parts if not part.repeated):
        written = " ".join(text for _, _, text in candidate.spans)
        singles_out_a_value = candidate.family in ("guard", "condition", "rejection") and _NARROW.search(written)
        total += SUSPICION.get(candidate.family, 0) + (COSTS.singles_out_a_value if singles_out_a_value else 0)
    return total


def best_first(
    costs: dict[PatternPatch, float], sources: Sources, tracer: Tracer, coverage: Coverage, targets: Sequence[str]
) -> list[PatternPatch]:
    """Orders patches by cost. Among those close to the best, one that disturbs the passing runs less comes first."""
    ordered = sorted(costs, key=costs.__getitem__)
    finalists = [patch for patch in ordered[:_FINALISTS] if costs[patch] <= costs[ordered[0]] + _MARGIN]
    if len(finalists) < 2:
        return ordered
    changes = {patch: changes_of(sources, patch.edits) for patch in finalists}
    methods = list(dict.fromkeys(method for each in changes.values() for method in changed_methods(sources, each)))
    places = [(part.candidate.statement.path, part.candidate.line) for patch in finalists for part in patch.parts]
    tests = witnesses(coverage, places, targets)[:_TRACED_TESTS]
    if not tests or not methods:
        return ordered
    before = tracer.trace(tests, methods, events=_EVENTS)

    def disturbance(patch: PatternPatch) -> float:
        after = tracer.trace(tests, methods, changes[patch], events=_EVENTS)
        shares = (distance(run, after[test]) / (1 + len(run.steps)) for test, run in before.items() if test in after)
        return sum(min(1, share) for share in shares) / len(tests)

    finalists.sort(key=lambda patch: costs[patch] + 2 * _MARGIN * disturbance(patch))
    return finalists + ordered[len(finalists) :]


def explain(patch: PatternPatch) -> str:
    if len(patch.parts) > 1:
        reason = "The first edit moved the failure on, and with the rest the failing tests pass"
    elif patch.parts[0].disturbs == 0:
        reason = "That acts in the failing run and in none of the passing runs that were watched"
    else:
        reason = "That makes the failing tests pass and breaks none that runs this code"
    return f"A{str(patch)[1:]}. {reason}."
