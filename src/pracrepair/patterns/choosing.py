"""Letting behaviour choose among the patches that pass."""

import time
from collections.abc import Mapping

from pracrepair.patterns.costs import COSTS
from pracrepair.patterns.patches import Patch
from pracrepair.records import Changes
from pracrepair.source.patching import changes_of
from pracrepair.witnesses import concerns
from pracrepair.witnesses.probing import Prober


class Chooser:
    def __init__(self, prober: Prober, seconds: float) -> None:
        """`seconds` are for all patches together."""
        self._prober = prober
        self.seconds_left = seconds
        self._measured: set[Patch] = set()

    def cost_of(self, patch: Patch) -> float:
        began = time.monotonic()
        deadline = began + self.seconds_left
        behaviour = self._prober.behaviour(self._changes(patch), deadline) if deadline > began else None
        self.seconds_left -= time.monotonic() - began
        if not behaviour or not behaviour.tried:
            return COSTS.unmeasured_behaviour if self._measured else 0
        self._measured.add(patch)
        return concerns.cost_of(behaviour)

    def best_first(self, costs: Mapping[Patch, float]) -> list[Patch]:
        """After the best comes its likeliest rival, which behaves otherwise. Empty if none could be measured."""
        if not self._measured:
            return []
        best, *others = sorted(costs, key=costs.__getitem__)
        deadline = time.monotonic() + max(self.seconds_left, 1)
        measured = (other for other in others if other in self._measured)
        rivals = (o for o in measured if self._prober.disagreements(self._changes(o), self._changes(best), deadline))
        rival = next(rivals, None)
        return [best, *sorted(others, key=lambda other: other is not rival)]

    def _changes(self, patch: Patch) -> Changes:
        return changes_of(self._prober.project.sources, patch.edits)
