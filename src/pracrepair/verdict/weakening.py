"""Whether an update of a test checks less than the test did."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import text_of

_CHECK = re.compile(r"(assert|verify|expect|check|should|is|has|contains|doesNot|andExpect)([A-Z]\w*)?|fail")
_OPPOSITES = {"assertFalse": "assertTrue", "isFalse": "isTrue"}
_ESCAPES = {
    "catch_clause": "catches an exception",
    "if_statement": "adds a condition",
    "return_statement": "adds a return",
}
_SKIPS = re.compile(r"@(?:\w+\.)*(?:Disabled|Enabled|Ignore)\w*|\bassum\w+\(|\benabled\s*=\s*false|\bexpected\w*\s*=")
_TESTS = re.compile(r"@(?:\w+\.)*\w*Test\w*")
_NUMBER = re.compile(r"\d*\.?\d+([eE]-?\d+)?")


def weakenings(before: SourceFile, after: SourceFile) -> Iterator[str]:
    """Yields each way in which an update weakens a test file, as the end of the sentence "The update ..."."""
    old, new = list(_nodes(before)), list(_nodes(after))
    for name in _checks(old) - _checks(new):
        yield f"drops or replaces a call of {name}"
    for kind, words in _ESCAPES.items():
        if sum(node.type == kind for node in new) > sum(node.type == kind for node in old):
            yield words
    if len(_SKIPS.findall(_code(new))) > len(_SKIPS.findall(_code(old))):
        yield "lets a test be skipped or fail"
    if len(_TESTS.findall(_code(new))) < len(_TESTS.findall(_code(old))):
        yield "removes a test"
    if sum(_tolerances(new)) > sum(_tolerances(old)):
        yield "widens a tolerance"
    if sum(map(_is_always_true, new)) > sum(map(_is_always_true, old)):
        yield "adds an assertion that cannot fail"


def _nodes(file: SourceFile) -> Iterator[Node]:
    waiting = [declared.node for declared in file.outline.types if "$" not in declared.owner]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def _code(nodes: list[Node]) -> str:
    """Returns the nodes' text without comments."""
    return "".join(
        text_of(node) if node.type != "," else ", " for node in nodes if not (node.children or node.is_extra)
    )


def _name(node: Node) -> str:
    if node.type == "assert_statement":
        return "assert"
    return text_of(node.child_by_field_name("name")) if node.type == "method_invocation" else ""


def _checks(nodes: list[Node]) -> Counter[str]:
    return Counter(_OPPOSITES.get(name, name) for name in map(_name, nodes) if _CHECK.fullmatch(name))


def _arguments(node: Node) -> list[str]:
    arguments = node.child_by_field_name("arguments")
    return ["".join(text_of(argument).split()) for argument in arguments.named_children] if arguments else []


def _tolerances(nodes: list[Node]) -> Iterator[float]:
    for node in nodes:
        name, arguments = _name(node), _arguments(node)
        is_comparison = name in ("assertEquals", "assertArrayEquals") and arguments[2:] and arguments[0][0] != '"'
        if is_comparison or name in ("within", "offset", "closeTo"):
            number = _NUMBER.match(arguments[2] if is_comparison else "".join(arguments[-1:]))
            yield float(number[0]) if number else 0.0


def _is_always_true(node: Node) -> bool:
    name, arguments = _name(node), _arguments(node)
    if name in ("assertTrue", "assertFalse"):
        return bool({"true", "false"} & set(arguments))
    return name.startswith("assert") and len(set(arguments)) < len(arguments)
