"""The graph without the methods' bodies: files, types, members, methods, and the calls between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pracrepair.cpg_loader.call_sites import CONSTRUCTOR, CallSite, called_name
from pracrepair.cpg_loader.joern import Edge, Fragment, Row
from pracrepair.cpg_loader.linking import Callee, Linker, Resolved, parameters_of
from pracrepair.cpg_loader.positions import Position, position_of
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method

_NESTED = ("file", "members", "methods", "calls")

_Call = tuple[int, str, Row]
"""One of Joern's calls: the method that holds it, its label, its properties."""


def skeleton(files: Sequence[SourceFile], declarations: Row, sites: Mapping[str, Sequence[CallSite]]) -> Fragment:
    types = defaultdict(list)
    for row in declarations["types"]:
        types[row["path"]].append(row)
    builder = _Builder()
    for file in files:
        builder.declare(file, types[file.path])
    builder.inherit(declarations["types"])
    supertypes = declarations["libraries"] | {row["FULL_NAME"]: row["supertypes"] for row in declarations["types"]}
    linker = Linker(supertypes, builder.methods)
    for file in files:
        builder.link(file, sites[file.path], _calls(types[file.path]), linker)
    return Fragment(list(builder.nodes.values()), [*builder.edges, *builder.dispatch_edges()])


def calls_of(name: str) -> str:
    return f"calls of {name}"


def split(whole: Fragment) -> tuple[Fragment, dict[str, Fragment]]:
    """Files and methods, and the parts that can wait until they are asked for: the types, and each name's calls."""
    nodes = {row["id"]: (label, row) for label, row in whole.nodes}
    names = {id: "types" for id, (label, _) in nodes.items() if label in ("TYPE_DECL", "MEMBER")}
    for kind, start, end, _ in whole.edges:
        if kind in ("CALL", "MAY_CALL"):
            names[start] = calls_of(nodes[end][1]["NAME"])
    parts: dict[str | None, Fragment] = defaultdict(lambda: Fragment([], []))
    for id, node in nodes.items():
        parts[names.get(id)].nodes.append(node)
    for edge in whole.edges:
        parts[names.get(edge[1]) or names.get(edge[2])].edges.append(edge)
    return parts[None], {name: part for name, part in parts.items() if name}


class _Builder:
    def __init__(self) -> None:
        self.nodes: dict[int | str, tuple[str, Row]] = {}
        self.edges: list[Edge] = []
        self.methods: list[Callee] = []
        self._ids: dict[Method, int | str] = {}
        self._receivers: dict[tuple[int | str, int | str], set[str]] = defaultdict(set)
        self._implementations: dict[tuple[object, ...], list[Callee]] = {}

    def declare(self, file: SourceFile, types: list[Row]) -> None:
        analysed = bool(types) or not (file.outline.types or file.outline.methods)
        self._add("FILE", {"id": file.path, "path": file.path, "role": file.role, "analysed": analysed})
        unmatched = {position_of(file, method.node): method for method in file.outline.methods}
        for row in types:
            self._add("TYPE_DECL", row)
            self._join("SOURCE_FILE", row["id"], file.path)
            for member in row["members"]:
                self._add("MEMBER", member)
                self._join("AST", row["id"], member["id"])
            for method in row["methods"]:
                # What the compiler supplies, such as a default constructor, has the position of something else.
                source = unmatched.get(_position(method))
                source = unmatched.pop(_position(method)) if source and called_name(source) == method["NAME"] else None
                self._add_method(file, row["FULL_NAME"], method, source)
                self._join("AST", row["id"], method["id"])
        for source in unmatched.values():
            signature = f"({','.join(source.parameters)})"
            row = {"id": f"{file.path}@{source.start}", "NAME": called_name(source), "SIGNATURE": signature}
            self._add_method(file, source.owner, row | {"LINE_NUMBER": source.first_line}, source)

    def _add_method(self, file: SourceFile, owner: str, row: Row, source: Method | None) -> None:
        row = row | {"path": file.path, "analysed": "body" in row}
        if source:
            row |= {"start": source.start, "reference": str(source)}
            self._ids[source] = row["id"]
        self._add("METHOD", row)
        self._join("SOURCE_FILE", row["id"], file.path)
        self.methods.append(Callee(row["id"], file.path, owner, row["NAME"], parameters_of(row["SIGNATURE"]), source))

    def inherit(self, types: list[Row]) -> None:
        ids = {row["FULL_NAME"]: row["id"] for row in types}
        for row in types:
            for name in filter(ids.__contains__, row["supertypes"]):
                self._join("INHERITS_FROM", row["id"], ids[name])

    def link(
        self,
        file: SourceFile,
        sites: Sequence[CallSite],
        calls: dict[tuple[Position, str], list[_Call]],
        linker: Linker,
    ) -> None:
        for number, site in enumerate(sites):
            holder: int | str | None
            if waiting := calls.get((site.start, site.name)):
                holder, label, row = waiting.pop(0)
                resolved = Resolved.of(row["METHOD_FULL_NAME"])
            else:
                around = file.outline.method_at(site.line)
                holder, label, resolved = self._ids[around] if around else None, "CALL", None
                row = {"id": f"{file.path}#{number}", "NAME": site.name}
            targets, certain = linker.targets(site, resolved)
            ids = [target.id for target in targets]
            row = row | {"path": file.path, "line": site.line, "analysed": resolved is not None}
            if resolved and row.get("DISPATCH_TYPE") != "STATIC_DISPATCH" and site.qualifier != "super":
                row["receiver"] = resolved.receiver
                for target in targets:
                    self._dispatch(target.id, site, resolved, target, linker)
                if certain and not targets and self._dispatch(row["METHOD_FULL_NAME"], site, resolved, None, linker):
                    ids = [self._library_method(row["METHOD_FULL_NAME"], site, resolved)]
            if ids:
                self._add(label, row)
                self.edges += [("CALL" if certain else "MAY_CALL", row["id"], target, {}) for target in ids]
                self.edges += [("CONTAINS", holder, row["id"], {})] if holder else []

    def _dispatch(self, id: int | str, site: CallSite, call: Resolved, target: Callee | None, linker: Linker) -> bool:
        """Note where a virtual call can go. False if to none of the project's methods."""
        key = (id, call.receiver, site.arguments)
        if key not in self._implementations:
            self._implementations[key] = linker.implementations(site, call, target)
            for method in self._implementations[key]:
                self._receivers[id, method.id].add(call.receiver)
        return bool(self._implementations[key])

    def _library_method(self, full_name: str, site: CallSite, resolved: Resolved) -> str:
        reference = f"{resolved.receiver.rpartition('.')[2]}#{site.name}"
        row = {"id": full_name, "NAME": site.name, "FULL_NAME": full_name, "reference": reference, "library": True}
        self._add("METHOD", row)
        return full_name

    def dispatch_edges(self) -> list[Edge]:
        return [("DISPATCHES_TO", *ends, {"receivers": sorted(names)}) for ends, names in self._receivers.items()]

    def _add(self, label: str, row: Row) -> None:
        self.nodes[row["id"]] = label, {name: value for name, value in row.items() if name not in _NESTED}

    def _join(self, kind: str, start: int | str, end: int | str) -> None:
        self.edges.append((kind, start, end, {}))


def _calls(types: list[Row]) -> dict[tuple[Position, str], list[_Call]]:
    calls = defaultdict(list)
    for method in (method for row in types for method in row["methods"]):
        for label, call in method["calls"]:
            name = call["METHOD_FULL_NAME"].partition(":")[0].rpartition(".")[2]
            calls[_position(call), CONSTRUCTOR if name == "new" else name].append((method["id"], label, call))
    return calls


def _position(row: Row) -> Position:
    return row.get("LINE_NUMBER", 0), row.get("COLUMN_NUMBER", 0)
