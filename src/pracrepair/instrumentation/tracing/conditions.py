"""What one jump in the bytecode says about a condition in the source.

javac marks the jump after each left operand of `&&` and `||`, and the last jump with the whole condition.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from pracrepair.instrumentation.tracing.sites import Site
from pracrepair.source.syntax import text_of


@dataclass(frozen=True)
class Condition:
    site: Site
    ends: tuple[int, ...]
    """The bytes at which the condition ends, with and without its parentheses."""
    operand: str
    """The operand that this jump tests."""
    negated: bool
    """Whether that operand is true when this condition is false."""
    decides: tuple[bool | None, bool | None]
    """The outcome of the site's whole condition if this one is false, and if it is true. None leaves it open."""


def conditions_of(site: Site) -> Iterator[Condition]:
    if site.node.type == "assert_statement":  # Its jumps test whether assertions are enabled as well.
        return
    marked = [site.condition]
    for node in site.nodes():
        if _operator(node) in ("&&", "||"):
            marked.append(node.child_by_field_name("left"))
        elif node.type == "ternary_expression":
            marked += map(node.child_by_field_name, ("condition", "consequence", "alternative"))
    taken: set[int] = set()
    for node in filter(None, marked):
        if ends := tuple({layer.end_byte for layer in _layers(node)} - taken):
            taken.update(ends)
            operand, negated = _last_operand(node)
            decides = _decision(node, False, site.condition), _decision(node, True, site.condition)
            yield Condition(site, ends, " ".join(text_of(operand).split()), negated, decides)


def bare(node: Node) -> Node:
    """The expression without its parentheses."""
    return _layers(node)[-1]


def _layers(node: Node) -> list[Node]:
    layers = [node]
    while layers[-1].type == "parenthesized_expression":
        layers.append(next(child for child in layers[-1].named_children if not child.is_extra))
    return layers


def _operator(node: Node) -> str:
    return "?" if node.type == "ternary_expression" else text_of(node.child_by_field_name("operator"))


def _last_operand(node: Node) -> tuple[Node, bool]:
    node = bare(node)
    name = {"&&": "right", "||": "right", "?": "alternative", "!": "operand"}.get(_operator(node))
    inner = node.child_by_field_name(name) if name else None
    if not inner or (name == "operand" and _operator(bare(inner)) not in ("&&", "||", "?")):
        return node, False
    operand, negated = _last_operand(inner)
    return operand, negated != (name == "operand")


def _decision(node: Node, value: bool, whole: Node | None) -> bool | None:
    while whole and node != whole and (parent := node.parent):
        operator = _operator(parent)
        if operator == "!":
            value = not value
        elif operator in ("&&", "||"):
            if node == parent.child_by_field_name("left") and value == (operator == "&&"):
                return None
        elif parent.type != "parenthesized_expression" and (operator != "?" or node == parent.named_children[0]):
            return None
        node = parent
    return value if node == whole else None
