"""Inputs near a seed: boundaries, signs, empty and null, other characters, neighbouring sizes and the code's values."""

import math
import random
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from pracrepair.verdict.witnesses.programs import NULL, Program, ProgramStep, literals, text_in, text_token, with_step
from pracrepair.verdict.witnesses.seeds import Seed
from pracrepair.verdict.witnesses.vocabulary import Vocabulary

_BITS = {"B": 8, "S": 16, "I": 32, "J": 64}
_CHARACTERS = "aZ09 -+._,/\\\"'\n\t\0\u00e9\u4e2d"
_ASTRAL = "\U0001f600"
_FRACTIONS = (0.0, -0.0, 1.0, -1.0, 0.5, 1e-9, 1e9, math.nan, math.inf, -math.inf)
_JAVA_FRACTIONS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_GIVEN_BY_TESTS = ("mock", "lambda", "file", "inject", "answer")
_EDITS_OF_A_TEXT = 8
_TRIES_AN_INPUT = 4
_SHARE_WITH_TWO_CHANGES = 0.25


class Variation:
    """A maker of inputs near recorded calls. The same seeds give the same inputs."""

    def __init__(self, seeds: Sequence[Seed], vocabulary: Vocabulary, constants: Mapping[str, Sequence[str]]) -> None:
        self._random = random.Random(0)
        self._vocabulary = vocabulary
        self._constants = constants
        self._seen: dict[object, dict[str, None]] = {}
        """What the tests pass in each position of each member."""
        for seed in seeds:
            for number, position, token in literals(seed.program):
                self._seen.setdefault((seed.program[number].member, position), {})[token] = None

    def around(self, seed: Seed, count: int) -> list[Program]:
        """Returns programs that have the seed's steps, with one or two arguments changed."""
        found: dict[Program, None] = {}
        for attempt in range(count * _TRIES_AN_INPUT):
            program = self._changed(seed.program, seed.focus)
            if attempt > count or self._random.random() < _SHARE_WITH_TWO_CHANGES:
                program = self._changed(program, seed.focus)
            if program != seed.program and len(found) < count:
                found[program] = None
        return list(found)

    def _changed(self, program: Program, focus: int) -> Program:
        """Changes one step, most often the focus or one with literals. A later step only watches."""
        weights = [
            _variability(step) * (3 if number == focus else 1) for number, step in enumerate(program[: focus + 1])
        ]
        if not any(weights):
            return program
        [number] = self._random.choices(range(focus + 1), weights)
        return with_step(program, number, self._other_step(program[number], _stand_ins(program)))

    def _other_step(self, step: ProgramStep, kept: Collection[str]) -> ProgramStep:
        if step.kind == "array" and (not step.arguments or self._random.random() < 0.4):
            return step._replace(arguments=self._resized(step))
        weights = [_weight(token, declared) for token, declared in zip(step.arguments, step.types, strict=True)]
        [position] = self._random.choices(range(len(weights)), weights)
        token, declared = step.arguments[position], step.types[position]
        others = [*self._others(token, declared), *list(self._seen.get((step.member, position), ()))[:6]]
        others += [other for other in step.arguments[:8] if other[0] == token[0] and token[0] in "TIJDFC"]
        if declared[:1] in ("L", "[") and token not in kept and step.kind not in _GIVEN_BY_TESTS:
            others.append(NULL)
        return step.with_argument(position, self._random.choice(others or [token]))

    def _resized(self, array: ProgramStep) -> tuple[str, ...]:
        elements = array.arguments
        if not elements:
            return (f"{array.owner[1]}1",) if array.owner[1] in "BSIJFDC" else ()
        return self._random.choice([(), elements[:1], elements[1:], elements[:-1], elements[::-1], elements * 2])

    def _others(self, token: str, declared: str) -> Iterator[str]:
        kind, text = token[0], token[1:]
        if kind in _BITS:
            yield from (f"{kind}{number}" for number in self._whole_numbers(int(text), _BITS[kind]))
        elif kind in "FD":
            value = float(text)
            near = (-value, value + 1, value - 1, value * 2, value / 2, value + 0.1, *self._vocabulary.numbers[:4])
            yield from (kind + _fraction(other) for other in (*_FRACTIONS, *near))
        elif kind == "Z":
            yield from ["Zfalse" if text == "true" else "Ztrue"] * 4
        elif kind == "C":
            codes = (int(text) + 1, int(text) - 1, *map(ord, self._characters))
            yield from (f"C{code}" for code in codes if 0 <= code <= 0xFFFF)
        elif kind == "E":
            owner = text.partition(" ")[0]
            yield from (f"E{owner} {name}" for name in self._constants.get(owner, ()))
        elif kind == "T" or (token == NULL and declared in ("Ljava/lang/String;", "Ljava/lang/CharSequence;")):
            texts = list(self._texts(text_in(token)))
            yield from [text_token(self._random.choice(texts))] * len(texts)  # Long texts are dear to write.

    def _whole_numbers(self, value: int, bits: int) -> list[int]:
        least, most = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
        near = [value + step for step in (-3, -2, -1, 1, 2, 3)]
        scaled = [-value, value * 2, value // 2, value * 10]
        named = [number + self._random.choice((-1, 0, 0, 1)) for number in self._vocabulary.numbers[:10]]
        numbers = (*near, *near, *scaled, *named, 0, 1, -1, 2, least, most, self._random.randint(-20, 120))
        return [number for number in numbers if least <= number <= most]

    def _texts(self, text: str) -> Iterator[str]:
        yield from ("", " ", text[:1], text[1:], text[:-1], text * 2, text.upper(), text.lower())
        pieces = (*self._characters, _ASTRAL, *self._vocabulary.texts, *text[:12])
        for _ in range(_EDITS_OF_A_TEXT):
            at, piece = self._random.randint(0, len(text)), self._random.choice(pieces)
            yield text[:at] + piece + text[at:]
            yield text[:at] + piece + text[at + 1 :]
            yield self._random.choice((piece, piece + text, text + piece, text[:at], text[:at] + text[at + 1 :]))
        # A text with a syntax is best cut where a token begins.
        starts = [token.start() for token in re.finditer(r"\w+|\W", text)]
        for _ in range(_EDITS_OF_A_TEXT // 2 if starts[1:] else 0):
            start, end = sorted(self._random.sample(starts, 2))
            yield from (text[end:], text[:start] + text[end:], text[:end] + text[start:])
        for digits in list(re.finditer(r"\d{1,18}", text))[:3]:
            for number in (int(digits[0]) + 1, abs(int(digits[0]) - 1), 0, int(digits[0]) * 10):
                yield f"{text[: digits.start()]}{number:0{len(digits[0])}}{text[digits.end() :]}"

    @property
    def _characters(self) -> str:
        return _CHARACTERS + "".join(text for text in self._vocabulary.texts if len(text) == 1)


def _stand_ins(program: Program) -> set[str]:
    """Returns the tokens of the mocks, lambdas and files. Null in their place would show only a broken set-up."""
    return {f"R{number}" for number, step in enumerate(program) if step.kind in _GIVEN_BY_TESTS}


def _fraction(value: float) -> str:
    return _JAVA_FRACTIONS.get(repr(value), repr(float(value)))


def _weight(token: str, declared: str) -> float:
    """Weighs an argument for varying. An object can only become null, and the receiver not even that."""
    if token[0] in "RK":
        return 0.1 if declared else 0
    return {"T": 2.0, "Z": 0.4, "E": 0.6, NULL: 0.4}.get(token[0], 1.0)


def _variability(step: ProgramStep) -> float:
    weight = sum(_weight(token, declared) for token, declared in zip(step.arguments, step.types, strict=True))
    return min(weight, 3) + (step.kind == "array")
