"""The configurations that a benchmark is run in."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import ConfigDict, ValidationInfo, model_validator

from pracrepair.eval.benchmark import Bug
from pracrepair.settings import NO_MODEL, Settings, from_environment, override
from pracrepair.system.home import digest
from pracrepair.values.records import Record
from pracrepair.values.variants import VARIANTS

Location = Literal["statements", "method", "none"]

_PAPER = {"variant": "paper", "location": "statements", "refinements": 3}
_FREE_TO_CHANGE = {"base_url", "allow_http", "request_timeout", "retries", "pause"}
"""The settings that decide no result."""


class Plan(Record):
    """The settings that decide a result.

    One folder holds the results of one plan. The settings that `eval` has no flag for are extra fields: each as its
    variable gave it, or None.
    """

    model_config = ConfigDict(extra="allow")

    model: str = NO_MODEL
    variant: str = "default"
    location: Location = "none"
    refinements: int = 3
    max_time: float | None = None
    max_cost: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_variables(cls, given: Any, info: ValidationInfo) -> Any:
        if info.mode == "json":  # A stored plan tells of the variables of its own time.
            return given
        return _from_variables() | given

    @property
    def label(self) -> str:
        method = "patterns" if self.model == NO_MODEL else f"{self.model} {self.variant}"
        rounds = (
            f", refinements {self.refinements}" if self.refinements != Plan.model_fields["refinements"].default else ""
        )
        return f"{method}, location {self.location}{rounds}"

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w.]+", "-", self.label)


def _from_variables() -> dict[str, object]:
    names = [name for name in Settings.model_fields if name not in {*Plan.model_fields, *_FREE_TO_CHANGE}]
    given = {name: value for name, value in from_environment().items() if name in names}
    values = override(Settings(), given, "the environment").model_dump(mode="json", include=set(given))
    if "build_args" in values:  # They may hold a password, and results are shared. An attempt sets its own.
        values["build_args"] = digest(*values["build_args"])
    return dict.fromkeys(names) | values


def paper_plans(base: Plan, models: Sequence[str]) -> list[Plan]:
    """What the paper's tables need: its method with each model, and every ablation with the first."""
    paper = base.model_copy(update={"model": models[0], **_PAPER})
    changes: list[Mapping[str, object]] = [
        *({"model": model} for model in models),
        *({"variant": variant} for variant in VARIANTS if variant not in ("default", "paper")),
        {"location": "method"},
        *({"refinements": rounds} for rounds in range(3)),
    ]
    return [paper.model_copy(update=change) for change in changes]


def paper_needs(plan: Plan, benchmark: str, bug: Bug) -> bool:
    """The paper runs its method on everything, and its ablations only on Defects4J 1.2."""
    ablation = plan.model_dump(include=set(_PAPER)) != _PAPER
    return not ablation or {"defects4j": bug.split == "1.2", "rwb": False}.get(benchmark, True)
