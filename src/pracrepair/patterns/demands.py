"""The exceptions that failing tests wait for in vain."""

import re
from collections.abc import Iterable, Iterator

from pracrepair.diagnosis.localisation.stacks import thrown_chain
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import text_of
from pracrepair.values.records import TestResult

_IN_A_MESSAGE = re.compile(
    r"(?:expected(?: exception(?: of type)?)?|should have thrown an exception of(?: type)?|to be an instance of)"
    r":?\s*<?(?:class )?([\w.$]+(?:Exception|Error))\b",
    re.IGNORECASE,
)
"""An expected exception in a failure's message, as JUnit, TestNG and AssertJ put it."""
_CLASS_LITERAL = re.compile(r"([\w.]+(?:Exception|Error))\.class")
_FAIL = re.compile(r"\bfail\s*\(")


def demanded_exceptions(sources: Sources, failures: Iterable[TestResult]) -> list[str]:
    """Full names. Where a test's imports leave a name open, each that it can stand for is listed."""
    names: set[str] = set()
    for failure in failures:
        written = _IN_A_MESSAGE.findall(failure.message)
        places = thrown_chain(sources, failure)[0].places
        for place in [place for place in places if sources[place.path].role == "test"][:1]:
            file = sources[place.path]
            written = [full for name in written or _awaited_at(file, place.line) for full in _meanings(file, name)]
        names.update(name.replace("$", ".") for name in written)
    return sorted(names)


def _awaited_at(file: SourceFile, line: int) -> Iterator[str]:
    """Named in the failing statement, or caught by the `try` in which it stands if that ends by failing."""
    column = len(file.lines[line - 1]) - len(file.lines[line - 1].lstrip()) if line <= len(file.lines) else 0
    node = file.outline.root.descendant_for_point_range((line - 1, column), (line - 1, column))
    while node and node.type != "method_declaration":
        if node.type == "expression_statement":
            yield from _CLASS_LITERAL.findall(text_of(node))
        elif node.type == "try_statement" and _FAIL.search(text_of(node.child_by_field_name("body"))):
            handlers = (part for part in node.named_children if part.type == "catch_clause")
            for handler in (handler for handler in handlers if not _FAIL.search(text_of(handler))):
                yield from re.findall(r"[\w.]+(?:Exception|Error)\b", text_of(handler.named_children[0]))
            return
        node = node.parent


def _meanings(file: SourceFile, name: str) -> list[str]:
    if name[0].islower():
        return [name]
    imported = [text_of(node).removeprefix("import").strip("; \t") for node in file.outline.imports]
    if own := [full for full in imported if full.endswith(f".{name}")]:
        return own
    packages = ["java.lang", file.outline.package, *(full[:-2] for full in imported if full.endswith(".*"))]
    return [f"{package}.{name}".removeprefix(".") for package in packages if " " not in package]
