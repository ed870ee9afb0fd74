"""Static tools that need only the files, and so never wait for the graph."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, TypeVar

from pydantic import Field
from tree_sitter import Node

from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.errors import BadReference
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Declaration, Method, simple_type, text_of
from pracrepair.tools.definition import MethodName, Page, Tool
from pracrepair.tools.listings import constant_of
from pracrepair.tools.paging import CODE_PAGES, clip, paged

_Found = TypeVar("_Found", bound=Declaration)

_MEMBER_WIDTH = 200
_AROUND = 20
_ANCESTORS = 12
_CLASS_DOCUMENTATION = 12


@Tool
def get_imports_of_path(graph: CodeGraph, path: str, page: Page = 1) -> str:
    """A Java file's package and imports. The file's name is enough."""
    file = graph.sources.file(path)
    outline = file.outline
    package = f"package {outline.package}" if outline.package else "default package"
    return paged(f"{file.path} ({package})", [one_line(text_of(i)) for i in outline.imports] or ["No imports."], page)


@Tool
def find_class(graph: CodeGraph, name: str, page: Page = 1) -> str:
    """Find the project's classes by name or part of it."""
    found = graph.sources.types(name) if name.strip() else []
    heading = f"Classes named {name}:"
    if not found:
        everything = [declared for file in graph.sources for declared in file.outline.types if declared.name]
        heading, found = _near(name, everything, "class")
    return paged(heading, (f"{t.owner} {t.path}:{t.line}" for t in _main_first(graph.sources, found)), page)


@Tool
def find_method(graph: CodeGraph, name: str, page: Page = 1) -> str:
    """Find the project's methods by name, part of it, or Class#method."""
    try:
        heading, found = f"Methods named {name}:", graph.sources.methods(name)
    except BadReference:
        if not name.strip().isidentifier():
            raise
        heading, found = _near(name, [method for file in graph.sources for method in file.outline.methods], "method")
    lines = []
    path = ""
    for method in _main_first(graph.sources, found):
        if method.path != path:
            lines.append(path := method.path)
        lines.append(f"  {method.line} {method}{constant_of(method)}")
    return paged(heading, lines, page)


@Tool
def get_definition_of_class(graph: CodeGraph, name: str, page: Page = 1) -> str:
    """A class's documentation, supertypes, fields and method signatures."""
    found = graph.sources.types(name) if name.strip() else []
    if not found:
        raise BadReference(f"The project has no class {name}. Try find_class; library classes are not searched.")
    if len(found) > 1:
        raise BadReference(f"{name} is ambiguous. Choose from {'; '.join(each.owner for each in found[:12])}.")
    [declared] = found
    node = declared.node
    body = node.child_by_field_name("body") or node
    said = _documentation(node)
    if len(said) > _CLASS_DOCUMENTATION + 1:
        said[_CLASS_DOCUMENTATION:] = [f"* [{len(said) - _CLASS_DOCUMENTATION} more lines]"]
    lines = [*said, f"{declared.line} {_header(node) if declared.name else 'anonymous class'}"]
    lines += (f"{_line(member)}   {clip(_header(member), _MEMBER_WIDTH)}" for member in members(body))
    return paged(f"{declared.owner} {_place(declared)}", lines, page)


@Tool
def get_definition_of_method(graph: CodeGraph, method: MethodName, page: Page = 1) -> str:
    """A method's signature and documentation, for each overload."""
    lines = []
    for found in graph.sources.methods(method):
        lines += [heading_of(found), *_documentation(found.node), _header(found.node)]
    return paged(lines[0], lines[1:], page)


@Tool
def get_code_of_method(
    graph: CodeGraph,
    method: MethodName,
    page: Page = 1,
    line: Annotated[int | None, Field(description="Only the code around this line")] = None,
) -> str:
    """A method's source with line numbers, for each overload."""
    if line is not None:
        found = graph.sources.method(method, line)
        if not found.first_line <= line <= found.last_line:
            raise BadReference(f"Line {line} is not in {found}. Choose from {found.first_line}-{found.last_line}.")
        rows = list(_numbered(graph.sources[found.path], found))
        middle = line - found.first_line
        near = rows[max(0, middle - _AROUND) : middle + _AROUND + 1]
        return paged(heading_of(found) + (f", around line {line} only" if near != rows else ""), near, page)
    lines = []
    for found in graph.sources.methods(method):
        lines += [heading_of(found), *_numbered(graph.sources[found.path], found)]
    return paged(lines[0], lines[1:], page, CODE_PAGES)


def heading_of(method: Method) -> str:
    return f"{method}{constant_of(method)} {_place(method)}"


def one_line(text: str) -> str:
    return re.sub(r"\s*[\r\n]\s*", " ", text.strip())


def _place(declared: Declaration) -> str:
    return f"{declared.path}:{declared.first_line}-{declared.last_line}"


def _numbered(file: SourceFile, method: Method) -> Iterator[str]:
    """Yields a method's numbered lines, with the file's own indentation so that an edit can quote them."""
    return (f"{n} {file.quote(n)}".rstrip() for n in range(method.first_line, method.last_line + 1))


def _near(name: str, known: list[_Found], noun: str) -> tuple[str, list[_Found]]:
    word = re.split(r"[.$]", name.strip())[-1].lower()
    if partial := [each for each in known if word in each.name.lower()]:
        return f"No {noun} is named {name}. These names contain it:", partial
    close = difflib.get_close_matches(word, {each.name.lower() for each in known}, n=3, cutoff=0.7)
    if similar := [each for each in known if each.name.lower() in close]:
        return f"No {noun} is named {name}. These names are similar:", similar
    return f"No {noun} in the project has a name like {name}. Libraries are not searched.", []


def _main_first(sources: Sources, found: Sequence[_Found]) -> list[_Found]:
    return sorted(found, key=lambda each: (sources[each.path].role == "test", each.path, each.line))


def ancestors(sources: Sources, path: str, owner: str) -> Iterator[Declaration]:
    """Finds the supertypes by name alone, so a name that several of the project's types share ends the search there."""
    known = [declared for declared in sources[path].outline.types if declared.owner == owner]
    for declared in known:
        for clause in declared.node.children:
            if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                written = clause.named_children[-1]
                for name in map(text_of, written.named_children if written.type == "type_list" else [written]):
                    named = sources.types(simple_type(name))
                    if len(named) == 1 and named[0] not in known and len(known) <= _ANCESTORS:
                        known += named
                        yield named[0]


def members(body: Node) -> Iterator[Node]:
    for child in body.named_children:
        if child.type == "enum_body_declarations":
            yield from members(child)
        elif not child.is_extra:
            yield child


def _line(member: Node) -> int:
    return (member.child_by_field_name("name") or member).start_point[0] + 1


def _header(node: Node) -> str:
    """A declaration without its body."""
    if node.type in ("static_initializer", "block"):
        return "static {...}" if node.type == "static_initializer" else "{...}"
    body = node.child_by_field_name("body")
    text = (node.text or b"")[: body.start_byte - node.start_byte if body else None]
    return one_line(text.decode(errors="replace")).removesuffix(";")


def _documentation(node: Node) -> list[str]:
    """The Javadoc before a declaration, without its stars, blank lines and paragraph tags."""
    before = node.prev_sibling
    marked: list[str] = []
    while before and before.type == "line_comment":
        if text_of(before).startswith("///"):
            marked.insert(0, text_of(before)[3:])
        before = before.prev_sibling
    if not marked and text_of(before).startswith("/**"):
        marked = [re.sub(r"^\s*\*", "", line) for line in text_of(before)[3:-2].splitlines()]
    lines = (re.sub(r"</?p>", "", line) for line in marked)
    return [f"* {line.strip()}" for line in lines if line.strip()]
