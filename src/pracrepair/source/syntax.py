"""The declarations in a Java file, read with tree-sitter: quick, and tolerant of code that does not compile."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

JAVA = Language(tree_sitter_java.language())

_TYPES = ("class", "interface", "enum", "record", "annotation_type")
_METHODS = ("method", "constructor", "compact_constructor", "annotation_type_element")
_DECLARATIONS = Query(
    JAVA,
    f"""
    [{" ".join(f"({kind}_declaration)" for kind in _TYPES)}] @type
    (object_creation_expression (class_body) @type)
    (enum_constant (class_body) @type)
    [{" ".join(f"({kind}_declaration)" for kind in _METHODS)} (static_initializer)] @method
    """,
)


@dataclass(frozen=True)
class Declaration:
    path: str
    owner: str
    """The binary name of the class: its own for a type. Anonymous classes are numbered in source order."""
    name: str
    """A constructor has its class's simple name, and a static initializer is `<clinit>`."""
    line: int
    """The line of its name."""
    first_line: int
    last_line: int
    start: int
    """The offset in characters of the declaration's first annotation or modifier."""
    end: int
    node: Node = field(compare=False, repr=False)


@dataclass(frozen=True)
class Method(Declaration):
    parameters: tuple[str, ...] = ()
    """Simple type names without type arguments, such as `List` and `int[]`."""

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def __str__(self) -> str:
        return f"{self.owner.rpartition('.')[2]}#{self.signature}"


def parse(text: str) -> Tree:
    # Java ends a line at a bare carriage return too, and tree-sitter does not.
    return Parser(JAVA).parse(re.sub(rb"\r(?!\n)", b"\n", text.encode("utf-8", "replace")))


def text_of(node: Node | None) -> str:
    return node.text.decode("utf-8", "replace") if node and node.text else ""


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, in source order."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        pending.extend(reversed(part.children))


def ancestors(node: Node) -> Iterator[Node]:
    """The nodes around a node, the innermost first."""
    while node.parent:
        yield (node := node.parent)


def simple_type(written: str) -> str:
    """Reduces a type to its simple name: `java.util.List<String>...` becomes `List[]`."""
    written = re.sub(r"<.*>|@\S+|\bfinal\b", "", written, flags=re.DOTALL).replace("...", "[]")
    return re.split(r"[.$]", "".join(written.split()))[-1]


class Outline:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._data = text.encode("utf-8", "replace")
        self._ascii = self._data.isascii()
        self.root = parse(text).root_node
        self.imports = [node for node in self.root.children if node.type == "import_declaration"]
        self.package_node = next((node for node in self.root.children if node.type == "package_declaration"), None)
        names = self.package_node.named_children if self.package_node else []
        self.package = next((text_of(node) for node in names if node.type.endswith("identifier")), "")
        self.types: list[Declaration] = []
        self.methods: list[Method] = []
        self._collect()

    def offset(self, byte: int) -> int:
        """The position in the text of a node's byte position."""
        return byte if self._ascii else len(self._data[:byte].decode("utf-8"))

    def method_at(self, line: int) -> Method | None:
        """The innermost method that holds the line."""
        return next((m for m in reversed(self.methods) if m.first_line <= line <= m.last_line), None)

    def declaration_at(self, line: int) -> Declaration | None:
        """The innermost method that holds the line, or else the innermost type."""
        types = (t for t in reversed(self.types) if t.first_line <= line <= t.last_line)
        return self.method_at(line) or next(types, None)

    def _collect(self) -> None:
        captures = QueryCursor(_DECLARATIONS).captures(self.root)
        found = sorted(((n, kind) for kind, nodes in captures.items() for n in nodes), key=lambda f: f[0].start_byte)
        prefix = f"{self.package}." if self.package else ""
        implicit = prefix + self.path.rpartition("/")[2].removesuffix(".java")
        open_types: list[Declaration] = []
        numbers: Counter[tuple[str, str]] = Counter()
        for node, kind in found:
            while open_types and open_types[-1].node.end_byte <= node.start_byte:
                open_types.pop()
            owner = open_types[-1].owner if open_types else implicit
            name = text_of(node.child_by_field_name("name"))
            if kind == "method":
                self.methods.append(Method(self.path, owner, name or "<clinit>", *self._span(node), _parameters(node)))
                continue
            number = ""
            if not name or (node.parent and node.parent.type in ("block", "constructor_body")):
                numbers[owner, name] += 1
                number = str(numbers[owner, name])
            binary = f"{owner}${number}{name}" if open_types or number else prefix + name
            open_types.append(Declaration(self.path, binary, name, *self._span(node)))
            self.types.append(open_types[-1])

    def _span(self, node: Node) -> tuple[int, int, int, int, int, Node]:
        named = node.child_by_field_name("name") or node
        rows = (named.start_point[0] + 1, node.start_point[0] + 1, node.end_point[0] + 1)
        return *rows, self.offset(node.start_byte), self.offset(node.end_byte), node


def _parameters(method: Node) -> tuple[str, ...]:
    compact = method.type == "compact_constructor_declaration"
    holder = method.parent.parent if compact and method.parent else method
    listed = holder.child_by_field_name("parameters") if holder else None
    types = []
    for parameter in listed.named_children if listed else ():
        if parameter.type == "formal_parameter":
            types.append("".join(text_of(parameter.child_by_field_name(part)) for part in ("type", "dimensions")))
        elif parameter.type == "spread_parameter":
            types.append(text_of(next(n for n in parameter.named_children if n.type != "modifiers")) + "[]")
    return tuple(map(simple_type, types))
