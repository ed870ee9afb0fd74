"""What a patch's behaviour says against it. A right patch changes the inputs like the failing one, and little else."""

from collections.abc import Iterator
from typing import NamedTuple

from pracrepair.witnesses.behaviour import PASSING_SIDE, Behaviour

_ENOUGH_INPUTS = 30
_WIDE_SHARE = 0.3


class Concern(NamedTuple):
    cost: float
    """On the scale of the search's costs."""
    doubt: str


def concerns(behaviour: Behaviour) -> Iterator[Concern]:
    if failures := behaviour.new_failures:
        yield Concern(3, f"With the patch {_inputs(len(failures))} will crash or hang, which did not before.")
    if crashing := behaviour.still_crashing:
        yield Concern(2, f"{_inputs(len(crashing))} like the failing one will still crash as it did.")
    others = behaviour.count(*PASSING_SIDE)
    if others >= _ENOUGH_INPUTS and behaviour.share(*PASSING_SIDE) > _WIDE_SHARE:
        changed = len(behaviour.differences(*PASSING_SIDE))
        yield Concern(2, f"The patch changes much else: {changed} of {others} inputs like those that passed.")
    neighbours = behaviour.count("near failing")
    if neighbours >= _ENOUGH_INPUTS and not behaviour.differences("near failing"):
        yield Concern(2, f"The patch mends the test's own input, and none of the {neighbours} like it.")


def cost_of(behaviour: Behaviour) -> float:
    return sum(concern.cost for concern in concerns(behaviour)) + 2 * behaviour.share(*PASSING_SIDE)


def grounds(behaviour: Behaviour) -> str:
    """The positive evidence, if there is enough."""
    mended = len(behaviour.differences("near failing"))
    kept = behaviour.count(*PASSING_SIDE) - len(behaviour.differences(*PASSING_SIDE))
    if not mended or kept < _ENOUGH_INPUTS or any(concerns(behaviour)):
        return ""
    return f"it carries over to {_inputs(mended)} like the failing one, leaves {kept} others alone, and adds no crash"


def _inputs(number: int) -> str:
    return f"{number} input{'' if number == 1 else 's'}"
