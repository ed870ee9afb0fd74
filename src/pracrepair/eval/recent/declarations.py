"""The members of a Java file's named classes, as units that can be compared between two releases."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from pracrepair.source.syntax import Outline, text_of

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|[\w$]+|\S', re.DOTALL)
_TEST_ANNOTATION = re.compile(r"@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate)\b")
_FIELDS = ("field_declaration", "constant_declaration")


@dataclass(frozen=True)
class Member:
    owner: str
    name: str
    reference: str
    """`pkg.Class#field`, `pkg.Class#method(types)`, or `pkg.Class$Nested` for a whole class."""
    node: Node

    @cached_property
    def code(self) -> str:
        return text_of(self.node)

    @cached_property
    def words(self) -> frozenset[str]:
        """The names that it may refer to. JUnit refers to some methods by a string."""
        return frozenset(re.findall(r"[\w$]+", " ".join(tokens(self.code))))

    @property
    def modifiers(self) -> str:
        return next((text_of(child) for child in self.node.children if child.type == "modifiers"), "")

    @property
    def is_method(self) -> bool:
        return self.reference.endswith(")") and self.name != "<clinit>"

    @property
    def is_class(self) -> bool:
        return "#" not in self.reference

    @property
    def is_test(self) -> bool:
        if not self.is_method:
            return False
        is_junit3 = self.name.startswith("test") and self.reference.endswith("()") and self.modifiers == "public"
        return is_junit3 or bool(_TEST_ANNOTATION.search(self.modifiers))

    @property
    def test_id(self) -> str:
        return f"{self.owner}#{self.name}"


def tokens(code: str) -> list[str]:
    """Returns the tokens without comments, and without the modifiers that releases add and drop in passing."""
    found = (token for token in _TOKEN.findall(code.replace("@Override", "")) if not token.startswith(("//", "/*")))
    return [token for token in found if token not in ("final", "public")]


def members_of(outline: Outline) -> dict[str, Member]:
    """Returns a file's members by reference, in order. A class comes before its own members."""
    methods = {method.node.id: method for method in outline.methods}

    def walk(parent: Node, owner: str) -> Iterator[Member]:
        for node in parent.named_children:
            name = text_of((node.child_by_field_name("declarator") or node).child_by_field_name("name"))
            if method := methods.get(node.id):
                yield Member(owner, method.name, f"{owner}#{method.signature}", node)
            elif node.type in (*_FIELDS, "enum_constant"):
                yield Member(owner, name, f"{owner}#{name}", node)
            elif node.type == "enum_body_declarations":
                yield from walk(node, owner)
            elif name and (body := node.child_by_field_name("body")):
                binary = f"{owner}${name}" if owner else f"{outline.package}.{name}".removeprefix(".")
                yield Member(owner, name, binary, node)
                yield from walk(body, binary)

    found: dict[str, Member] = {}
    for member in walk(outline.root, ""):
        found.setdefault(member.reference, member)  # Static initializers share a name, and the first stands for them.
    return found
