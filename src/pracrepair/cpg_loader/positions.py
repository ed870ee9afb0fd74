"""Joern's positions in terms of the file's own syntax tree. It counts UTF-16 units from 1, tree-sitter bytes from 0."""

from collections.abc import Collection

from tree_sitter import Node

from pracrepair.source.sources import SourceFile

Position = tuple[int, int]
"""Line and column, as Joern gives them."""


def position_of(file: SourceFile, node: Node) -> Position:
    row, byte = node.start_point
    before = file.lines[row].encode()[:byte].decode(errors="ignore")
    return row + 1, len(before.encode("utf-16-le")) // 2 + 1


def enclosing(file: SourceFile, position: Position, kinds: Collection[str]) -> Node | None:
    """The innermost node of one of these kinds around a position."""
    line, column = position
    before = file.lines[line - 1].encode("utf-16-le")[: 2 * (column - 1)].decode("utf-16-le", "ignore")
    byte = len(before.encode())
    return climb(file.outline.root.descendant_for_point_range((line - 1, byte), (line - 1, byte + 1)), kinds)


def climb(node: Node | None, kinds: Collection[str]) -> Node | None:
    while node and node.type not in kinds:
        node = node.parent
    return node
