"""The signs that lie in words: a test tends to be named, and to fail, in the words of the code that it is about."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from pracrepair.diagnosis.localisation.failure import Failure
from pracrepair.diagnosis.localisation.signals import Sign
from pracrepair.source.syntax import text_of
from pracrepair.source.test_ids import TestId

_EMPTY_WORDS = {"test", "get", "set", "is", "to"}
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MESSAGE_READ = 600
_GOOD_MATCH = 1.2
"""The likeness that counts in full. Where no method has as much, the test's name says little."""


def named_by_test(failure: Failure) -> Iterator[Sign]:
    """Points to methods whose names share words with the test's. A word that many of them have says little."""
    wanted = _words(TestId.parse(failure.result.id).method)
    names = {unit: _words(unit.name) for unit in failure.ran}
    counts = Counter(word for words in names.values() for word in words)
    for unit, words in names.items():
        if shared := words & wanted:
            rarity = max(1 / math.sqrt(counts[word]) for word in shared)
            strength = math.sqrt(rarity * len(shared) / len(words))
            yield Sign(unit, strength, "its name is like the test's" if strength > 0.5 else "")


def called_by_test(failure: Failure) -> Iterator[Sign]:
    """Points to methods that the test method's code names."""
    sources, name = failure.units.sources, TestId.parse(failure.result.id).method
    places = (place for thrown in failure.chain for place in thrown.places if sources[place.path].role == "test")
    methods = (sources[place.path].outline.method_at(place.line) for place in places)
    code = " ".join(
        text_of(method.node.child_by_field_name("body")) for method in methods if method and method.name == name
    )
    named = set(re.findall(r"\w+", _COMMENT.sub("", code)))
    return (Sign(unit, 1, "the test names it") for unit in failure.ran if unit.name in named)


def worded_like_test(failure: Failure) -> Iterator[Sign]:
    """Points to methods whose code has the rarer words of the test's name and class."""
    owner, name = TestId.parse(failure.result.id)
    wanted = _long_words(f"{owner.rpartition('.')[2]} {name}")
    methods = {unit: failure.units.method_of(unit) for unit in failure.ran}
    words = {unit: _long_words(text_of(method.node)) for unit, method in methods.items() if method}
    counts = Counter(word for own in words.values() for word in own & wanted)
    likeness = {
        unit: math.fsum(math.log(len(methods) / counts[word]) for word in own & wanted) / math.sqrt(len(own) + 5)
        for unit, own in words.items()
    }
    best = max([_GOOD_MATCH, *likeness.values()])
    return (Sign(unit, value / best) for unit, value in likeness.items() if value)


def named_by_message(failure: Failure) -> Iterator[Sign]:
    """Points to methods whose name or class shares rare words with the failure's message."""
    wanted = _long_words(failure.result.message[:_MESSAGE_READ])
    classes = {unit.owner: _long_words(unit.owner.rpartition(".")[2]) for unit in failure.ran}
    in_classes = Counter(word for words in classes.values() for word in words)
    in_methods = Counter(word for unit in failure.ran for word in _long_words(unit.name))
    for unit in failure.ran:
        words = _long_words(unit.name) | classes[unit.owner]
        if shared := words & wanted:
            rarity = math.fsum(1 / math.sqrt(max(in_classes[word], 1) + in_methods[word] / 3) for word in shared)
            yield Sign(unit, min(1, rarity / math.sqrt(len(words) + 1)))


def class_under_test(failure: Failure) -> Iterator[Sign]:
    """Points to code in the class that the test's class is named after, or at least in its package."""
    package, _, name = TestId.parse(failure.result.id).owner.rpartition(".")
    wanted = _words(name.partition("$")[0])
    for unit in failure.ran:
        own_package, _, own_name = unit.owner.rpartition(".")
        words = _words(own_name.partition("$")[0])
        likeness = len(words & wanted) / max(1, len(words | wanted))
        strength = 0.8 * likeness**2 + 0.2 * (own_package == package)
        yield Sign(unit, strength, "is in the class under test" if likeness == 1 else "")


def _long_words(text: str) -> frozenset[str]:
    return frozenset(word for word in _words(text) if len(word) > 2)


@lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)}
    return frozenset(re.sub(r"(?<=...)(ing|ed|es|s|e)$", "", word) for word in words) - _EMPTY_WORDS
