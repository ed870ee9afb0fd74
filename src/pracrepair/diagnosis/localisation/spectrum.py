"""What coverage alone says: code that the failing tests run and few passing ones do."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from pracrepair.diagnosis.localisation.evidence import Evidence
from pracrepair.diagnosis.localisation.failure import Failure
from pracrepair.diagnosis.localisation.units import Unit
from pracrepair.testing.coverage.agent import Place
from pracrepair.testing.coverage.measuring import Coverage

_MOST_LOGIC = 15
"""Accessors and delegates are seldom at fault, but past this size a longer method is no likelier."""


def spectrum(failures: Sequence[Failure], coverage: Coverage) -> dict[Unit, Evidence]:
    """Returns the first evidence for everything that a failing test ran."""
    units = failures[0].units
    failing = Counter(place for failure in failures for place in failure.places)
    passing = {path: coverage.passing_counts(path) for path in {place.path for place in failing}}
    places: dict[Unit, list[Place]] = defaultdict(list)
    for place in sorted(failing):
        if unit := units.unit_at(place):
            places[unit].append(place)

    def ochiai(failed: int, passed: int) -> float:
        return math.log(failed / math.sqrt(len(failures) * (failed + passed)))

    found = {}
    for unit, own in places.items():
        found[unit] = evidence = Evidence()
        passed = passing[unit.path]
        by_line = {place: ochiai(failing[place], passed[place.line]) for place in own}
        rarest = sorted(own, key=lambda place: -by_line[place])
        for place in rarest:
            if (statement := units.statement_at(place)) and statement not in evidence.statements:
                logic = math.log(1 + min(statement.logic(), 3))
                evidence.statements[statement] = defaultdict(float, line_ochiai=by_line[place], line_logic=logic)
        tests = [failure.result.id for failure in failures if unit in failure.ran]
        alike = [coverage.passing_alike(test, unit.path, units.lines_of(unit)) for test in tests]
        evidence.strengths.update(
            ochiai=ochiai(len(tests), max(passed[place.line] for place in own)),
            line_ochiai=by_line[rarest[0]],
            routine=unit.is_routine,
            same_path=-math.log(1 + min(alike)),
            logic=math.log(1 + min(sum(statement.logic() for statement in evidence.statements), _MOST_LOGIC)),
        )
        if coverage.passing:
            counts = f"{failing[rarest[0]]} failing and {passed[rarest[0].line]} passing tests"
            evidence.reasons["ochiai"] = f"line {rarest[0].line} is run by {counts}"
    return found
