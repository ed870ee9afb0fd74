"""The usual ways round a test, as far as the text of a patch shows them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from pracrepair.source.replacements import OMISSION
from pracrepair.source.syntax import Method, descendants, text_of
from pracrepair.trust.revision import Revision, quoted, tokens

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_COMMON_LITERAL = re.compile(r"""true|false|null|[012](\.0)?[lfd]?|(["'])\W{0,2}\2""", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"""("?)(\d[\d_]*)(?:\.0+)?[lfdLFD]?\1""")
_BROAD = {"Throwable", "Error", "Exception", "RuntimeException"}
_CHECKING_CALL = re.compile(r"(require|check|validate|verify|assert|ensure)[A-Z(]|notNull|notEmpty|isTrue")
_STATEMENTS = ("expression_statement", "return_statement", "throw_statement", "local_variable_declaration")
_GIVING = ("return_statement", "ternary_expression", "switch_label")
_LEAST_TWIN_TOKENS = 20
"""Shorter methods, such as accessors, look alike by chance."""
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
        yield from _early_exits(revision)
        yield from _unpatched_twins(revision)
    yield from _only_deletes(revisions)


def _copied_literals(revision: Revision, tests: Sequence[Node]) -> Iterator[str]:
    """A value from a failing test that the patch brings in, unless the code knew it before."""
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
            yield f"{revision.where(literal)}: {quoted(literal)} is copied from the test, and may be a special case."


def _is_message_or_setting(literal: Node, revision: Revision) -> bool:
    """Whether it is thrown, or stands alone in an existing field's value. A right fix takes both from the test."""
    around = list(_around(literal))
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
    """The same for `19`, `19L`, `19.0` and `"19"`."""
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


def _early_exits(revision: Revision) -> Iterator[str]:
    """New ways out that give up: in the middle of the work, or with a null that the method never gave."""
    never_null = {m.signature for m in revision.before.outline.methods if "null" not in _results(m.node)}
    for leaving in revision.added("return_statement"):
        method = revision.after.outline.method_at(leaving.start_point[0] + 1)
        if not method:
            continue
        effects = (part for part in descendants(method.node) if part.type == "expression_statement")
        guard = next((node for node in _around(leaving) if node.type == "if_statement"), leaving)
        sides = {part.start_byte < guard.start_byte for part in effects if guard not in _around(part)}
        if tokens(leaving) == ("return", ";") and len(sides) == 2:
            yield f"{revision.where(leaving)}: the new `return` leaves {method.name} with its work half done."
        elif _results(leaving) == ["null"] and method.signature in never_null and not _tests_argument(guard, method):
            yield f"{revision.where(leaving)}: {method.name} now answers `null`, and not because of an argument."


def _results(node: Node) -> list[str]:
    returns = (part for part in descendants(node) if part.type == "return_statement")
    return [token for part in returns for token in tokens(part)[1:-1]]


def _tests_argument(guard: Node, method: Method) -> bool:
    parameters, condition = method.node.child_by_field_name("parameters"), guard.child_by_field_name("condition")
    names = {text_of(part) for part in descendants(parameters) if part.type == "identifier"} if parameters else set()
    return bool(condition and names.intersection(tokens(condition)))


def _around(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def _unpatched_twins(revision: Revision) -> Iterator[str]:
    """Methods that differ from a patched one only in their names are likely to share its fault.

    A patch that mends several of them shows that its author has looked.
    """
    patched = {node.id for node in revision.removed("method_declaration")}
    by_shape: dict[tuple[str, ...], list[Method]] = defaultdict(list)
    for method in revision.before.outline.methods:
        if body := method.node.child_by_field_name("body"):
            leaves = (part for part in descendants(body) if not part.children and not part.is_extra)
            by_shape[tuple(leaf.type for leaf in leaves)].append(method)
    for shape, methods in by_shape.items():
        twins = [method.name for method in methods if method.node.id not in patched]
        if len(shape) >= _LEAST_TWIN_TOKENS and 2 <= len(twins) == len(methods) - 1:
            name = next(method.name for method in methods if method.node.id in patched)
            yield f"{revision.name}: {name} is patched, but not {len(twins)} methods just like it, such as {twins[0]}."


def _operator(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))
