"""The graph without the methods' bodies: files, types, members, methods, and the calls between them."""

from collections import defaultdict
from collections.abc import Mapping

from pracrepair.cpg_loader.call_sites import CallSite, called_name
from pracrepair.cpg_loader.compiled import Readings
from pracrepair.cpg_loader.joern import Edge, Fragment, Row
from pracrepair.cpg_loader.linking import Callee, Hierarchy, Linker, Resolved, parameters_of
from pracrepair.cpg_loader.parts import Part, method_id
from pracrepair.source.syntax import Method

_NESTED = ("members", "methods")


def resolve(site: CallSite, readings: Readings, part: Part | None) -> Resolved | None:
    """Returns a call's types: the compiler's, or else Joern's, or None if Joern skipped the call."""
    if settled := readings.settled(site):
        return settled
    call = part.call_at(site) if part else None
    return Resolved.of(call.row["METHOD_FULL_NAME"]) if call else None


def skeleton(parts: Mapping[str, Part], calls: Mapping[CallSite, Resolved | None], hierarchy: Hierarchy) -> Fragment:
    """Links calls to the methods of the parts, which are given by path. A call's own file need not be among them."""
    builder = _Builder()
    for part in parts.values():
        builder.declare(part)
    builder.inherit()
    linker = Linker(hierarchy, builder.methods)
    for site, resolved in calls.items():
        builder.link(site, resolved, parts.get(site.path), linker)
    return Fragment(list(builder.nodes.values()), [*builder.edges, *builder.dispatch_edges()])


class _Builder:
    def __init__(self) -> None:
        self.nodes: dict[str, tuple[str, Row]] = {}
        self.edges: list[Edge] = []
        self.methods: list[Callee] = []
        self._receivers: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._implementations: dict[tuple[object, ...], list[Callee]] = {}

    def declare(self, part: Part) -> None:
        file, path = part.file, part.file.path
        analysed = bool(part.types) or not (file.outline.types or file.outline.methods)
        self._add("FILE", {"id": path, "path": path, "role": file.role, "analysed": analysed})
        for row in part.types:
            id = f"{path}@{row['FULL_NAME']}"
            self._add("TYPE_DECL", row | {"id": id, "path": path})
            self._join("SOURCE_FILE", id, path)
            for member in row["members"]:
                self._add("MEMBER", member | {"id": f"{id}.{member['NAME']}"})
                self._join("AST", id, f"{id}.{member['NAME']}")
        for method in part.methods:
            self._add_method(path, method.owner, method.row | {"id": method.id, "analysed": True}, method.source)
            self._join("AST", f"{path}@{method.owner}", method.id)
        for source in part.skipped:
            row = {
                "id": method_id(source),
                "NAME": called_name(source),
                "SIGNATURE": f"({','.join(source.parameters)})",
            }
            self._add_method(path, source.owner, row | {"LINE_NUMBER": source.first_line, "analysed": False}, source)

    def _add_method(self, path: str, owner: str, row: Row, source: Method | None) -> None:
        self._add("METHOD", row | {"path": path} | ({"reference": str(source)} if source else {}))
        self._join("SOURCE_FILE", row["id"], path)
        self.methods.append(Callee(row["id"], path, owner, row["NAME"], parameters_of(row["SIGNATURE"]), source))

    def inherit(self) -> None:
        types = [row for label, row in self.nodes.values() if label == "TYPE_DECL"]
        ids = {row["FULL_NAME"]: row["id"] for row in types}
        for row in types:
            for name in filter(ids.__contains__, row["supertypes"]):
                self._join("INHERITS_FROM", row["id"], ids[name])

    def link(self, site: CallSite, resolved: Resolved | None, part: Part | None, linker: Linker) -> None:
        call = part.call_at(site) if part else None
        targets, certain = linker.targets(site, resolved)
        ids = [target.id for target in targets]
        row = {"id": site.id, "NAME": site.name, "path": site.path, "line": site.line, "analysed": resolved is not None}
        if resolved and site.qualifier != "super":
            row["receiver"] = resolved.receiver
            for target in targets:
                self._dispatch(target.id, site, resolved, target, linker)
            listed = "?" if resolved.parameters is None else ",".join(resolved.parameters)
            outside = f"{resolved.receiver}.{site.name}({listed})"
            if certain and not targets and self._dispatch(outside, site, resolved, None, linker):
                ids = [self._library_method(outside, site, resolved)]
        if not ids:
            return
        self._add(call.label if call else "METHOD_REF" if site.arguments is None else "CALL", row)
        self.edges += [("CALL" if certain else "MAY_CALL", site.id, target, {}) for target in ids]
        if call:
            self._join("CONTAINS", call.holder, site.id)
        elif part and (around := part.file.outline.method_at(site.line)):
            self._join("CONTAINS", method_id(around), site.id)

    def _dispatch(self, id: str, site: CallSite, call: Resolved, target: Callee | None, linker: Linker) -> bool:
        """Notes where a virtual call can go. Returns False if that is none of the project's methods."""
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

    def _join(self, kind: str, start: str, end: str) -> None:
        self.edges.append((kind, start, end, {}))
