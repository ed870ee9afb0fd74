"""The calls that a file spells out. They are listed here, since Joern skips some code without a word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tree_sitter import Node, Query, QueryCursor

from pracrepair.cpg_loader.positions import Position, climb, position_of
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import JAVA, Method, simple_type, text_of

CONSTRUCTOR = "<init>"

_SITES = Query(
    JAVA,
    """[(method_invocation) (method_reference) (object_creation_expression) (explicit_constructor_invocation)
        (enum_constant)] @site""",
)
_CLASSES = ("class_declaration", "enum_declaration", "record_declaration")


@dataclass(frozen=True)
class CallSite:
    path: str
    span: tuple[int, int]
    """The bytes at which the whole expression starts and ends."""
    start: Position
    """The start of the whole expression, receiver included."""
    line: int
    """The line of the called name."""
    name: str
    arguments: int | None
    """The number of arguments, which a method reference does not tell."""
    qualifier: str
    """What stands before the dot, if that is one word; for a constructor, its class's simple name."""
    qualified: bool
    one_line: bool

    @property
    def id(self) -> str:
        return f"{self.path}#{self.span[0]}-{self.span[1]}"


def called_name(method: Method) -> str:
    return CONSTRUCTOR if "constructor" in method.node.type else method.name


def call_sites(file: SourceFile) -> list[CallSite]:
    """Returns a file's calls, inner ones before outer ones."""
    return _in_order(file, _nodes(file))


def sites_naming(file: SourceFile, method: Method) -> list[CallSite]:
    """Returns the calls in a file that have this method's name."""
    if method.name not in file.text:
        return []
    if called_name(method) == CONSTRUCTOR:
        sites = _in_order(file, [node for node in _nodes(file) if node.type != "method_invocation"])
        return [site for site in sites if (site.name, site.qualifier) == (CONSTRUCTOR, method.name)]
    name = re.escape(method.name)
    if not re.search(rf"{name}(?<!\w{name})\b", file.text):
        return []
    named = (
        node for node in _nodes(file) if text_of(node.child_by_field_name("name") or node.children[-1]) == method.name
    )
    return [site for site in _in_order(file, named) if site.name == method.name]


def _nodes(file: SourceFile) -> list[Node]:
    return QueryCursor(_SITES).captures(file.outline.root).get("site", [])


def _in_order(file: SourceFile, nodes: Iterable[Node]) -> list[CallSite]:
    return [_site(file, node) for node in sorted(nodes, key=lambda node: (node.end_byte, -node.start_byte))]


def _site(file: SourceFile, node: Node) -> CallSite:
    listed = node.child_by_field_name("arguments")
    arguments: int | None = sum(not child.is_extra for child in listed.named_children) if listed else 0
    receiver = node.child_by_field_name("object")
    named = node.child_by_field_name("name") or node
    if node.type == "method_reference":
        receiver, named, arguments = node.children[0], node.children[-1], None
    name = text_of(named)
    qualifier = text_of(receiver) if receiver and receiver.child_count == 0 else ""
    if node.type == "method_reference" and name == "new":
        name, qualifier = CONSTRUCTOR, simple_type(text_of(receiver))
    elif not node.type.startswith("method_"):
        name, qualifier = CONSTRUCTOR, _class_made(node)
    line = named.start_point[0] + 1
    start, one_line = position_of(file, node), node.start_point[0] == node.end_point[0]
    return CallSite(file.path, node.byte_range, start, line, name, arguments, qualifier, receiver is not None, one_line)


def _class_made(node: Node) -> str:
    if node.type == "object_creation_expression":
        return simple_type(text_of(node.child_by_field_name("type")))
    owner = climb(node, _CLASSES)
    if owner and text_of(node.child_by_field_name("constructor")) == "super":
        extended = owner.child_by_field_name("superclass")
        return simple_type(text_of(extended.named_children[-1])) if extended else ""
    return text_of(owner.child_by_field_name("name")) if owner else ""
