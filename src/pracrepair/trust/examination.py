"""What generated inputs show of a patch that passes the tests."""

import time
from collections.abc import Sequence

from pracrepair.records import Changes, Contrast, Record, told
from pracrepair.validation.further_tests import FurtherTestClass
from pracrepair.witnesses.concerns import concerns, grounds
from pracrepair.witnesses.probing import Prober
from pracrepair.witnesses.showing import simplest_dispute, witnesses_of

DISPUTED = "Another patch passes the tests too"
"""The start of that doubt."""


class Examination(Record):
    summary: str = ""
    grounds: str = ""
    """What speaks for the patch, if that is enough to trust it."""
    doubts: tuple[str, ...] = ()
    contrasts: tuple[Contrast, ...] = ()
    dispute: Contrast | None = None
    rival: int = 0
    """Which of the rivals the dispute is with."""


def examine(prober: Prober, changes: Changes, rivals: Sequence[Changes], seconds: float) -> Examination:
    """`rivals` are other patches that pass, likeliest first. Asking again costs little."""
    prober.version(changes)  # Starting a compiler is not to cost any inputs.
    began = time.monotonic()
    behaviour = prober.behaviour(changes, began + 0.7 * seconds)
    found = Examination(
        summary=behaviour.summary,
        grounds=grounds(behaviour),
        doubts=tuple(concern.doubt for concern in concerns(behaviour)),
    )
    tests = FurtherTestClass.beside(prober.project.sources, prober.targets[0], "Witness")
    if not tests or tests.neighbour.hidden or not behaviour.tried:
        return found
    deadline = began + seconds
    found = found.model_copy(update={"contrasts": tuple(witnesses_of(prober, changes, tests, deadline))})
    for number, rival in enumerate(rivals):
        is_worse = not found.doubts and any(concerns(prober.behaviour(rival, deadline)))
        if not is_worse and prober.disagreements(rival, changes, deadline):
            dispute = simplest_dispute(prober, rival, changes, tests, deadline)
            doubts = (*found.doubts, _doubt(dispute))
            return found.model_copy(update={"dispute": dispute, "rival": number, "doubts": doubts})
    return found


def undisputed(doubts: Sequence[str]) -> tuple[str, ...]:
    """The doubts that remain once a dispute is decided."""
    return tuple(doubt for doubt in doubts if not doubt.startswith(DISPUTED))


def _doubt(dispute: Contrast | None) -> str:
    if not dispute:
        return f"{DISPUTED}, and behaves otherwise."
    witness = dispute.witness
    return f"{DISPUTED}. `{witness.call}` {told(witness.after)} with this one, and {told(witness.before)} with that."
