"""How a patch changes the outcomes of the inputs near the tests."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pracrepair.verdict.witnesses.outcomes import Difference
from pracrepair.verdict.witnesses.programs import Program

Role = Literal["failing", "near failing", "passing", "near passing"]
"""The first is a call of a failing test whose outcome the patch changes. Any other recorded call counts as passing.
An input that throws as the failing one does is near that, whichever call it was made from.
"""


@dataclass(frozen=True)
class Input:
    """A program, with the step that runs the changed code."""

    program: Program
    focus: int
    role: Role


@dataclass(frozen=True)
class Behaviour:
    """The inputs that two versions were compared on, and where they differ."""

    tried: tuple[Input, ...] = ()
    """The inputs that came as far as the call which runs the changed code."""
    changed: Mapping[Program, Difference] = field(default_factory=dict)
    obstacle: str = ""
    """Why no input was tried."""
    visited: frozenset[str] = frozenset()
    """The lines of the changed methods that any input ran, in the later version."""

    def count(self, *roles: Role) -> int:
        return sum(one.role in roles for one in self.tried)

    def differences(self, *roles: Role) -> list[Difference]:
        return [self.changed[one.program] for one in self.tried if one.role in roles and one.program in self.changed]

    @property
    def new_failures(self) -> list[Difference]:
        return [difference for difference in self.changed.values() if difference.adds_failure]

    @property
    def summary(self) -> str:
        if not self.tried:
            return f"No input was varied, as {self.obstacle}."
        if not self.count(*FAILING_SIDE):
            changed = f"{len(self.changed)} of {len(self.tried)} inputs like those that passed"
            return f"The patch changes the outcome of {changed}. The failing test's own input could not be varied."
        if not self.count(*PASSING_SIDE):
            changed = f"{len(self.changed)} of {len(self.tried)} inputs like the failing one"
            return f"The patch changes the outcome of {changed}."
        near, far = (
            f"{len(self.differences(*roles))} of {self.count(*roles)}" for roles in (FAILING_SIDE, PASSING_SIDE)
        )
        return (
            f"The patch changes the outcome of {len(self.changed)} of {len(self.tried)} inputs: "
            f"{near} like the failing one, and {far} like those that passed."
        )


FAILING_SIDE: tuple[Role, ...] = ("failing", "near failing")
PASSING_SIDE: tuple[Role, ...] = ("passing", "near passing")
