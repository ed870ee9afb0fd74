"""Whether the failing tests pass once a branch is forced. The fault then often lies in that decision."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from pracrepair.diagnosis.localisation.evidence import Evidence, best_first, odds
from pracrepair.diagnosis.localisation.signals import Sign
from pracrepair.diagnosis.localisation.units import Statement, Unit
from pracrepair.errors import CannotProtect
from pracrepair.source.patching import changes_of
from pracrepair.source.sources import Sources
from pracrepair.source.syntax import text_of
from pracrepair.values.records import Edit
from pracrepair.verdict.validation.validator import Validator

_METHODS = 8
_BRANCHES_A_METHOD = 3
_MOST_BRANCHES = 14
_SLOWEST_TARGETS = 0.3
"""The most seconds that the targets may take for branches to be forced.

The number of tries is fixed, so that the ranking does not depend on the machine.
"""


def mends_when_forced(found: Mapping[Unit, Evidence], sources: Sources, validator: Validator) -> Iterator[Sign]:
    with contextlib.suppress(CannotProtect):  # The ranking can do without.
        yield from _forced(found, sources, validator)


def _forced(found: Mapping[Unit, Evidence], sources: Sources, validator: Validator) -> Iterator[Sign]:
    if not validator.is_fast() or validator.seconds_of_targets() > _SLOWEST_TARGETS:
        return
    branches = (branch for unit in best_first(found)[:_METHODS] for branch in _likeliest_branches(found[unit]))
    for branch in islice(branches, _MOST_BRANCHES):
        for outcome in ("true", "false"):
            changes = changes_of(sources, _forcing(sources, branch, outcome))
            if validator.judge(changes, targets_only=True, tight_limits=True).outcome == "plausible":
                yield Sign(
                    branch.unit, 1, f"the test passes if the condition in line {branch.line} is {outcome}", branch
                )
                break


def _likeliest_branches(evidence: Evidence) -> list[Statement]:
    branches = [statement for statement in evidence.statements if statement.node.type == "if_statement"]
    branches.sort(key=lambda statement: (-odds(evidence.statements[statement]), statement.line))
    return branches[:_BRANCHES_A_METHOD]


def _forcing(sources: Sources, branch: Statement, outcome: str) -> Sequence[Edit]:
    """The condition is still evaluated, for what it may assign."""
    condition = branch.node.child_by_field_name("condition")
    assert condition
    outline = sources[branch.unit.path].outline
    text = f"({text_of(condition)} {'||' if outcome == 'true' else '&&'} {outcome})"
    start, end = outline.offset(condition.start_byte), outline.offset(condition.end_byte)
    return [Edit(path=branch.unit.path, start=start, end=end, text=text)]
