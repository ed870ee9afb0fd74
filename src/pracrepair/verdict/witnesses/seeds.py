"""Cutting the recorded calls of the tests into small programs, each around one call that runs the changed code."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from pracrepair.verdict.witnesses.programs import Program, ProgramStep, after_their_needs, arranged, needed_by

_MOST_STEPS = 40
_FOLLOWING_STEPS = 6
_CALLS_A_MEMBER = 40
_INVENTED = "-1"
_QUERY = re.compile(r"(get|is|has|to|as|contains)([A-Z]\w*)?|size|length|equals|hashCode|compareTo")


@dataclass(frozen=True)
class Seed:
    """A program around one recorded call."""

    program: Program
    focus: int
    """The step that runs the changed code."""
    test: str
    is_invented: bool = False
    """Whether the call was made up from the method's parameters."""


class Recording:
    """The calls that some tests made, as steps."""

    def __init__(self, lines: Iterable[str] = (), enums: Iterable[str] = ()) -> None:
        rows = [line.split("\t", 3) for line in lines]
        self.constants = {owner: names for owner, *names in map(str.split, enums)}
        """The names of the constants of each enum that a test has passed on."""
        self._steps = [ProgramStep.read(row[3]) for row in rows]
        self._invocations = [(test, number) for test, number, _, _ in rows]
        self._roles = [row[2] for row in rows]
        self._users: dict[int, list[int]] = defaultdict(list)
        for number, step in enumerate(self._steps):
            for used in step.used if self._roles[number] != "inner" else ():
                self._users[used].append(number)

    def seeds(self, is_wanted: Callable[[str], bool], most: int) -> list[Seed]:
        """Returns different seeds, taken in turn from each test and each member that it calls."""
        calls: dict[object, list[int]] = defaultdict(list)
        for number, role in enumerate(self._roles):
            test = self._invocations[number][0]
            if role in ("reached", "inner") and is_wanted(test):
                calls[test, self._steps[number].member].append(number)
        turns = zip_longest(*(_spread(numbers, _CALLS_A_MEMBER) for numbers in calls.values()))
        seeds: dict[Program, Seed] = {}
        for turn in chain.from_iterable(turns):
            if len(seeds) < most and turn is not None and (seed := self._around(turn)):
                seeds.setdefault(seed.program, seed)
        return list(seeds.values())

    def _around(self, focus: int) -> Seed | None:
        related = self._related(focus)
        # A mock's answers are heard during the call, and must be given before it.
        is_early = {number for number in related if number < focus or self._roles[number] == "early"}
        changing = [n for n in is_early if not self._only_asks(n) and focus not in needed_by(self._steps, [n])]
        needed = needed_by(self._steps, [*changing, focus]) - {focus}
        earlier = after_their_needs(self._steps, [*sorted(needed, key=lambda n: (self._roles[n] != "early", n)), focus])
        if len(earlier) > _MOST_STEPS:
            earlier = after_their_needs(self._steps, [focus])
        if len(earlier) > _MOST_STEPS or earlier[-1] != focus or len(arranged(self._steps, earlier)) < len(earlier):
            return None
        later = sorted(related - is_early - set(earlier))[:_FOLLOWING_STEPS]
        test, invocation = self._invocations[focus]
        return Seed(arranged(self._steps, [*earlier, *later]), len(earlier) - 1, test, invocation == _INVENTED)

    def _related(self, focus: int) -> set[int]:
        """Returns the steps that share objects with one: in its test, or where a shared object was set up."""
        related, pending = {focus}, [focus]
        while pending:
            number = pending.pop()
            near = (self._invocations[focus], self._invocations[number])
            users = (user for user in self._users[number] if self._invocations[user] in near)
            found = {*self._steps[number].used, *users} - related
            related |= found
            pending += found
        return related

    def _only_asks(self, number: int) -> bool:
        step = self._steps[number]
        if step.kind in ("call", "static"):
            return bool(_QUERY.fullmatch(step.name))
        return step.kind not in ("put", "inject", "answer")


def _spread(numbers: Sequence[int], most: int) -> list[int]:
    """Samples calls. The first and the last come first, since a test mostly fails at its newest assertion."""
    ends = [numbers[-1], numbers[0]]
    return list(dict.fromkeys([*ends, *numbers[:: len(numbers) // most + 1]]))
