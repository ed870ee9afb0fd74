"""How likely a patch that passes is, and what it does in words."""

import re

from pracrepair.patterns.costs import COSTS, SUSPICION
from pracrepair.patterns.patches import PatternPatch

_NARROW = re.compile(r"[=!]= (?!0\b)-?\d|\.equals\(\"|\"\.equals\(")


def suspicion(patch: PatternPatch) -> float:
    """How much a patch looks like a way round the tests, and not a repair."""
    total = 0.0
    for candidate in (part.candidate for part in patch.parts if not part.repeated):
        written = " ".join(text for _, _, text in candidate.spans)
        singles_out_a_value = candidate.family in ("guard", "condition", "rejection") and _NARROW.search(written)
        total += SUSPICION.get(candidate.family, 0) + (COSTS.singles_out_a_value if singles_out_a_value else 0)
    return total


def explain(patch: PatternPatch) -> str:
    if len(patch.parts) > 1:
        reason = "The first edit moved the failure on, and with the rest the failing tests pass"
    elif patch.parts[0].disturbs == 0:
        reason = "That acts in the failing run and in none of the passing runs that were watched"
    else:
        reason = "That makes the failing tests pass and breaks none that runs this code"
    return f"A{str(patch)[1:]}. {reason}."
