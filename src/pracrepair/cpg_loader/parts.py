"""Parts of the graph: what Joern makes of one file, with only the bodies that a question needs."""

import contextlib
import json
import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from pracrepair.cpg_loader.call_sites import CONSTRUCTOR, CallSite, call_sites, called_name
from pracrepair.cpg_loader.joern import ClassPath, Fragment, Joern, Row
from pracrepair.cpg_loader.positions import Position, position_of
from pracrepair.cpg_loader.usage import parts_folder
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method
from pracrepair.system.home import digest, write_whole

log = logging.getLogger(__name__)

_HOLDS_MEMBERS = {
    *(f"{kind}_{piece}" for kind in ("class", "interface", "enum", "record") for piece in ("declaration", "body")),
    "enum_body_declarations",
}


def method_id(method: Method) -> str:
    return f"{method.path}@{method.start}"


class Declared(NamedTuple):
    """A method as Joern has it. Its id is the same in every part of its file."""

    id: str
    owner: str
    """Joern's name for its class."""
    source: Method | None
    """Its declaration, or None if the compiler supplies it."""
    body: Row
    """Its `nodes` (itself first), the `edges` between their indexes, and the indexes of its `calls`."""

    @property
    def row(self) -> Row:
        row: Row = self.body["nodes"][0][1]
        return row


class Call(NamedTuple):
    """One of Joern's calls."""

    holder: str
    """The id of the method that holds it."""
    number: int
    label: str
    row: Row


class Part:
    """One file's types, members and methods. It has none if Joern could not read the file."""

    def __init__(self, file: SourceFile, types: list[Row]) -> None:
        self.file = file
        self.types = sorted(types, key=lambda row: row.get("LINE_NUMBER", 0))
        methods: dict[str, Declared] = {}
        unmatched = {(position_of(file, method.node), called_name(method)): method for method in file.outline.methods}
        for owner, body in ((row["FULL_NAME"], body) for row in self.types for body in row["methods"]):
            row = body["nodes"][0][1]
            # What the compiler supplies, such as a default constructor, has the position of something else.
            source = unmatched.pop((_position(row), row["NAME"]), None)
            id = method_id(source) if source else f"{file.path}@{owner}.{row['NAME']}:{row['SIGNATURE']}"
            # An anonymous class in a field's value recurs for each constructor.
            methods.setdefault(id, Declared(id, owner, source, body))
        self.methods = list(methods.values())
        self.skipped = list(unmatched.values())
        """The file's methods that Joern has not seen."""

    def call_at(self, site: CallSite) -> Call | None:
        return self._calls.get(site.id)

    def bodies(self, methods: Iterable[Declared]) -> Fragment:
        """Returns these methods' nodes. A call has its site's id, as when it is linked before its file is built."""
        site_ids = {(call.holder, call.number): site for site, call in self._calls.items()}
        whole = Fragment([], [])
        for method in methods:
            nodes = method.body["nodes"]
            ids = [method.id, *(site_ids.get((method.id, n), f"{method.id}/{n}") for n in range(1, len(nodes)))]
            whole.nodes.extend((label, row | {"id": id}) for id, (label, row) in zip(ids, nodes, strict=True))
            whole.edges.extend((kind, ids[start], ids[end], row) for kind, start, end, row in method.body["edges"])
        return whole

    def drop_bodies(self) -> None:
        """Frees the memory of bodies that were taken. The declarations and calls stay."""
        for method in self.methods:
            method.body.update(nodes=method.body["nodes"][:1], edges=[])

    @cached_property
    def _calls(self) -> dict[str, Call]:
        waiting: dict[tuple[Position, str], list[Call]] = defaultdict(list)
        for method in self.methods:
            for number in method.body["calls"]:
                label, row = method.body["nodes"][number]
                name = row["METHOD_FULL_NAME"].partition(":")[0].rpartition(".")[2]
                waiting[_position(row), CONSTRUCTOR if name == "new" else name].append(
                    Call(method.id, number, label, row)
                )
        sites = call_sites(self.file) if waiting else []
        return {site.id: calls.pop(0) for site in sites if (calls := waiting.get((site.start, site.name)))}


class Parts:
    """Makes the parts of one version of a project, and keeps each on disk under its content."""

    def __init__(self, joern: Joern, class_path: ClassPath, *, data_flow: bool) -> None:
        self._joern, self._class_path, self._data_flow = joern, class_path, data_flow
        self.key = digest(class_path.key(), str(data_flow))
        """What all parts depend on."""
        self._stalled: set[str] = set()

    def get(self, file: SourceFile, needed: Collection[int] | None = None, depends_on: str = "") -> Part:
        """Returns a file's part, with the bodies around the bytes that are `needed`, or with all."""
        text = _text_for_joern(file, needed)
        # An edit elsewhere that changes what this file's names mean also changes its classes.
        key = digest(self.key, text, depends_on, *self._classes_of(file))
        kept = parts_folder() / key
        with contextlib.suppress(FileNotFoundError, zlib.error):
            data = zlib.decompress(kept.read_bytes())
            kept.touch()
            return Part(file, json.loads(data))
        if key in self._stalled:
            return Part(file, [])
        types = self._joern.analyse(self._class_path, text, data_flow=self._data_flow)
        if types is None:
            log.warning("Joern did not finish %s. The code graph lacks the bodies of its methods.", file.path)
            self._stalled.add(key)
        else:
            write_whole(kept, zlib.compress(json.dumps(types).encode(), 1))
        return Part(file, types or [])

    def _classes_of(self, file: SourceFile) -> Iterator[bytes]:
        for declared in file.outline.types:
            for folder in self._class_path.folders:
                with contextlib.suppress(OSError):
                    yield (folder / f"{declared.owner.replace('.', '/')}.class").read_bytes()


def _text_for_joern(file: SourceFile, needed: Collection[int] | None) -> str:
    """Returns the source with spaces for the code that is not needed, so that every position stays."""
    data = re.sub(r"\r(?!\n)", "\n", file.text).encode("utf-8", "replace")  # The bytes that the outline counts.
    pieces, done = [], 0
    for start, end in _unneeded(file.outline.root, needed) if needed is not None else ():
        *whole, last = data[start:end].decode().split("\n")
        pieces += [data[done:start].decode(), "\n" * len(whole), " " * (len(last.encode("utf-16-le")) // 2)]
        done = end
    return "".join((*pieces, data[done:].decode())).replace("\ufeff", " ")


def _unneeded(root: Node, needed: Collection[int]) -> list[tuple[int, int]]:
    """Returns the spans of the bodies and initial values that hold none of the needed bytes.

    Joern copies the fields' initial values into the constructors, so all of those stay or go together.
    """
    members = list(_members(root))
    kept = [member for member in members if any(member.start_byte <= byte < member.end_byte for byte in needed)]
    if any(member.type != "method_declaration" for member in kept):
        kept += (member for member in members if member.type != "method_declaration")
    spans = []
    for member in set(members) - set(kept):
        if body := member.child_by_field_name("body"):
            spans.append((body.start_byte + 1, body.end_byte - 1))
        for variable in member.children_by_field_name("declarator"):
            spans += ((sign.start_byte, variable.end_byte) for sign in variable.children if sign.type == "=")
    return sorted(spans)


def _members(node: Node) -> Iterator[Node]:
    """Yields the methods, constructors and fields of the types in a node, but not those within a member."""
    for child in node.named_children:
        if child.type in _HOLDS_MEMBERS:
            yield from _members(child)
        elif not child.has_error:
            yield child


def _position(row: Row) -> Position:
    return row.get("LINE_NUMBER", 0), row.get("COLUMN_NUMBER", 0)
