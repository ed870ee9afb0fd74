"""The things that are ranked: methods and field initializers, and the statements in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from tree_sitter import Node, Query, QueryCursor

from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import JAVA, Method, text_of
from pracrepair.testing.coverage.agent import Place

_HEADED = ("if", "while", "for", "enhanced_for", "synchronized", "try_with_resources")
_PLAIN = ("expression", "return", "throw", "break", "continue", "yield", "assert")
_FIELDS = ("field_declaration", "constant_declaration", "enum_constant")
_STATEMENTS = Query(
    JAVA,
    f"""
    [{" ".join(f"({kind}_statement)" for kind in (*_HEADED, *_PLAIN))} {" ".join(f"({kind})" for kind in _FIELDS)}
     (switch_expression) (local_variable_declaration) (explicit_constructor_invocation)] @statement
    (do_statement condition: (_) @statement)
    """,
)
_DECISIONS = ("if_statement", "while_statement", "for_statement")
_LOGIC = ("_expression", "_literal", "_invocation", "array_access", "true", "false", *_DECISIONS)
_BODIES = ("block", "switch_block", "class_body")


@dataclass(frozen=True, order=True)
class Unit:
    """A method, or all the static (`<clinit>`) or instance (`<init>`) field initializers of a class."""

    path: str
    line: int
    owner: str
    name: str

    @property
    def is_routine(self) -> bool:
        """Whether it is an initializer, a constructor or a method of `Object`. These run often and are seldom wrong."""
        return self.name in (
            "<init>",
            "<clinit>",
            "toString",
            "equals",
            "hashCode",
            re.split(r"[.$]\d*", self.owner)[-1],
        )


@dataclass(frozen=True)
class Statement:
    """A statement of a unit. Of one that has a body, only the header counts."""

    unit: Unit
    line: int
    node: Node = field(compare=False, repr=False)

    @property
    def place(self) -> Place:
        return Place(self.unit.path, self.line)

    def parts(self) -> Iterator[Node]:
        return _header(self.node)

    @property
    def throws(self) -> bool:
        return self.node.type == "throw_statement"

    def logic(self) -> int:
        """How much there is to get wrong: operators, calls, literals and decisions. A message does not count."""
        if self.throws:
            return 1
        kinds = (part.type for part in self.parts() if part.type != "parenthesized_expression")
        return sum(kind.endswith(_LOGIC) for kind in kinds)


class Units:
    """Finds the handwritten production code at a place. Each file is read on first use."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._statements: dict[str, dict[int, Statement]] = {}
        self._units: dict[Place, Unit | None] = {}

    def statements(self, path: str) -> dict[int, Statement]:
        """Returns a production file's statements by line, and none for another file."""
        if path not in self._statements:
            file = self.sources[path]
            self._statements[path] = statements_of(file) if file.role == "main" else {}
        return self._statements[path]

    def lines_of(self, unit: Unit) -> range:
        """Returns a unit's lines, from its first statement to its last."""
        lines = [line for line, statement in self.statements(unit.path).items() if statement.unit == unit]
        return range(min(lines, default=unit.line), max(lines, default=unit.line) + 1)

    def method_of(self, unit: Unit) -> Method | None:
        """Returns a unit's declaration, or None for field initializers."""
        methods = self.sources[unit.path].outline.methods
        return next((method for method in methods if (method.line, method.name) == (unit.line, unit.name)), None)

    def statement_at(self, place: Place) -> Statement | None:
        return self.statements(place.path).get(place.line)

    def unit_at(self, place: Place) -> Unit | None:
        if statement := self.statement_at(place):
            return statement.unit
        if place not in self._units:
            file = self.sources[place.path]
            method = file.outline.method_at(place.line) if file.role == "main" else None
            self._units[place] = Unit(method.path, method.line, method.owner, method.name) if method else None
        return self._units[place]


@lru_cache(maxsize=64)
def statements_of(file: SourceFile) -> dict[int, Statement]:
    """Returns a file's statements by each line that they span. Of several on a line, the first counts."""
    outline = file.outline
    methods = {m.node.id: Unit(m.path, m.line, m.owner, m.name) for m in outline.methods}
    types = {declared.node.id: declared.owner for declared in outline.types}
    initializers: dict[tuple[str, str], Unit] = {}
    by_line: dict[int, Statement] = {}
    nodes = QueryCursor(_STATEMENTS).captures(outline.root).get("statement", [])
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        if node.type == "field_declaration" and "=" not in text_of(node):
            continue
        line = node.start_point[0] + 1
        member = node
        while member.parent and member.id not in methods and not _is_member(member):
            member = member.parent
        unit = methods.get(member.id)
        if unit is None:
            holder = member.parent
            while holder and holder.id not in types:
                holder = holder.parent
            key = (types[holder.id] if holder else outline.package, "<clinit>" if _is_static(member) else "<init>")
            unit = initializers.setdefault(key, Unit(file.path, line, *key))
        statement = Statement(unit, line, node)
        for spanned in range(line, _last_line(node) + 1):
            if spanned not in by_line or by_line[spanned].line < line:
                by_line[spanned] = statement
    return by_line


def _is_member(node: Node) -> bool:
    return node.type in _FIELDS or (node.type == "block" and bool(node.parent and node.parent.type == "class_body"))


def _is_static(member: Node) -> bool:
    modifiers = (text_of(child).split() for child in member.children if child.type == "modifiers")
    return member.type in ("constant_declaration", "enum_constant") or any("static" in words for words in modifiers)


def _body(node: Node) -> Node | None:
    return node.child_by_field_name("consequence") or node.child_by_field_name("body")


def _last_line(node: Node) -> int:
    body = _body(node)
    last = body.prev_sibling if body and body.prev_sibling else node
    return last.end_point[0] + 1


def _header(node: Node) -> Iterator[Node]:
    body = _body(node)
    pending = [child for child in node.named_children if not body or child.end_byte <= body.start_byte]
    yield node
    while pending:
        part = pending.pop()
        if part.type not in _BODIES:
            yield part
            pending.extend(part.named_children)
