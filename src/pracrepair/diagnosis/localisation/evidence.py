"""What speaks against a method, and how much each kind of evidence weighs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pracrepair.diagnosis.localisation.signals import Sign
from pracrepair.diagnosis.localisation.units import Statement, Unit

WEIGHTS = {
    "ochiai": 0.3,
    "line_ochiai": 1.3,
    "same_path": 0.3,
    "logic": 1.0,
    "line_logic": 0.6,
    "routine": -1.0,
    "on_slice": 2.5,
    "on_stack": 1.6,
    "just_before_throw": 1.2,
    "in_failing_stretch": 1.0,
    "new_in_failure": 1.8,
    "named_by_test": 2.2,
    "called_by_test": 0.7,
    "worded_like_test": 2.3,
    "named_by_message": 1.5,
    "class_under_test": 2.9,
    "forced": 1.5,
    "recent": 4.0,
    "constant": -2.0,
}
"""The odds are the exponential of the weighted sum. The first five strengths are logarithms, so they multiply.

benchmarks/localisation.md says where the weights come from.
"""

Strengths = defaultdict[str, float]


@dataclass
class Evidence:
    strengths: Strengths = field(default_factory=lambda: defaultdict(float))
    reasons: dict[str, str] = field(default_factory=dict)
    statements: dict[Statement, Strengths] = field(default_factory=dict)


def odds(strengths: Strengths) -> float:
    return math.exp(sum(WEIGHTS[name] * strength for name, strength in strengths.items()))


def best_first(found: Mapping[Unit, Evidence]) -> list[Unit]:
    return sorted(found, key=lambda unit: (-odds(found[unit].strengths), unit))


def note(found: Mapping[Unit, Evidence], name: str, signs: Iterable[Sign], share: float = 1) -> None:
    """Add the strongest sign for each method, and for each statement. Code that did not run is passed over."""
    seen: set[Unit | Statement] = set()
    for unit, strength, reason, statement in sorted(signs, key=lambda sign: (-sign.strength, sign.reason)):
        if not (evidence := found.get(unit)):
            continue
        if unit not in seen:
            seen.add(unit)
            evidence.strengths[name] += share * strength
            if reason:
                evidence.reasons.setdefault(name, reason)
        if statement in evidence.statements and statement not in seen:
            seen.add(statement)
            evidence.statements[statement][name] += share * strength
