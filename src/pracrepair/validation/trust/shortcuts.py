"""The usual ways round a test, as far as the text of a patch shows them."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from pracrepair.project.replacements import OMISSION
from pracrepair.project.syntax import text_of
from pracrepair.validation.trust.revision import Revision, descendants, quoted, tokens

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_COMMON_LITERAL = re.compile(r"""true|false|null|[012](\.0)?[lfd]?|(["'])\W{0,2}\2""", re.IGNORECASE)
_BROAD = {"Throwable", "Error", "Exception", "RuntimeException"}
_CHECKING_CALL = re.compile(r"(require|check|validate|verify|assert|ensure)[A-Z(]|notNull|notEmpty|isTrue")
_STATEMENTS = ("expression_statement", "return_statement", "throw_statement", "local_variable_declaration")
_GIVING = ("return_statement", "ternary_expression", "switch_label")
_LARGE = 8
"""So many statements fewer make a large deletion."""


def shortcuts_in(revisions: Sequence[Revision], tests: Sequence[Node], failures: str) -> Iterator[str]:
    """`tests` is the code of the failing tests, and `failures` the text of their stack traces."""
    for revision in revisions:
        yield from _copied_literals(revision, tests)
        yield from _swallowed_exceptions(revision, failures)
        yield from _removed_checks(revision)
        yield from _deletions(revision)
        yield from _dead_code(revision)
    yield from _only_deletes(revisions)


def _copied_literals(revision: Revision, tests: Sequence[Node]) -> Iterator[str]:
    """A value from a failing test that the patch looks for or gives back, unless the code knew it before."""
    older = (part for part in descendants(revision.before.outline.root) if part.type.endswith("_literal"))
    known = {text_of(literal) for literal in older if _is_tested_or_returned(literal)}
    changed = revision.removed("method_declaration", "constructor_declaration")
    copied = _literals(tests) - known - _literals(changed)
    holders = revision.added("binary_expression", "method_invocation", *_GIVING)
    for literal in dict.fromkeys(part for holder in holders for part in descendants(holder)):
        text = text_of(literal)
        if text in copied and not _COMMON_LITERAL.fullmatch(text) and _is_tested_or_returned(literal):
            yield f"{revision.where(literal)}: {quoted(literal)} is copied from the test, and may be a special case."


def _literals(nodes: Sequence[Node]) -> set[str]:
    return {text_of(part) for node in nodes for part in descendants(node) if part.type.endswith("_literal")}


def _is_tested_or_returned(literal: Node) -> bool:
    holder = literal.parent
    while holder and holder.type in ("unary_expression", "parenthesized_expression", "argument_list"):
        holder = holder.parent
    if holder and holder.type == "method_invocation":
        return bool(re.match(r"equals|contains|startsWith|endsWith", text_of(holder.child_by_field_name("name"))))
    if holder and holder.type == "binary_expression":
        return _operator(holder) in ("==", "!=")
    return bool(holder and holder.type in _GIVING)


def _swallowed_exceptions(revision: Revision, failures: str) -> Iterator[str]:
    """A new handler that throws nothing, for any exception or for one that the failures name."""
    quiet = (handler for handler in revision.removed("catch_clause") if not _throws(handler))
    older = [tokens(caught) for handler in quiet for caught in _caught(handler)]
    for handler in revision.added("catch_clause"):
        for caught in () if _throws(handler) else _caught(handler):
            name = text_of(caught).rpartition(".")[2]
            if tokens(caught) not in older and (name in _BROAD or name in failures):
                yield f"{revision.where(handler)}: {name} is caught and swallowed, which may only hide the failure."


def _caught(handler: Node) -> list[Node]:
    return next(part for part in descendants(handler) if part.type == "catch_type").named_children


def _throws(node: Node) -> bool:
    return any(part.type == "throw_statement" for part in descendants(node))


def _removed_checks(revision: Revision) -> Iterator[str]:
    def checks(nodes: list[Node]) -> list[Node]:
        calls = ((node, text_of(node.child_by_field_name("name")) + "(") for node in nodes)
        return [node for node, name in calls if node.type != "method_invocation" or _CHECKING_CALL.match(name)]

    kinds = ("throw_statement", "assert_statement", "method_invocation")
    gone = checks(revision.removed(*kinds))
    if len(gone) > len(checks(revision.added(*kinds))):
        yield f"{revision.name}: the check {quoted(gone[0])} was removed."


def _deletions(revision: Revision) -> Iterator[str]:
    fewer = len(revision.removed(*_STATEMENTS)) - len(revision.added(*_STATEMENTS))
    if fewer >= _LARGE:
        yield f"{revision.name} has {fewer} statements fewer. The tests may not need all that its users do."
    for comment in revision.added("comment"):
        if OMISSION.search(text_of(comment)):
            yield f"{revision.where(comment)}: the comment {quoted(comment)} seems to stand for code that was left out."


def _only_deletes(revisions: Sequence[Revision]) -> Iterator[str]:
    """Statements or conditions. A dropped `!` or `- 1` is a change like any other."""
    old = [token for revision in revisions for token in tokens(revision.before.outline.root)]
    new = [token for revision in revisions for token in tokens(revision.after.outline.root)]
    remaining = iter(old)
    if all(token in remaining for token in new) and any(old.count(end) > new.count(end) for end in (";", "&&", "||")):
        yield "The patch only takes code away. That code may serve a case which no test has."


def _dead_code(revision: Revision) -> Iterator[str]:
    """New code that cannot matter, whatever the input."""
    for node in revision.added("binary_expression", "parenthesized_expression"):
        operands = [tokens(part) for part in node.named_children]
        decides = _operator(node) in ("&&", "||") or (node.parent and node.parent.type == "if_statement")
        if decides and {("true",), ("false",)}.intersection(operands):
            yield f"{revision.where(node)}: {quoted(node)} has a constant in place of a condition."
        elif _operator(node) in _COMPARISONS and operands[0] == operands[-1]:
            yield f"{revision.where(node)}: {quoted(node)} compares a value with itself."
    for node in revision.added("assignment_expression"):
        left, right = (tokens(part) for part in (node.named_children[0], node.named_children[-1]))
        if (_operator(node), right) in (("=", left), ("+=", ("0",)), ("-=", ("0",)), ("*=", ("1",))):
            yield f"{revision.where(node)}: {quoted(node)} has no effect."


def _operator(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))
