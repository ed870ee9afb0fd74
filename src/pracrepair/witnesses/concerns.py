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
    may_be_narrow = behaviour.mends_a_crash or behaviour.moves_a_bound
    if neighbours >= _ENOUGH_INPUTS and not behaviour.differences("near failing") and not may_be_narrow:
        yield Concern(2, f"The patch mends the test's own input, and none of the {neighbours} like it.")


def cost_of(behaviour: Behaviour) -> float:
    return sum(concern.cost for concern in concerns(behaviour)) + 2 * behaviour.share(*PASSING_SIDE)


def grounds(behaviour: Behaviour) -> str:
    """The positive evidence, if there is enough."""
    kept = len(behaviour.tried) - len(behaviour.changed)
    if not behaviour.differences("failing") or kept < _ENOUGH_INPUTS or any(concerns(behaviour)):
        return ""
    if mended := len(behaviour.differences("near failing")):
        reason = f"it carries over to {_inputs(mended)} like the failing one"
    elif behaviour.moves_a_bound:
        reason = "it moves a bound past the failing input"
    elif behaviour.mends_a_crash:
        reason = "it leaves no input like the failing one crashing"
    else:
        return ""
    return f"{reason}, keeps the outcome of {kept} others, and adds no crash"


def _inputs(number: int) -> str:
    return f"{number} input{'' if number == 1 else 's'}"
