"""How a variable's writes and reads are shown."""

import re
from collections.abc import Iterator

from tree_sitter import Query, QueryCursor

from pracrepair.cpg_loader.body import BodyNode
from pracrepair.cpg_loader.code_graph import CodeGraph
from pracrepair.cpg_loader.def_use import ENTRY, DefUse, Write, variable_name
from pracrepair.errors import BadReference
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import JAVA, Method, text_of

_IDENTIFIERS = Query(JAVA, "(identifier) @name")


def describe_def_use(graph: CodeGraph, method: Method, variable: str) -> list[str]:
    file = graph.sources[method.path]
    word = variable.rpartition(".")[2]
    mentions = _mentions(method, word)
    body = graph.body(method)
    names = _names(body) if body else []
    name = next((name for name in (variable, f"this.{variable}") if name in names), None)
    if not name and not mentions:
        known = ", ".join(names[:40]) or "none that was analysed"
        raise BadReference(f"{method} does not use a variable {variable}. It uses {known}.")
    lines: list[str] = []
    if body and name:
        reads = DefUse(file, body, name).reads
        lines += _writes_and_reads(file, reads)
        if name.startswith("this."):
            lines += _used_elsewhere(graph, method, name)
        seen = (node for node in body.walk() if node.name == word)
        mentions -= {node.line for node in seen}
    if mentions:
        lines.append("Not analysed, so writes and reads may be missing. The name also occurs at:")
        lines += (_quote(file, line) for line in sorted(mentions))
    return lines


def _writes_and_reads(file: SourceFile, reads: dict[Write, set[int]]) -> Iterator[str]:
    for write, reached in sorted(reads.items()):
        onward = f"read at {', '.join(map(str, sorted(reached)))}" if reached else "no read found in this method"
        if write == ENTRY:
            yield f"value on entry -> {onward}"
        elif write.kind == "parameter":
            yield f"{write.line} parameter -> {onward}"
        else:
            yield f"{_quote(file, write.line)}{' (an element)' if write.kind == 'element' else ''} -> {onward}"
    if unquoted := set().union(*reads.values()) - {write.line for write in reads if write.kind != "parameter"}:
        yield "Reads:"
        yield from (_quote(file, line) for line in sorted(unquoted))


def _used_elsewhere(graph: CodeGraph, method: Method, name: str) -> Iterator[str]:
    file = graph.sources[method.path]
    word = re.compile(rf"\b{re.escape(name.rpartition('.')[2])}\b")
    found: dict[int, Method] = {}
    readers: list[str] = []
    for other in file.outline.methods:
        if other.owner == method.owner and other != method and word.search(file.text, other.start, other.end):
            body = graph.body(other)
            writes = DefUse(file, body, name).reads if body else {}
            found |= {write.line: other for write in writes if other.first_line <= write.line <= other.last_line}
            readers += [other.name] if any(writes.values()) else []
    if found:
        yield "Also written by other methods of the class:"
        yield from (f"{_quote(file, line)} (in {other.name})" for line, other in sorted(found.items()))
    if readers:
        yield f"Also read in: {', '.join(dict.fromkeys(readers))}"


def _names(body: BodyNode) -> list[str]:
    names = (
        node.name if node.label in ("METHOD_PARAMETER_IN", "LOCAL") else variable_name(node) for node in body.walk()
    )
    return [name for name in dict.fromkeys(names) if re.fullmatch(r"\w[\w$.]*", name) and name not in ("this", "super")]


def _mentions(method: Method, word: str) -> set[int]:
    """The lines on which the source has the word as the name of a variable."""
    lines = set()
    for node in QueryCursor(_IDENTIFIERS).captures(method.node).get("name", []):
        parent = node.parent
        if text_of(node) == word and parent:
            is_name = parent.child_by_field_name("name") == node
            if not (is_name and parent.type.startswith(("method_", "catch_", "constructor_"))):
                lines.add(node.start_point[0] + 1)
    return lines


def _quote(file: SourceFile, line: int) -> str:
    return f"{line} {file.quote(line).strip()}"
