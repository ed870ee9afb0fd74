"""The numbered scopes, sites and conditions that the tracing agent is told about, and refers to in its events."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from pracrepair.instrumentation.tracing.conditions import Condition, bare, conditions_of
from pracrepair.instrumentation.tracing.sites import Scope, Site, scopes_of
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method, text_of

_COLUMNS = 1024
_SMALL_TYPES = {"boolean": "Z", "char": "C", "byte": "B", "short": "S"}


class Plan:
    def __init__(self, methods: Iterable[tuple[SourceFile, Method]]) -> None:
        self.scopes: list[Scope] = []
        self.sites: list[Site] = []
        self.conditions: list[Condition] = []
        """Numbered from 1, since the agent gives the number a sign."""
        rows: list[tuple[object, ...]] = []
        for file, method in methods:
            positions = _Positions(file)
            for scope in scopes_of(file, method):
                rows += self._rows(scope, positions)
        self.text = "\n".join("\t".join(map(str, row)) for row in rows)

    def _rows(self, scope: Scope, positions: "_Positions") -> Iterator[tuple[object, ...]]:
        method = scope.method
        yield (
            "scope",
            self.scopes.index(scope.parent) if scope.parent else "",
            method.owner.replace(".", "/"),
            "<init>" if "constructor" in method.node.type else method.name,
            scope.node.start_point[0] + 1,
            scope.node.end_point[0] + 1,
            " ".join(_parameter_names(scope.node)),
        )
        self.scopes.append(scope)
        for site in scope.sites:
            node = bare(site.condition) if site.kind == "loop" and site.condition else site.node
            span = (positions[node.start_byte], positions[node.end_byte])
            lines = (site.line, site.last_line)
            yield "site", len(self.sites), site.kind, *span, *lines, int(site.in_finally), *_declared(site.node)
            self.sites.append(site)
            for condition in conditions_of(site):
                self.conditions.append(condition)
                yield from (("condition", len(self.conditions), positions[end]) for end in condition.ends)


class _Positions:
    """javac's encoding of a place in a file, by tree-sitter's byte."""

    def __init__(self, file: SourceFile) -> None:
        self._data = file.text.encode("utf-8", "replace")
        self._starts = [0, *(ending.end() for ending in re.finditer(rb"\r\n|\n|\r", self._data))]

    def __getitem__(self, byte: int) -> int:
        line = bisect_right(self._starts, byte)
        # Called through its API, javac counts UTF-16 units and has a tab stop every eight.
        before = re.sub("[^\0-\uffff]", "  ", self._data[self._starts[line - 1] : byte].decode())
        column = len(before.expandtabs(8)) + 1
        return line * _COLUMNS + column if column < _COLUMNS else -1


def _parameter_names(node: Node) -> list[str]:
    listed = node.child_by_field_name("parameters")
    parameters = [listed] if listed and listed.type == "identifier" else listed.named_children if listed else []
    names = (p if p.type == "identifier" else p.child_by_field_name("name") for p in parameters)
    return [text_of(name) for name in names if name and name.type == "identifier" and text_of(name) != "_"]


def _declared(node: Node) -> tuple[str, str]:
    declarators = node.children_by_field_name("declarator") if node.type == "local_variable_declaration" else []
    names = [text_of(d.child_by_field_name("name")) for d in declarators if d.child_by_field_name("value")]
    return (names[-1], _SMALL_TYPES.get(text_of(node.child_by_field_name("type")), "")) if names else ("", "")
