"""The places in a method's source at which a trace records a step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tree_sitter import Node

from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method, text_of

Kind = Literal["statement", "update", "result", "if", "loop", "header", "catch"]
"""The kind of a site.

`update` is that of a for loop, `result` a lambda's expression, `header` that of a switch or synchronized.
"""

_SIMPLE = {"local_variable_declaration", "field_declaration", "explicit_constructor_invocation", "resource"} | {
    f"{word}_statement" for word in ("expression", "return", "throw", "break", "continue", "yield", "assert")
}
_BLOCKS = {"block", "constructor_body", "switch_block_statement_group", "labeled_statement"}
_HOLDERS = _BLOCKS | {"if_statement", "for_statement", "enhanced_for_statement", "while_statement", "do_statement"}
_TYPE_BODIES = {"class_body", "interface_body", "enum_body"}


@dataclass(eq=False)
class Scope:
    """A method, or a lambda inside it."""

    method: Method
    node: Node
    parent: "Scope | None"
    sites: list["Site"] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Site:
    """A statement, or the header of one that holds others."""

    path: str
    kind: Kind
    line: int
    last_line: int
    start: int
    """The statement's offset, in characters of the text that was traced."""
    end: int
    text: str
    """The statement's text on one line, with single spaces."""
    node: Node = field(repr=False)
    """The whole statement."""
    parts: tuple[Node, ...] = field(repr=False)
    """What a step here evaluates."""
    rank: int
    """The statement's place in the method, in the order of execution."""
    loops: tuple[int, ...]
    """The loops that repeat it, outermost first, each by its position."""
    in_finally: bool

    @property
    def condition(self) -> Node | None:
        return self.node.child_by_field_name("condition") if self.kind in ("if", "loop") else None

    @property
    def guarded(self) -> Node | None:
        """What runs next if the condition holds."""
        name = {"if": "consequence", "loop": "body"}.get(self.kind)
        return self.node.child_by_field_name(name) if name else None

    def lies_in(self, node: Node | None) -> bool:
        return node is not None and node.start_byte <= self.parts[0].start_byte < node.end_byte

    def nodes(self) -> Iterator[Node]:
        return _own_nodes(self.parts)

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return names_read(self.parts)

    @cached_property
    def writes(self) -> tuple[str, ...]:
        """The variables that the statement assigns, as written."""
        return tuple(dict.fromkeys(text_of(target) for node in self.nodes() if (target := _target(node))))


def _own_nodes(parts: Sequence[Node]) -> Iterator[Node]:
    """Yields the parts' syntax nodes, without the lambdas, classes and switch arms inside them."""
    waiting = list(reversed(parts))
    while waiting:
        node = waiting.pop()
        yield node
        if node.type not in ("lambda_expression", "switch_block", *_TYPE_BODIES):
            waiting += reversed(node.named_children)


def names_read(parts: Sequence[Node]) -> tuple[str, ...]:
    """The variables and chains of fields that some code reads, as written."""
    found = (node for node in _own_nodes(parts) if node.type in ("identifier", "field_access") and _is_read(node))
    return tuple(dict.fromkeys(map(text_of, found)))


def _target(node: Node) -> Node | None:
    if node.type == "assignment_expression":
        return node.child_by_field_name("left")
    if node.type == "update_expression":
        return node.named_children[0]
    declares = node.type in ("variable_declarator", "resource", "instanceof_expression", "catch_formal_parameter")
    if declares or (node.parent and node.parent.type == "enhanced_for_statement"):
        return node.child_by_field_name("name") if declares else node if _field_of(node) == "name" else None
    return None


def _field_of(node: Node) -> str | None:
    return node.parent.field_name_for_child(node.parent.children.index(node)) if node.parent else None


def _is_read(node: Node) -> bool:
    parent, role = node.parent, _field_of(node)
    if not parent or role in ("name", "field") or parent.type in ("break_statement", "continue_statement"):
        return False
    if parent.type == "assignment_expression" and role == "left":
        return text_of(parent.child_by_field_name("operator")) != "="
    return parent.type != "field_access" and bool(re.fullmatch(r"[\w$.]+", text_of(node)))


def scopes_of(file: SourceFile, method: Method) -> list[Scope]:
    """The method's scope, then those of its lambdas."""
    return _Walk(file, method).scopes


class _Walk:
    def __init__(self, file: SourceFile, method: Method) -> None:
        self._file = file
        self._scope = Scope(method, method.node, None)
        self._loops: tuple[int, ...] = ()
        self._finally = False
        self._rank = 0
        self.scopes = [self._scope]
        for node in _code_of(method):
            self._visit(node)

    def _visit(self, *nodes: Node | None) -> None:
        # Expressions can nest thousands deep, so only statements recurse.
        waiting = [node for node in reversed(nodes) if node]
        while waiting:
            node = waiting.pop()
            if handle := self._HANDLERS.get(node.type):
                handle(self, node)
            elif node.type in _SIMPLE:
                self._add("statement", node, node)
            elif node.type not in _TYPE_BODIES:
                waiting += reversed(node.named_children)

    def _add(self, kind: Kind, node: Node, *parts: Node, span: tuple[Node, Node] | None = None, text: str = "") -> None:
        first, last = span or (parts[0], parts[-1])
        start, end = self._file.outline.offset(first.start_byte), self._file.outline.offset(last.end_byte)
        text = " ".join((text or self._file.text[start:end]).split())
        place = first.start_point[0] + 1, last.end_point[0] + 1, start, end
        self._rank += 1
        site = Site(self._file.path, kind, *place, text, node, parts, self._rank, self._loops, self._finally)
        self._scope.sites.append(site)
        for part in parts:
            self._visit(*([part] if part.type not in _SIMPLE and part.type != "switch_expression" else part.children))

    def _if(self, node: Node) -> None:
        if condition := node.child_by_field_name("condition"):
            self._add("if", node, condition, span=(node, condition))
        self._visit(node.child_by_field_name("consequence"), node.child_by_field_name("alternative"))

    def _loop(self, node: Node) -> None:
        for init in node.children_by_field_name("init"):
            self._add("statement", init, init)
        outer, self._loops = self._loops, (*self._loops, node.start_byte)
        body = node.child_by_field_name("body")
        if node.type == "do_statement":
            self._visit(body)
        self._loop_header(node)
        if node.type != "do_statement":
            self._visit(body)
        for update in node.children_by_field_name("update"):
            self._add("update", update, update)
        self._loops = outer

    def _loop_header(self, node: Node) -> None:
        condition = node.child_by_field_name("condition")
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name and value:
            self._add("loop", node, name, value, span=(node, value.next_sibling or value))
        elif condition and text_of(condition).strip("() ") != "true":
            text = f"for (; {text_of(condition)}; )" if node.type == "for_statement" else f"while {text_of(condition)}"
            self._add("loop", node, condition, text=text)

    def _header(self, node: Node) -> None:
        stands_alone = node.parent and node.parent.type in _HOLDERS
        subject, *_, body = (child for child in node.named_children if not child.is_extra)
        if stands_alone:
            self._add("header", node, subject, span=(node, subject))
        self._visit(None if stands_alone else subject, body)

    def _catch(self, node: Node) -> None:
        parameter = next((child for child in node.children if child.type == "catch_formal_parameter"), None)
        if parameter:
            self._add("catch", node, parameter, span=(node, parameter.next_sibling or parameter))
        self._visit(node.child_by_field_name("body"))

    def _finally_block(self, node: Node) -> None:
        outer, self._finally = self._finally, True
        self._visit(*node.named_children)
        self._finally = outer

    def _lambda(self, node: Node) -> None:
        outer = self._scope, self._loops, self._finally
        self._scope, self._loops, self._finally = Scope(self._scope.method, node, self._scope), (), False
        self.scopes.append(self._scope)
        body = node.child_by_field_name("body")
        if body and body.type != "block":
            self._add("result", body, body)
        else:
            self._visit(body)
        self._scope, self._loops, self._finally = outer

    _HANDLERS = {  # noqa: RUF012
        "if_statement": _if,
        "for_statement": _loop,
        "enhanced_for_statement": _loop,
        "while_statement": _loop,
        "do_statement": _loop,
        "switch_expression": _header,
        "synchronized_statement": _header,
        "catch_clause": _catch,
        "finally_clause": _finally_block,
        "lambda_expression": _lambda,
    }


def _code_of(method: Method) -> list[Node]:
    """Returns a method's body, with the field initialisers and initialiser blocks that javac compiles into it."""
    body = method.node.child_by_field_name("body")
    members = method.node.parent.named_children if method.node.parent else []

    def initialisers(static: bool) -> list[Node]:
        def is_static(member: Node) -> bool:
            return any(word.type == "static" for word in member.children[0].children)

        fields = (m for m in members if m.type == "field_declaration" and is_static(m) == static)
        blocks = (m for m in members if m.type == ("static_initializer" if static else "block"))
        return sorted((*fields, *blocks), key=lambda member: member.start_byte)

    if method.name == "<clinit>":
        return initialisers(static=True)
    if not body or "constructor" not in method.node.type:
        return [body] if body else []
    statements = body.named_children
    call = next((n + 1 for n, node in enumerate(statements) if node.type == "explicit_constructor_invocation"), 0)
    return [*statements[:call], *initialisers(static=False), *statements[call:]]
