"""Ranking methods and their statements by how likely they are to hold the fault."""

from collections.abc import Mapping, Sequence

from pracrepair.diagnosis.localisation import signals, wording
from pracrepair.diagnosis.localisation.constants import add_constants
from pracrepair.diagnosis.localisation.evidence import WEIGHTS, Evidence, best_first, note, odds
from pracrepair.diagnosis.localisation.failure import Failure, failures_of
from pracrepair.diagnosis.localisation.forcing import mends_when_forced
from pracrepair.diagnosis.localisation.queries import with_queries
from pracrepair.diagnosis.localisation.recent_changes import recent_changes
from pracrepair.diagnosis.localisation.spectrum import spectrum
from pracrepair.diagnosis.localisation.units import Unit
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.testing.service import TestService
from pracrepair.values.records import Suspect, SuspectLine
from pracrepair.verdict.validation.validator import Validator

_SIGNALS = (
    signals.on_stack,
    signals.just_before_throw,
    signals.on_slice,
    signals.in_failing_stretch,
    signals.new_in_failure,
    wording.named_by_test,
    wording.called_by_test,
    wording.worded_like_test,
    wording.named_by_message,
    wording.class_under_test,
)
_MOST_REASONS = 4
_CLEAR_SHARE = 0.8


def rank(
    service: TestService,
    targets: Sequence[str],
    coverage: Coverage,
    *,
    history: bool = True,
    validator: Validator | None = None,
) -> list[Suspect]:
    """Ranks the handwritten production code that the targets ran, best first. The scores add up to 1.

    Turn `history` off where git would give the answer away, as in a benchmark whose last commit plants the bug.
    With a `validator`, branches are forced where the first place is in doubt.
    """
    project, failures = service.project, failures_of(service, targets, coverage)
    if not failures:
        return with_queries(service, targets, [])
    units = failures[0].units
    found = gather(failures, coverage)
    add_constants(found, units)
    paths = {unit.path for unit in found}
    changed = (
        signals.Sign(unit, recency, f"line {place.line} changed recently", units.statement_at(place))
        for place, recency in (recent_changes(project.origin, project.sources) if history else {}).items()
        if place.path in paths and (unit := units.unit_at(place))
    )
    note(found, "recent", changed)
    if validator and _is_in_doubt(found):
        note(found, "forced", mends_when_forced(found, project.sources, validator))
    total = sum(odds(evidence.strengths) for evidence in found.values())
    suspects = [_suspect(unit, found[unit], odds(found[unit].strengths) / total) for unit in best_first(found)]
    return with_queries(service, targets, suspects)


def gather(failures: Sequence[Failure], coverage: Coverage) -> dict[Unit, Evidence]:
    """Gathers the evidence from the runs of failing tests. Each test has an equal share."""
    found = spectrum(failures, coverage)
    for signal in _SIGNALS:
        for failure in failures:
            note(found, signal.__name__, signal(failure), share=1 / len(failures))
    return found


def _is_in_doubt(found: Mapping[Unit, Evidence]) -> bool:
    all_odds = [odds(evidence.strengths) for evidence in found.values()]
    return max(all_odds, default=0) < _CLEAR_SHARE * sum(all_odds)


def _suspect(unit: Unit, evidence: Evidence, score: float) -> Suspect:
    by_line = {statement.line: odds(strengths) for statement, strengths in evidence.statements.items()}
    best = max(by_line.values(), default=1)
    lines = sorted(by_line, key=lambda line: (-by_line[line], line))
    telling = sorted(evidence.reasons, key=lambda name: (name != "ochiai", -WEIGHTS[name] * evidence.strengths[name]))
    return Suspect(
        owner=unit.owner,
        name=unit.name,
        path=unit.path,
        line=unit.line,
        score=score,
        lines=tuple(SuspectLine(line=line, score=score * by_line[line] / best) for line in lines),
        reasons=tuple(evidence.reasons[name] for name in telling[:_MOST_REASONS]),
        changed_recently="recent" in evidence.reasons,
        ran=tuple(sorted(by_line)),
    )
