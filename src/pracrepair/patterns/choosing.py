"""Letting behaviour choose among the patches that pass."""

import time
from collections.abc import Callable, Mapping

from pracrepair.patterns.costs import COSTS
from pracrepair.patterns.patches import Patch
from pracrepair.records import Changes
from pracrepair.source.patching import changes_of
from pracrepair.witnesses import concerns
from pracrepair.witnesses.probing import Prober


class Chooser:
    def __init__(self, prober: Prober, seconds: float, draws_a_doubt: Callable[[Changes], bool]) -> None:
        """`seconds` are for all patches together."""
        self._prober = prober
        self._draws_a_doubt = draws_a_doubt
        self.seconds_left = seconds
        self._measured: set[Patch] = set()
        self._doubted: set[Patch] = set()

    def cost_of(self, patch: Patch) -> float:
        if self.seconds_left <= 0:
            return COSTS.unmeasured_behaviour
        began, changes = time.monotonic(), self._changes(patch)
        behaviour = self._prober.behaviour(changes, began + self.seconds_left)
        if behaviour.tried:
            self._measured.add(patch)
        cost = concerns.cost_of(behaviour) if behaviour.tried or not self._measured else COSTS.unmeasured_behaviour
        if any(concerns.concerns(behaviour)):
            self._doubted.add(patch)
        elif self._draws_a_doubt(changes):
            self._doubted.add(patch)
            cost += COSTS.doubt_from_text_or_traces
        self.seconds_left -= time.monotonic() - began
        return cost

    def best_first(self, costs: Mapping[Patch, float]) -> list[Patch]:
        """After the best comes its likeliest rival, which behaves otherwise. Empty if none could be measured."""
        if not self._measured:
            return []
        best, *others = sorted(costs, key=costs.__getitem__)
        deadline = time.monotonic() + max(self.seconds_left, 1)
        sound = (other for other in others if other in self._measured - self._doubted)
        rivals = (o for o in sound if self._prober.disagreements(self._changes(o), self._changes(best), deadline))
        rival = next(rivals, None)
        return [best, *sorted(others, key=lambda other: other is not rival)]

    def _changes(self, patch: Patch) -> Changes:
        return changes_of(self._prober.project.sources, patch.edits)
