"""The configurations that a benchmark is run in."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from pracrepair.records import Record
from pracrepair.settings import NO_MODEL
from pracrepair.variants import VARIANTS

Location = Literal["statements", "method", "none"]


class Plan(Record):
    """All that decides a result. One folder holds the results of one plan."""

    model: str = NO_MODEL
    variant: str = "default"
    location: Location = "none"
    refinements: int = 3
    max_time: float | None = None
    max_cost: float | None = None

    @property
    def label(self) -> str:
        method = "patterns" if self.model == NO_MODEL else f"{self.model} {self.variant}"
        rounds = f", refinements {self.refinements}" if self.refinements != Plan().refinements else ""
        return f"{method}, location {self.location}{rounds}"

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w.]+", "-", self.label)


def paper_plans(base: Plan, models: Sequence[str]) -> list[Plan]:
    """What the paper's tables need: its method with each model, and every ablation with the first."""
    paper = base.model_copy(update={"model": models[0], "variant": "paper", "location": "statements", "refinements": 3})
    changes: list[Mapping[str, object]] = [
        *({"model": model} for model in models),
        *({"variant": variant} for variant in VARIANTS if variant not in ("default", "paper")),
        {"location": "method"},
        *({"refinements": rounds} for rounds in range(3)),
    ]
    return [paper.model_copy(update=change) for change in changes]
