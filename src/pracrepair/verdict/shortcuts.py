"""The usual ways round a test, as far as the text of a patch shows them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from pracrepair.source.replacements import OMISSION
from pracrepair.source.syntax import ancestors, descendants, text_of
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.verdict.revision import Revision, quoted, tokens

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_COMMON_LITERAL = re.compile(r"""true|false|null|[012](\.0)?[lfd]?|(["'])\W{0,2}\2""", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"""("?)(\d[\d_]*)(?:\.0+)?[lfdLFD]?\1""")
_BROAD = {"Throwable", "Error", "Exception", "RuntimeException"}
_CHECKING_CALL = re.compile(r"(require|check|validate|verify|assert|ensure)[A-Z(]|notNull|notEmpty|isTrue")
_GIVING = ("return_statement", "ternary_expression", "switch_label")


def shortcuts_in(revisions: Sequence[Revision], tests: Sequence[Node], failures: str) -> Iterator[Doubt]:
    """Yields a doubt for each way round the tests that a patch's text shows.

    `tests` is the code of the failing tests, and `failures` the text of their stack traces.
    """
    for revision in revisions:
        yield from _copied_literals(revision, tests)
        yield from _swallowed_exceptions(revision, failures)
        yield from _removed_checks(revision)
        yield from _omissions(revision)
        yield from _dead_code(revision)
    yield from _only_deletes(revisions)


def _copied_literals(revision: Revision, tests: Sequence[Node]) -> Iterator[Doubt]:
    """Yields a doubt for each value that the patch takes from a failing test, unless the code knew it before."""
    older = _literals([revision.before.outline.root])
    changed = _literals(revision.removed("method_declaration", "constructor_declaration"))
    copied = _values(_literals(tests)) - _values(changed)
    # A special case is suspect even if the file has its value for some other purpose.
    new_as_a_case = copied - _values(filter(_is_tested_or_returned, older))
    new_to_the_file = copied - _values(older)
    holders = revision.added("binary_expression", "method_invocation", "_literal", *_GIVING)
    for literal in dict.fromkeys(_literals(holders)):
        if _COMMON_LITERAL.fullmatch(text_of(literal)):
            continue
        if _is_tested_or_returned(literal):
            suspect = _value(literal) in new_as_a_case
        else:
            suspect = _value(literal) in new_to_the_file and not _is_message_or_setting(literal, revision)
        if suspect:
            yield _about(DoubtKind.COPIED_VALUE, revision, literal)


def _is_message_or_setting(literal: Node, revision: Revision) -> bool:
    """Whether a literal is thrown, or is an existing field's whole value. A right fix takes both from the test."""
    around = list(ancestors(literal))
    if any(node.type == "throw_statement" for node in around):
        return True
    in_a_list = around[0].type in ("argument_list", "array_initializer") and around[0].named_child_count > 1
    older = {_field_name(field) for field in revision.removed("field_declaration")}
    return not in_a_list and any(node.type == "field_declaration" and _field_name(node) in older for node in around)


def _field_name(field: Node) -> str:
    declarator = field.child_by_field_name("declarator")
    return text_of(declarator and declarator.child_by_field_name("name"))


def _literals(nodes: Sequence[Node]) -> list[Node]:
    return [part for node in nodes for part in descendants(node) if part.type.endswith("_literal")]


def _values(literals: Iterable[Node]) -> set[str]:
    return set(map(_value, literals))


def _value(literal: Node) -> str:
    """Returns a literal's value, which is the same for `19`, `19L`, `19.0` and `"19"`."""
    number = _WHOLE_NUMBER.fullmatch(text_of(literal))
    return number[2].replace("_", "") if number else text_of(literal)


def _is_tested_or_returned(literal: Node) -> bool:
    holder = literal.parent
    while holder and holder.type in ("unary_expression", "parenthesized_expression", "argument_list"):
        holder = holder.parent
    if holder and holder.type == "method_invocation":
        return bool(re.match(r"equals|contains|startsWith|endsWith", text_of(holder.child_by_field_name("name"))))
    if holder and holder.type == "binary_expression":
        return _operator(holder) in ("==", "!=")
    return bool(holder and holder.type in _GIVING)


def _swallowed_exceptions(revision: Revision, failures: str) -> Iterator[Doubt]:
    """Yields a doubt for each new handler that throws nothing, for any exception or for one that the failures name."""
    quiet = (handler for handler in revision.removed("catch_clause") if not _throws(handler))
    older = [tokens(caught) for handler in quiet for caught in _caught(handler)]
    for handler in revision.added("catch_clause"):
        for caught in () if _throws(handler) else _caught(handler):
            name = text_of(caught).rpartition(".")[2]
            if tokens(caught) not in older and (name in _BROAD or name in failures):
                yield Doubt(kind=DoubtKind.SWALLOWED_EXCEPTION, subject=name, place=revision.where(handler))


def _caught(handler: Node) -> list[Node]:
    return next(part for part in descendants(handler) if part.type == "catch_type").named_children


def _throws(node: Node) -> bool:
    return any(part.type == "throw_statement" for part in descendants(node))


def _removed_checks(revision: Revision) -> Iterator[Doubt]:
    def checks(nodes: list[Node]) -> list[Node]:
        calls = ((node, text_of(node.child_by_field_name("name")) + "(") for node in nodes)
        return [node for node, name in calls if node.type != "method_invocation" or _CHECKING_CALL.match(name)]

    kinds = ("throw_statement", "assert_statement", "method_invocation")
    gone = checks(revision.removed(*kinds))
    if len(gone) > len(checks(revision.added(*kinds))):
        yield Doubt(kind=DoubtKind.REMOVED_CHECK, subject=quoted(gone[0]), place=revision.name)


def _omissions(revision: Revision) -> Iterator[Doubt]:
    for comment in revision.added("comment"):
        if OMISSION.search(text_of(comment)):
            yield _about(DoubtKind.OMISSION, revision, comment)


def _only_deletes(revisions: Sequence[Revision]) -> Iterator[Doubt]:
    """Statements or conditions. A dropped `!` or `- 1` is a change like any other."""
    old = [token for revision in revisions for token in tokens(revision.before.outline.root)]
    new = [token for revision in revisions for token in tokens(revision.after.outline.root)]
    remaining = iter(old)
    if all(token in remaining for token in new) and any(old.count(end) > new.count(end) for end in (";", "&&", "||")):
        yield Doubt(kind=DoubtKind.ONLY_DELETES)


def _dead_code(revision: Revision) -> Iterator[Doubt]:
    """New code that cannot matter, whatever the input."""
    for node in revision.added("binary_expression", "parenthesized_expression"):
        operands = [tokens(part) for part in node.named_children]
        decides = _operator(node) in ("&&", "||") or (node.parent and node.parent.type == "if_statement")
        is_with_itself = _operator(node) in _COMPARISONS and operands[0] == operands[-1]
        if is_with_itself or (decides and {("true",), ("false",)}.intersection(operands)):
            yield _about(DoubtKind.CONSTANT_CONDITION, revision, node)
    for node in revision.added("assignment_expression"):
        left, right = (tokens(part) for part in (node.named_children[0], node.named_children[-1]))
        if (_operator(node), right) in (("=", left), ("+=", ("0",)), ("-=", ("0",)), ("*=", ("1",))):
            yield _about(DoubtKind.NO_EFFECT, revision, node)


def _about(kind: DoubtKind, revision: Revision, node: Node) -> Doubt:
    return Doubt(kind=kind, subject=quoted(node), place=revision.where(node))


def _operator(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))
