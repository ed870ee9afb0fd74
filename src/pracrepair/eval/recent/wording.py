"""Telling a reworded message from a bug. No repair could guess the new words."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from pracrepair.eval.recent.declarations import Member, tokens
from pracrepair.eval.recent.revision import Change
from pracrepair.source.syntax import parse, text_of

_ABOUT_THE_THROW = re.compile(r"to be thrown|Unexpected exception|Expected exception")
_READS_A_MESSAGE = re.compile(r"get(Localized)?Message\b|hasMessage|\b(message|msg)\.(contains|startsWith|endsWith)")


def only_rewords(changes: Iterable[Change]) -> bool:
    """Whether the changes differ only in the message or the class of what they throw."""
    return all(
        change.old and change.new and _without_messages(change.old) == _without_messages(change.new)
        for change in changes
    )


def fails_on_a_message(test_source: str, line: int, failure: str) -> bool:
    """Whether the assertion that failed at this line is about the words of an exception."""
    is_assertion = re.match(r"[\w.]*(Assertion|ComparisonFailure)", failure)
    if not line or not is_assertion or _ABOUT_THE_THROW.search(failure):
        return False
    text = test_source.split("\n")[line - 1]
    point = (line - 1, len(text) - len(text.lstrip()))
    node = parse(test_source).root_node.descendant_for_point_range(point, point)
    while node and not node.type.endswith(("_statement", "_declaration")):
        node = node.parent
    # A message that only explains the assertion comes last, after what is compared.
    statement = re.sub(r",[^,]*getMessage\(\)\s*\);$", "", text_of(node)) if _explains(node) else text_of(node)
    return bool(_READS_A_MESSAGE.search(statement))


def _explains(statement: Node | None) -> bool:
    return text_of(statement).startswith(("assertTrue", "assertFalse", "assertNull", "assertInstanceOf"))


def _without_messages(member: Member) -> list[str]:
    kept: list[str] = []
    pending = [member.node]
    while pending:
        node = pending.pop()
        if node.type == "throw_statement":
            kept.append("throw")
        elif node.type == "method_invocation" and text_of(node.child_by_field_name("name")) == "requireNonNull":
            kept += tokens(text_of(node).partition(",")[0].removesuffix(")"))
        elif node.child_count and node.type != "string_literal":
            pending += reversed(node.children)
        else:
            kept += tokens(text_of(node))
    return kept
