"""Ranking methods and their statements by how likely they are to hold the fault."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pracrepair.instrumentation.coverage import Coverage
from pracrepair.instrumentation.coverage_agent import Place
from pracrepair.localisation import signals
from pracrepair.localisation.failure import Failure, failures_of
from pracrepair.localisation.recent_changes import recent_changes
from pracrepair.localisation.signals import Sign
from pracrepair.localisation.units import Statement, Unit
from pracrepair.project.project import Project
from pracrepair.records import Suspect, SuspectLine

SIGNALS: tuple[Callable[[Failure], Iterable[Sign]], ...] = (
    signals.on_stack,
    signals.near_failure,
    signals.in_failing_stretch,
    signals.new_in_failure,
    signals.wrote_state,
    signals.named_by_test,
    signals.class_under_test,
    signals.did_not_throw,
)
WEIGHTS = {
    "ochiai": 2.0,
    "logic": 1.0,
    "recent": 3.0,
    "on_stack": 2.0,
    "near_failure": 1.0,
    "in_failing_stretch": 1.0,
    "new_in_failure": 1.0,
    "wrote_state": 1.0,
    "named_by_test": 2.0,
    "class_under_test": 1.0,
    "did_not_throw": 1.0,
}
"""A score is the exponential of the weighted sum, so each unit of weight multiplies the odds by e."""
_MOST_REASONS = 4


@dataclass
class Evidence:
    """What speaks against one method."""

    strengths: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    reasons: dict[str, str] = field(default_factory=dict)
    statements: dict[Statement, dict[str, float]] = field(default_factory=dict)


def rank(project: Project, targets: Sequence[str], coverage: Coverage, *, history: bool = True) -> list[Suspect]:
    """The handwritten production code that the targets ran, best first. The scores add up to 1.

    Turn `history` off where git would give the answer away, as in a benchmark whose last commit plants the bug.
    """
    recent = recent_changes(project.origin, project.sources) if history else {}
    found = gather(failures_of(project, targets, coverage), coverage, recent)
    total = sum(_odds(evidence.strengths) for evidence in found.values())
    return [_suspect(unit, found[unit], _odds(found[unit].strengths) / total) for unit in best_first(found)]


def gather(failures: Sequence[Failure], coverage: Coverage, recent: Mapping[Place, float]) -> dict[Unit, Evidence]:
    if not failures:
        return {}
    found = _spectrum(failures, coverage)
    for signal in SIGNALS:
        for failure in failures:
            _note(found, signal.__name__, signal(failure), share=1 / len(failures))
    units = failures[0].units
    changed = (
        Sign(unit, recency, f"line {place.line} changed recently", units.statement_at(place))
        for place, recency in recent.items()
        if (unit := units.unit_at(place))
    )
    _note(found, "recent", changed, share=1)
    return found


def best_first(found: Mapping[Unit, Evidence]) -> list[Unit]:
    return sorted(found, key=lambda unit: (-_odds(found[unit].strengths), unit))


def _spectrum(failures: Sequence[Failure], coverage: Coverage) -> dict[Unit, Evidence]:
    """Ochiai for each statement. A method has that of its best one."""
    units = failures[0].units
    failing = Counter(place for failure in failures for place in failure.places)
    passing = {path: coverage.passing_counts(path) for path in {place.path for place in failing}}
    ochiai = {p: count / math.sqrt(len(failures) * (count + passing[p.path][p.line])) for p, count in failing.items()}
    found: dict[Unit, Evidence] = {}
    for place in sorted(ochiai, key=lambda place: (-ochiai[place], place)):
        if not (unit := units.unit_at(place)):
            continue
        if unit not in found:
            found[unit] = Evidence()
            found[unit].strengths["ochiai"] = math.log(ochiai[place])
            if coverage.passing:
                counts = f"{failing[place]} failing and {passing[place.path][place.line]} passing tests"
                found[unit].reasons["ochiai"] = f"line {place.line} is run by {counts}"
        if (statement := units.statement_at(place)) and statement not in found[unit].statements:
            logic = math.log(1 + signals.logic_in(statement))
            found[unit].statements[statement] = defaultdict(float, ochiai=math.log(ochiai[place]), logic=logic)
    for evidence in found.values():
        evidence.strengths["logic"] = math.log(1 + sum(map(signals.logic_in, evidence.statements)))
    return found


def _note(found: Mapping[Unit, Evidence], name: str, signs: Iterable[Sign], share: float) -> None:
    """Add the strongest sign for each method, and for each statement."""
    seen: set[Unit | Statement] = set()
    for unit, strength, reason, statement in sorted(signs, key=lambda sign: (-sign.strength, sign.reason)):
        if unit not in found:
            continue
        evidence = found[unit]
        if unit not in seen:
            seen.add(unit)
            evidence.strengths[name] += share * strength
            if reason:
                evidence.reasons.setdefault(name, reason)
        if statement in evidence.statements and statement not in seen:
            seen.add(statement)
            evidence.statements[statement][name] += share * strength


def _odds(strengths: Mapping[str, float]) -> float:
    return math.exp(sum(WEIGHTS[name] * strength for name, strength in strengths.items()))


def _suspect(unit: Unit, evidence: Evidence, score: float) -> Suspect:
    odds = {statement.line: _odds(strengths) for statement, strengths in evidence.statements.items()}
    best = max(odds.values(), default=1)
    lines = (SuspectLine(line=n, score=score * odds[n] / best) for n in sorted(odds, key=lambda n: (-odds[n], n)))
    telling = sorted(evidence.reasons, key=lambda name: (name != "ochiai", -WEIGHTS[name] * evidence.strengths[name]))
    return Suspect(
        owner=unit.owner,
        name=unit.name,
        path=unit.path,
        line=unit.line,
        score=score,
        lines=tuple(lines),
        reasons=tuple(evidence.reasons[name] for name in telling[:_MOST_REASONS]),
    )
