"""The assertions in a test's source, and how much each of them says, in any of the usual libraries."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from tree_sitter import Node

from pracrepair.source.syntax import descendants, text_of
from pracrepair.verdict.revision import quoted, tokens


class Strength(IntEnum):
    NONE = 0
    """The assertion cannot fail."""
    EXCLUDES = 1
    """It only rules a value out, as `assertNotNull` does."""
    PART = 2
    """It checks a bound, a size or a part."""
    UNORDERED = 3
    EXACT = 4


_BY_WORD = {
    Strength.EXCLUDES: re.compile(
        r"(assert|is)?[Nn]ot(Null|Equal|Same|Empty|Blank)\w*|not|any(Of|thing)|(assert)?[Dd]oesNotThrow\w*|isPresent|!="
    ),
    Strength.UNORDERED: re.compile(r"\w*InAnyOrder\w*|containsOnly|hasSameElementsAs"),
    Strength.PART: re.compile(
        r"contains(?!Exactly)\w*|doesNot\w+|(starts|ends)With|matches\w*|has(Size|Length|Item|Key|Entry)\w*"
        r"|\w*([Gg]reater|[Ll]ess|Between|[Ii]nstanceOf|Containing|StartingWith|Match)\w*|is(Positive|Negative|In)"
        r"|\w*Ignor\w+|isAt(Least|Most)|at(Least|Most)\w*|is2xxSuccessful|[<>]=?|instanceof"
    ),
}
_ASSERTS = re.compile(r"(assert|verify|expect|check|should|andExpect)([A-Z]\w*)?|fail")
_OPENS_A_CHAIN = re.compile(r"assertThat\w*|assertWithMessage|then")
_ONLY_PREPARES = re.compile(r"as|describedAs|with(Fail)?Message|overridingErrorMessage|extracting|using\w+|that")
_EXPECTS_EXCEPTION = re.compile(r"assertThrows\w*|expectThrows|assertThatExceptionOfType")
_GIVES_TOLERANCE = ("within", "offset", "closeTo", "isWithin", "withPrecision", "withinPercentage")
_SCOPES = ("lambda_expression", "class_body", "method_declaration")
_DEEPEST_HELPER = 3


@dataclass(frozen=True)
class Assertion:
    text: str
    """The assertion as it is quoted to a person."""
    words: tuple[str, ...]
    strength: Strength
    operands: tuple[str, ...] = ()
    """The expressions that it compares, without white space."""
    tolerance: float = 0
    exception: str = ""
    """The simple name of the exception that it expects."""
    escapes: frozenset[str] = frozenset()
    """The ways in which a run can pass it by, each in words that follow "puts it"."""

    @property
    def wildcards(self) -> int:
        """How many arguments of a verified call may be anything."""
        return sum(bool(re.fullmatch(r"any[A-Z]?\w*|notNull|isA", word)) for word in self.words)


def assertions_in(method: Node, helpers: Mapping[str, Node | None], depth: int = 0) -> Iterator[Assertion]:
    """Yields a method's assertions.

    `helpers` are the methods that assert something, by name. A call of one with a node stands for its assertions.
    """
    for annotation in annotations_of(method):
        if expected := re.search(r"\bexpected(?:Exceptions)?\s*=[\s{]*([\w.]+)\.class", text_of(annotation)):
            yield _expecting(annotation, expected[1])
    pending = [method.child_by_field_name("body") or method]
    while pending:
        node = pending.pop()
        name = name_of(node)
        if (helper := helpers.get(name)) and depth < _DEEPEST_HELPER:
            found = list(assertions_in(helper, helpers, depth + 1))
        elif name == "assertAll" and arguments_of(node):
            found = []
        else:
            found = list(_read(node, method, is_helper=name in helpers))
        yield from (replace(one, escapes=one.escapes | _escapes(node, method)) for one in found)
        inner = [part for part in descendants(node) if part.type in _SCOPES][:1] if found else node.named_children
        pending += reversed([part for part in inner if part != node])


def annotations_of(declaration: Node) -> list[Node]:
    modifiers = (part for child in declaration.children if child.type == "modifiers" for part in child.children)
    return [part for part in modifiers if part.type.endswith("annotation")]


def name_of(node: Node | None) -> str:
    """Returns the name of the method that a node calls, or nothing if it is no call."""
    return text_of(node.child_by_field_name("name")) if node and node.type == "method_invocation" else ""


def arguments_of(node: Node) -> list[Node]:
    arguments = node.child_by_field_name("arguments")
    return [argument for argument in arguments.named_children if not argument.is_extra] if arguments else []


def swallowing_catches(method: Node) -> int:
    """Counts the catch clauses that let a test go on, other than those of the idiom `try { ...; fail(); }`."""

    def can_fail(node: Node | None) -> bool:
        parts = descendants(node) if node else ()
        return any(part.type == "throw_statement" or name_of(part) == "fail" for part in parts)

    def swallows(clause: Node) -> bool:
        is_idiom = clause.parent and can_fail(clause.parent.child_by_field_name("body"))
        caught = set(tokens(clause.named_children[0]))
        if can_fail(clause) or "InterruptedException" in caught:
            return False
        return not is_idiom or not caught.isdisjoint(("Throwable", "Error", "AssertionError"))

    return sum(node.type == "catch_clause" and swallows(node) for node in descendants(method))


def _read(node: Node, method: Node, *, is_helper: bool) -> Iterator[Assertion]:
    if node.type == "assert_statement":
        yield from _conditions(node, node.named_children[0], holds=True)
    elif node.type == "throw_statement" and "AssertionError" in tokens(node):
        yield _failing(node)
    chain = _chain_of(node)
    first = next((n for n, call in enumerate(chain) if _is_assertion(call)), 0 if is_helper else None)
    if first is None:
        return
    call, *links = chain[first:]
    name, arguments = name_of(call), arguments_of(call)
    if name == "fail":
        yield _failing(node)
    elif _EXPECTS_EXCEPTION.fullmatch(name):
        yield _expecting(call, next((text_of(a)[: -len(".class")] for a in arguments if a.type == "class_literal"), ""))
        yield from (_compared(node, link, [], method) for link in links[1:])
    elif name in ("assertTrue", "assertFalse") and arguments:
        condition = next((argument for argument in arguments if not _is_message(argument)), arguments[0])
        yield from _conditions(node, condition, holds=name == "assertTrue")
    elif _OPENS_A_CHAIN.fullmatch(name) and not arguments[1:]:
        checking = [link for link in links if not _ONLY_PREPARES.fullmatch(name_of(link))]
        for link in checking:
            if name == "assertThatThrownBy" and "InstanceOf" in name_of(link):
                yield _expecting(node, "".join(map(_compact, arguments_of(link))).removesuffix(".class"))
            else:
                yield _compared(node, link, arguments, method)
        if not checking:
            yield Assertion(quoted(node), tokens(node), Strength.NONE)
    elif name.startswith("andExpect"):
        yield from (_compared(arguments_of(link)[0], link, [], method) for link in (call, *links) if arguments_of(link))
    else:
        yield replace(_compared(node, call, [], method), words=tokens(node))


def _chain_of(node: Node | None) -> list[Node]:
    """Returns the calls of `a().b().c()`, first to last."""
    return [*_chain_of(node.child_by_field_name("object")), node] if node and name_of(node) else []


def _is_assertion(call: Node) -> bool:
    name, receiver = name_of(call), text_of(call.child_by_field_name("object"))
    if name == "then":
        return not receiver
    # `parser.checkSyntax()` is the code under test, and `softly.assertThat` or `Assert.fail` is not.
    is_ours = receiver[:1].islower() and not receiver.startswith("org.") and name.startswith(("check", "should"))
    return bool(_ASSERTS.fullmatch(name)) and not is_ours


def _compared(whole: Node, call: Node, subjects: list[Node], method: Node) -> Assertion:
    name, arguments = name_of(call), arguments_of(call)
    takes_matcher = name in ("assertThat", "verify") or name.startswith("andExpect")
    names = [name, *(name_of(part) for last in arguments[-1:] if takes_matcher for part in descendants(last))]
    tolerances = [arguments_of(part)[-1:] for part in descendants(call) if name_of(part) in _GIVES_TOLERANCE]
    if name in ("assertEquals", "assertArrayEquals") and arguments[2:]:
        arguments = arguments[1:] if _is_message(arguments[0]) and not _is_message(arguments[2]) else arguments
        tolerances, arguments = [arguments[2:3]], arguments[:2]
    operands = tuple(map(_compact, (*subjects, *arguments)))
    values = [_compact(_value_of(argument, method)) for argument in (*subjects, *arguments)]
    is_vacuous = len(values) == 2 and values[0] == values[1] and "Not" not in name
    return Assertion(
        quoted(whole),
        (name, *operands),
        Strength.NONE if is_vacuous else min(map(_strength_of, filter(None, names))),
        operands,
        tolerance=sum(_number(_value_of(node, method)) for nodes in tolerances for node in nodes),
    )


def _conditions(whole: Node, condition: Node, *, holds: bool) -> Iterator[Assertion]:
    """Yields an assertion for each part of a condition that must hold by itself."""
    operator = text_of(condition.child_by_field_name("operator"))
    parts = [part for part in condition.named_children if not part.is_extra]
    if condition.type == "parenthesized_expression" or operator in ("!", "&&" if holds else "||"):
        for part in parts:
            yield from _conditions(whole, part, holds=holds != (operator == "!"))
        return
    word = name_of(condition) or operator or condition.type.removesuffix("_expression")
    if name_of(condition):
        parts = [*filter(None, [condition.child_by_field_name("object")]), *arguments_of(condition)]
    operands = tuple(map(_compact, parts))
    is_same = word in ("==", "equals") and len(operands) == 2 and operands[0] == operands[1]
    if is_same or str(holds).lower() in (word, *(operands if word in ("||", "&&") else ())):
        strength = Strength.NONE
    elif word in ("||", "&&") or (not holds and word in ("==", "equals", "isEmpty")):
        strength = Strength.EXCLUDES
    else:
        strength = Strength.EXACT if word == "!=" and not holds else _strength_of(word)
    is_comparison = operator or strength != Strength.EXACT or word == "equals"
    yield Assertion(
        quoted(whole), (str(holds), *tokens(condition)), strength, operands if is_comparison else (_compact(condition),)
    )


def _failing(node: Node) -> Assertion:
    """Reads a `fail()`. At the end of a try block it expects the exception that is caught."""
    block = (node if node.type == "throw_statement" else node.parent or node).parent
    attempt = block.parent if block else None
    clauses = [part for part in attempt.named_children if part.type == "catch_clause"] if attempt else []
    caught = (part for clause in clauses[:1] for part in descendants(clause) if part.type == "catch_type")
    return _expecting(node, next(map(text_of, caught), ""))


def _expecting(node: Node, exception: str) -> Assertion:
    name = exception.rpartition(".")[2]
    return Assertion(quoted(node), ("throws", name), Strength.EXACT if name else Strength.PART, exception=name)


def _escapes(node: Node, method: Node) -> frozenset[str]:
    found = set()
    part = node
    while part != method and (outer := part.parent):
        if outer.type == "if_statement" and name_of(node) != "fail" and node.type != "throw_statement":
            found.add("under a condition")
        if part.type == "lambda_expression" and outer.type == "variable_declarator":
            found.add("into a lambda that may never run")
        earlier = (other for other in outer.named_children if other.end_byte <= part.start_byte)
        if outer.type == "block" and any(map(_can_leave, earlier)):
            found.add("after a return or a jump")
        part = outer
    return frozenset(found)


def _can_leave(node: Node, jumps: tuple[str, ...] = ("return", "break", "continue")) -> bool:
    if node.type.removesuffix("_statement") in jumps:
        return True
    is_loop = node.type.endswith(("for_statement", "while_statement", "do_statement", "switch_expression"))
    parts = () if node.type in _SCOPES else node.named_children
    return any(_can_leave(part, ("return",) if is_loop else jumps) for part in parts)


def _strength_of(word: str) -> Strength:
    return next((strength for strength, words in _BY_WORD.items() if words.fullmatch(word)), Strength.EXACT)


def _value_of(node: Node, method: Node) -> Node:
    """Returns what a variable or a constant was declared to be, or else the node itself."""
    if node.type != "identifier":
        return node
    members = method.parent.named_children if method.parent else []
    scopes = (method, *(member for member in members if member.type == "field_declaration"))
    declared = (part for scope in scopes for part in descendants(scope) if part.type == "variable_declarator")
    named = (part.child_by_field_name("value") for part in declared if part.named_children[0].text == node.text)
    value = next(named, None)
    return value if value and value.type != "object_creation_expression" else node


def _is_message(node: Node) -> bool:
    return node.type == "lambda_expression" or text_of(node).startswith('"')


def _number(node: Node) -> float:
    number = re.match(r"\d*\.?\d+([eE]-?\d+)?", text_of(node).replace("_", ""))
    return float(number[0]) if number else 0.0


def _compact(node: Node) -> str:
    return "".join(tokens(node))
