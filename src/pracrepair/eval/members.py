"""Moving methods and fields between two versions of a Java file.

A member is written `Owner#name`, or `Owner#name(int, String)` for one overload. `Owner` is the class's binary name.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from pracrepair.errors import UsageError
from pracrepair.source.syntax import Outline, text_of


@dataclass(frozen=True)
class _Member:
    owner: str
    name: str
    signature: str
    node: Node

    def is_meant_by(self, reference: str) -> bool:
        return reference in (f"{self.owner}#{self.name}", f"{self.owner}#{self.signature}")


def source_path(reference: str) -> str:
    """Where a class or member is declared, from the source root."""
    return re.split(r"[#$]", reference)[0].replace(".", "/") + ".java"


def transplant(text: str, donor: str, references: Iterable[str]) -> str:
    """`text` with the named members as `donor` has them, replaced or added, and with the imports that they need."""
    giver = Outline("", donor)
    newline = "\r\n" if "\r\n" in text else "\n"
    for member in _named(giver, references):
        code = donor[giver.offset(member.node.start_byte) : giver.offset(member.node.end_byte)].replace("\r\n", "\n")
        text = _put(text, member, code, newline)
        for statement in map(text_of, giver.imports):
            if statement not in text and is_used(statement, code):
                taker = Outline("", text)
                anchor = taker.imports[-1] if taker.imports else taker.package_node
                end = taker.offset(anchor.end_byte) if anchor else 0
                text = text[:end] + newline + statement + text[end:]
    return text


def remove(text: str, references: Iterable[str]) -> str:
    """`text` without the named members, their comments, and the imports that only they used."""
    outline = Outline("", text)
    return without_nodes(outline, text, [member.node for member in _named(outline, references)])


def without_nodes(outline: Outline, text: str, nodes: Iterable[Node]) -> str:
    """Removes members as `remove` does, given as nodes that were found in the outline of `text`."""
    for node in sorted(nodes, key=lambda found: -found.start_byte):
        before = node.prev_sibling
        while before and before.type.endswith("comment"):
            before = before.prev_sibling
        assert before  # The brace that opens the class, at the least.
        text = text[: outline.offset(before.end_byte)] + text[outline.offset(node.end_byte) :]
    for statement in map(text_of, outline.imports):
        rest = re.sub(re.escape(statement) + r"\r?\n?", "", text)
        if not statement.endswith("*;") and not is_used(statement, rest):
            text = rest
    return text


def _put(text: str, member: _Member, code: str, newline: str) -> str:
    outline = Outline("", text)
    for old in _members(outline):
        if (old.owner, old.signature) == (member.owner, member.signature):
            start, end = outline.offset(old.node.start_byte), outline.offset(old.node.end_byte)
            return text[:start] + code.replace("\n", newline) + text[end:]
    owner = next(declared for declared in outline.types if declared.owner == member.owner)
    end = len(text[: owner.end - 1].rstrip())
    indent = " " * (owner.node.start_point[1] + 4)
    added = textwrap.indent(textwrap.dedent(" " * member.node.start_point[1] + code), indent)
    return text[:end] + f"\n\n{added}".replace("\n", newline) + text[end:]


def is_used(import_statement: str, code: str) -> bool:
    name = import_statement.removesuffix(";").rpartition(".")[2]
    return re.search(rf"\b{re.escape(name)}\b", code) is not None


def _named(outline: Outline, references: Iterable[str]) -> Iterator[_Member]:
    members = list(_members(outline))
    for reference in references:
        found = [member for member in members if member.is_meant_by(reference)]
        if not found:
            raise UsageError(f"{source_path(reference)} does not declare {reference}. Check the name.")
        yield from found


def _members(outline: Outline) -> Iterator[_Member]:
    for method in outline.methods:
        yield _Member(method.owner, method.name, method.signature, method.node)
    for declared in outline.types:
        body = declared.node.child_by_field_name("body")
        for node in body.named_children if body else ():
            if node.type == "field_declaration" and (declarator := node.child_by_field_name("declarator")):
                name = text_of(declarator.child_by_field_name("name"))
                yield _Member(declared.owner, name, name, node)
