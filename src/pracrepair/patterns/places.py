"""Where to edit, in what order, and which tests show how those places behave and ought to."""

import math
from collections.abc import Iterable, Sequence

from pracrepair.patterns.costs import COSTS
from pracrepair.source.sources import Sources
from pracrepair.source.test_ids import TestId
from pracrepair.testing.coverage.measuring import Coverage
from pracrepair.values.records import Suspect

Place = tuple[str, int]

_WITNESSES_A_PLACE = 10
_WITNESS_SECONDS = 1.5
_SAMPLED_TARGETS = 8


def places_of(
    sources: Sources, coverage: Coverage, suspects: Sequence[Suspect], targets: Sequence[str]
) -> dict[Place, float]:
    """Returns each suspicious line with its cost, cheapest first."""
    executed = {(path, line) for test in targets for path, lines in coverage.lines_of(test).items() for line in lines}
    costs: dict[Place, float] = {}
    editable = (suspect for suspect in suspects if sources[suspect.path].role == "main")
    for rank, suspect in enumerate(editable, 1):
        scores = {line.line: line.score for line in suspect.lines}
        scores = scores or dict.fromkeys(_whole_method(sources, suspect, executed), 1.0)
        for position, (line, score) in enumerate(scores.items(), 1):
            # Lines with one score share the middle of the positions that they fill.
            tied = [index for index, other in enumerate(scores.values(), 1) if other == score]
            cost = COSTS.rank_of_method * math.log(rank) + COSTS.rank_of_line * math.log(
                (position + tied[0] + tied[-1]) / 3
            )
            costs.setdefault((suspect.path, line), cost)
    return dict(sorted(costs.items(), key=lambda item: item[1]))


def sample_of(targets: Sequence[str]) -> Sequence[str]:
    """Picks a few targets, spread over their classes.

    One fault can fail hundreds of tests, and a few tell nearly as much.
    """
    if len(targets) <= _SAMPLED_TARGETS:
        return targets
    return [sorted(targets)[n * len(targets) // _SAMPLED_TARGETS] for n in range(_SAMPLED_TARGETS)]


def witnesses(coverage: Coverage, places: Iterable[Place], targets: Sequence[str]) -> list[str]:
    """A few quick passing tests for each place, from the targets' own classes where possible."""
    seconds: dict[str, float] = {}
    for result in coverage.report.results:
        seconds[result.id] = seconds.get(result.id, 0) + result.seconds
    classes = {TestId.parse(target).owner for target in targets}
    chosen: set[str] = set()
    left = _WITNESS_SECONDS
    for path, line in places:
        covering = coverage.tests_covering(path, [line]) & coverage.passing
        ordered = sorted(covering, key=lambda test: (TestId.parse(test).owner not in classes, test))
        quick = [test for test in ordered if seconds[test] <= _WITNESS_SECONDS / 5]
        for test in quick[:_WITNESSES_A_PLACE]:
            if test not in chosen and seconds[test] <= left:
                chosen.add(test)
                left -= seconds[test]
    return sorted(chosen)


def _whole_method(sources: Sources, suspect: Suspect, executed: set[Place]) -> list[int]:
    method = sources[suspect.path].outline.method_at(suspect.line)
    lines = range(method.first_line, method.last_line + 1) if method else range(suspect.line, suspect.line + 1)
    return [line for line in lines if (suspect.path, line) in executed] or list(lines)
