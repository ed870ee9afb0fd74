"""Choosing the code that a first request shows: whatever is likely enough to repay its length."""

import re
from collections.abc import Iterator, Sequence

from pracrepair.source.sources import Sources
from pracrepair.source.syntax import Method, descendants, text_of
from pracrepair.values.records import Suspect

MOST_CHARACTERS = 14_000
_COST_OF_A_MISS = 50_000
"""The characters that a model is taken to read in search of a faulty method which it was not shown."""
_FLAT_BELOW = 0.03
_HELPER_CHARACTERS = 1500
_MOST_FILES_OF_A_NAME = 8
_ALIKE = 0.45


def repays(suspect: Suspect, characters: int) -> bool:
    return suspect.score * _COST_OF_A_MISS >= characters


def is_flat(suspects: Sequence[Suspect]) -> bool:
    """Whether even the first suspect is so unlikely that any choice of code would be arbitrary."""
    return not suspects or suspects[0].score < _FLAT_BELOW


def partners(sources: Sources, method: Method) -> Iterator[Method]:
    """Yields the methods that a patch of this one may need to know or to change too.

    They are the other half of a recursion, near copies in other classes, and its short private helpers.
    """
    code = text_of(method.node)
    own = (other for other in sources[method.path].outline.methods if other.owner == method.owner and other != method)
    called = [other for other in own if f"{other.name}(" in code and _calls(method, other)]
    yield from (other for other in called if _calls(other, method))
    yield from _copies(sources, method)
    room = _HELPER_CHARACTERS
    for other in sorted(called, key=lambda other: other.end - other.start):
        room -= other.end - other.start
        if room >= 0 and "public" not in text_of(other.node.children[0]).split():
            yield other


def _calls(caller: Method, callee: Method) -> bool:
    """Whether a method calls another of its class, as far as the name and the number of arguments tell."""
    for node in descendants(caller.node):
        if node.type == "method_invocation" and text_of(node.child_by_field_name("name")) == callee.name:
            arguments = node.child_by_field_name("arguments")
            given = sum(not child.is_extra for child in arguments.named_children) if arguments else 0
            if text_of(node.child_by_field_name("object")) in ("", "this") and given == len(callee.parameters):
                return True
    return False


def _copies(sources: Sources, method: Method) -> Iterator[Method]:
    files = [file for file in sources if file.role == "main" and f" {method.name}(" in file.text]
    words = _words(method)
    for file in files if len(files) <= _MOST_FILES_OF_A_NAME else ():
        for other in file.outline.methods:
            is_namesake = other.name == method.name and other.owner != method.owner
            if is_namesake and len(words & _words(other)) > _ALIKE * len(words | _words(other)):
                yield other


def _words(method: Method) -> set[str]:
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", text_of(method.node.child_by_field_name("body")))
    return set(re.findall(r"\w+", code))
