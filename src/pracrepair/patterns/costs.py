"""What the search adds to an edit's own cost, which the generator gives. One more means about a third as likely."""

from dataclasses import dataclass

SUSPICION = {
    "deletion": 1.8,
    "variable": 1.2,
    "literal": 1.0,
    "expression": 1.0,
    "method": 0.6,
    "bound": 0.6,
    "guard": 0.5,
    "rejection": 0.3,
    "operator": 0.2,
}
"""How suspect each family of edits is.

Deleting gets round a test most easily. Another value acts on most inputs, so few tests say little.
"""


@dataclass(frozen=True)
class Costs:
    # The place. Both multiply a logarithm.
    rank_of_method: float = 0.8
    rank_of_line: float = 0.65

    # What the watched runs show.
    crowding: float = 0.6
    """Times the logarithm of the edit's number among those of its family at the statement."""
    unwatched: float = 1
    never_acts: float = 3
    acts_only_by_throwing: float = 0.7
    disturbs_passing_runs: float = 0.2
    share_of_passing_runs: float = 1.5
    leaves_passing_runs_alone: float = -1
    constant_clause: float = 1.5

    # What a verdict says of edits that act alike, and of the statement.
    kin_of_mending_edit: float = -1.5
    further_kin: float = 2
    kin_of_failed_edit: float = 3
    promising_statement: float = -1
    hang_at_statement: int = 1

    # Patches of several edits.
    allowances: tuple[float, ...] = (-2, -2, 0.5)
    """How much dearer than the best single edit a combined patch may be, turn by turn. Single edits mend more bugs."""
    union_of_partial_patches: float = -3
    copy_at_like_place: float = -2
    copy_of_unclear_edit: float = 0.5
    base_breaks_tests: float = 3
    base_moves_unclearly: float = 1.5
    second_edit_of_other_names: float = 1.5
    second_edit_elsewhere: float = 1.5
    dearest_second_edit: float = 3
    dearest_second_edit_elsewhere: float = 2

    # Among patches that pass.
    singles_out_a_value: float = 0.7
    convincing: float = 2
    """Below this, a patch that passes ends the search soon."""


COSTS = Costs()
