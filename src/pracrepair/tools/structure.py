"""A method's branches, loops, handlers and exits. The graph says where they are; the words come from the file."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from pracrepair.cpg_loader.body import BodyNode
from pracrepair.cpg_loader.positions import enclosing
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import text_of
from pracrepair.tools.paging import clip
from pracrepair.tools.source_tools import one_line

_SYNTAX = {
    "IF": ("if_statement",),
    "FOR": ("for_statement", "enhanced_for_statement"),
    "WHILE": ("while_statement", "enhanced_for_statement"),
    "DO": ("do_statement",),
    "SWITCH": ("switch_expression",),
    "TRY": ("try_statement", "try_with_resources_statement"),
    "BREAK": ("break_statement",),
    "CONTINUE": ("continue_statement",),
    "RETURN": ("return_statement",),
    "METHOD": ("lambda_expression",),
    "UNKNOWN": ("switch_expression",),
    "assert": ("assert_statement",),
    "<operator>.throw": ("throw_statement",),
    "<operator>.conditional": ("ternary_expression",),
}
"""The syntax that each of Joern's nodes stands for."""
_ALL_SYNTAX = {"yield_statement", *(kind for kinds in _SYNTAX.values() for kind in kinds)}
_WIDTH = 160


def points_in_graph(file: SourceFile, body: BodyNode) -> Iterator[Node]:
    for node in body.walk():
        kinds = _SYNTAX.get(node.name if node.label in ("CONTROL_STRUCTURE", "CALL") else node.label)
        position = node.position if kinds and node is not body else None
        if kinds and position and (source := enclosing(file, position, kinds)):
            # Joern leaves a switch expression unread.
            yield from points_in_syntax(source) if node.label == "UNKNOWN" else [source]


def points_in_syntax(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in _ALL_SYNTAX:
            yield node
        waiting += (child for child in node.named_children if child.type != "class_body")


def outline(method: Node, points: Iterable[Node]) -> list[str]:
    """One row for each point inside the method and for each of its arms, indented under what holds it."""
    inside = {point for point in points if method.start_byte <= point.start_byte < method.end_byte}
    rows = sorted((row for point in inside for row in _rows(point)), key=lambda row: (row[0].start_byte, -row[1]))
    lines = []
    open_ends: list[int] = []
    for node, end, text in rows:
        while open_ends and open_ends[-1] <= node.start_byte:
            open_ends.pop()
        lines.append(f"{node.start_point[0] + 1} {'  ' * len(open_ends)}{clip(one_line(text), _WIDTH)}")
        open_ends.append(end)
    return lines


def _rows(point: Node) -> Iterator[tuple[Node, int, str]]:
    """Where each row starts, the byte at which its reach ends, and its text."""
    body = point.child_by_field_name("consequence" if point.type == "if_statement" else "body")
    if point.type == "ternary_expression":
        yield point, point.end_byte, f"{text_of(point.child_by_field_name('condition'))} ? ... : ..."
    elif body is None:
        yield point, point.end_byte, text_of(point).removesuffix(";")
    elif point.type == "do_statement":
        yield point, point.end_byte, f"{_label(point)}do ... while {text_of(point.child_by_field_name('condition'))}"
    else:
        chained = point.type == "if_statement" and text_of(_previous(point)) == "else"
        yield point, body.end_byte, f"{'else ' if chained else _label(point)}{_before(point, body)}"
        yield from _arms(point, body)


def _arms(point: Node, body: Node) -> Iterator[tuple[Node, int, str]]:
    otherwise = point.child_by_field_name("alternative")
    if otherwise and otherwise.type != "if_statement":
        yield _previous(otherwise) or otherwise, otherwise.end_byte, "else"
    for clause in point.children:
        if clause.type in ("catch_clause", "finally_clause"):
            yield clause, clause.end_byte, _before(clause, clause.children[-1])
    for case in body.named_children if body.type == "switch_block" else ():
        if labels := [text_of(child) for child in case.children if child.type == "switch_label"]:
            yield case, case.end_byte, ", ".join(labels) + (" ->" if case.type == "switch_rule" else ":")


def _previous(node: Node) -> Node | None:
    before = node.prev_sibling
    while before and before.is_extra:
        before = before.prev_sibling
    return before


def _label(point: Node) -> str:
    labelled = point.parent is not None and point.parent.type == "labeled_statement"
    return f"{text_of(point.parent.children[0])}: " if point.parent and labelled else ""


def _before(node: Node, part: Node) -> str:
    return (node.text or b"")[: part.start_byte - node.start_byte].decode(errors="replace")
