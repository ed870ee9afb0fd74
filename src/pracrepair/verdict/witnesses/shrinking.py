"""Making an input smaller while it shows the same kind of difference."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from pracrepair.verdict.witnesses.outcomes import Difference
from pracrepair.verdict.witnesses.programs import (
    Program,
    after_their_needs,
    arranged,
    literals,
    needed_by,
    only,
    size,
    text_in,
    text_token,
    with_step,
)

Comparing = Callable[[Sequence[Program]], Mapping[Program, Difference]]

_ROUNDS = 12
_TRIES_A_ROUND = 50


def shrunk(differences: Sequence[Difference], compare: Comparing, *, same_values: bool = False) -> list[Difference]:
    """Shrinks the differences' inputs. All are shrunk together, since each round is a trip to the JVM.

    With `same_values`, only steps are left out.
    """
    smallest = list(differences)
    unsettled = set(range(len(smallest)))
    for _ in range(_ROUNDS):
        tries = {index: _smaller(smallest[index].program, same_values) for index in sorted(unsettled)}
        found = compare([program for programs in tries.values() for program in programs])
        for index, programs in tries.items():
            current = smallest[index]
            others = (found[program] for program in programs if program in found)
            alike = (other for other in others if other.kind == current.kind and other.lines <= current.lines)
            smallest[index] = min((current, *alike), key=lambda difference: size(difference.program))
            if smallest[index] is current:
                unsettled.remove(index)
        if not unsettled:
            break
    nested = [_nested(difference.program) for difference in smallest]
    found = compare(nested)
    others = (found.get(program, one) for program, one in zip(nested, smallest, strict=True))
    return [
        other if (other.before, other.after) == (one.before, one.after) else one
        for one, other in zip(smallest, others, strict=True)
    ]


def _nested(program: Program) -> Program:
    """Moves each step to where its result is needed, so that it can be written there with no variable."""
    used = {number for step in program for number in step.used}
    return arranged(program, after_their_needs(program, (n for n in range(len(program)) if n not in used)))


def _smaller(program: Program, same_values: bool) -> list[Program]:
    plainer = () if same_values else (*_with_fewer_elements(program), *_with_plainer_values(program))
    tries = dict.fromkeys((*_with_fewer_steps(program), *plainer))
    return sorted((other for other in tries if size(other) < size(program)), key=size)[:_TRIES_A_ROUND]


def _with_fewer_steps(program: Program) -> Iterator[Program]:
    last = len(program) - 1
    yield only(program, needed_by(program, [last]))
    for number, step in enumerate(program[:last]):
        steps = program
        if step.kind == "call" and step.used:  # A builder's call can be bridged.
            bridge = {f"R{number}": step.arguments[0]}
            steps = tuple(s._replace(arguments=tuple(bridge.get(a, a) for a in s.arguments)) for s in program)
        others = set(range(len(program))) - {number}
        if number not in needed_by(steps, [last]):
            yield only(steps, others)


def _with_fewer_elements(program: Program) -> Iterator[Program]:
    for number, step in enumerate(program):
        for start, end in _cuts(len(step.arguments)) if step.kind == "array" else ():
            shorter = step._replace(arguments=step.arguments[:start] + step.arguments[end:])
            yield with_step(program, number, shorter)


def _with_plainer_values(program: Program) -> Iterator[Program]:
    for number, position, token in literals(program):
        for other in _plainer(token):
            yield with_step(program, number, program[number].with_argument(position, other))


def _plainer(token: str) -> Iterator[str]:
    kind = token[0]
    if kind == "T":
        text = text_in(token)
        yield from (text_token(text[:start] + text[end:]) for start, end in _cuts(len(text)))
    elif kind in "BSIJ":
        value = int(token[1:])
        sign = 1 if value > 0 else -1
        nearer = (0, 1, sign, *(sign * (abs(value) // divisor) for divisor in (100, 10, 2)), value - sign)
        yield from (f"{kind}{number}" for number in nearer)
    elif kind in "FD":
        yield from (f"{kind}0.0", f"{kind}1.0")


def _cuts(length: int) -> Iterator[tuple[int, int]]:
    """Yields spans to leave out: all, then halves, quarters, and so on to sixteenths."""
    for parts in (1, 2, 4, 8, 16):
        width = max(1, -(-length // parts))
        yield from ((start, start + width) for start in range(0, length, width))
