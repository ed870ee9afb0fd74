"""An input is a program: a few calls in a row, on literals and on each other's results.

Each argument is a token, a letter and a text. Tokens.java is the other half.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

NULL = "N"
_DESCRIBED_TYPE = re.compile(r"\[*(?:L[^;]+;|\w)")
_WITH_RECEIVER = ("call", "get", "put", "look", "inject", "answer", "calls")
_SIZE_OF_A_STEP = 8


class ProgramStep(NamedTuple):
    kind: str
    """new, static, call, constant, get, put, array, or look for the value of its argument.

    What a test did not make by such steps comes from mock, answer, lambda, inject and file. With calls, a program
    asks what was done to a mock.
    """
    owner: str
    name: str
    descriptor: str
    arguments: tuple[str, ...] = ()
    """The receiver comes first."""

    @classmethod
    def read(cls, line: str) -> "ProgramStep":
        kind, owner, name, descriptor, *arguments = line.split("\t")
        return cls(kind, owner, name, descriptor, tuple(arguments))

    def __str__(self) -> str:
        return "\t".join((self.kind, self.owner, self.name, self.descriptor, *self.arguments))

    @property
    def member(self) -> tuple[str, str, str]:
        return self.owner, self.name, self.descriptor

    @property
    def used(self) -> list[int]:
        """The numbers of the steps whose results this step takes."""
        return [int(token[1:]) for token in self.arguments if token[0] == "R"]

    @property
    def types(self) -> list[str]:
        """A descriptor for each argument; an empty one for the receiver."""
        if self.kind == "array":
            return [self.owner[1:].replace(".", "/")] * len(self.arguments)
        receiver = [""] if self.kind in _WITH_RECEIVER else []
        return [*receiver, *_DESCRIBED_TYPE.findall(self.descriptor.partition(")")[0])]

    def with_argument(self, position: int, token: str) -> "ProgramStep":
        return self._replace(arguments=(*self.arguments[:position], token, *self.arguments[position + 1 :]))


Program = tuple[ProgramStep, ...]


def written(program: Program) -> str:
    return "\n".join(map(str, program))


def text_token(text: str) -> str:
    """Returns the token for a string. A character past U+FFFF may be given whole or as its two halves."""

    def escaped(character: re.Match[str]) -> str:
        return "\\" + character[0].encode("utf-16-be", "surrogatepass").hex("\\", 2)

    return "T" + re.sub(r"[^ -\[\]-~]", escaped, text)


def text_in(token: str) -> str:
    """Returns a token's text in UTF-16 units, as Java counts."""
    return re.sub(r"\\(....)", lambda escape: chr(int(escape[1], 16)), token[1:])


def with_step(program: Program, number: int, step: ProgramStep) -> Program:
    return (*program[:number], step, *program[number + 1 :])


def only(steps: Sequence[ProgramStep], numbers: Collection[int]) -> Program:
    """Returns a program of the given steps, numbered anew, without any that needs one which is left out."""
    return arranged(steps, sorted(numbers))


def arranged(steps: Sequence[ProgramStep], order: Iterable[int]) -> Program:
    """Is `only`, with the steps in this order."""
    places: dict[int, int] = {}
    program: list[ProgramStep] = []
    for number in order:
        step = steps[number]
        if all(used in places for used in step.used):
            arguments = (f"R{places[int(token[1:])]}" if token[0] == "R" else token for token in step.arguments)
            places[number] = len(program)
            program.append(step._replace(arguments=tuple(arguments)))
    return tuple(program)


def after_their_needs(steps: Sequence[ProgramStep], numbers: Iterable[int]) -> list[int]:
    """Orders the given steps so that each comes right after those of its arguments' steps that are still missing."""
    seen: set[int] = set()

    def with_needs(number: int) -> Iterator[int]:
        if number not in seen:
            seen.add(number)
            for used in steps[number].used:
                yield from with_needs(used)
            yield number

    return [step for number in numbers for step in with_needs(number)]


def needed_by(steps: Sequence[ProgramStep], numbers: Collection[int]) -> set[int]:
    """Returns the given steps' numbers, with those of the steps that make their arguments."""
    needed, pending = set(numbers), list(numbers)
    while pending:
        found = set(steps[pending.pop()].used) - needed
        needed |= found
        pending += found
    return needed


def literals(program: Program) -> Iterator[tuple[int, int, str]]:
    """Yields each literal argument with its step and its position there."""
    for number, step in enumerate(program):
        yield from ((number, position, token) for position, token in enumerate(step.arguments) if token[0] != "R")


def size(program: Program) -> tuple[int, int]:
    """Returns a program's size: how much there is to read, and then how far its whole numbers are from zero."""
    tokens = [token for _, _, token in literals(program)]
    length = sum(2 if token[0] in "EKZC" else len(token) for token in tokens)
    return _SIZE_OF_A_STEP * len(program) + length, sum(abs(int(token[1:])) for token in tokens if token[0] in "BSIJ")
