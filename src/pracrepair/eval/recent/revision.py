"""One Java file in two releases: which members differ, and the older file with some of those differences."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pracrepair.eval.members import is_used
from pracrepair.eval.recent.declarations import Member, members_of, tokens
from pracrepair.source.syntax import Outline, text_of


@dataclass(frozen=True)
class Change:
    """A member that the newer release adds, alters or removes."""

    path: str
    old: Member | None
    new: Member | None

    @property
    def member(self) -> Member:
        member = self.new or self.old
        assert member
        return member


class Revised(NamedTuple):
    text: str
    origins: dict[int, set[str]]
    """For each line that a change brought, the references of those changes."""


class _Edit(NamedTuple):
    start: int
    end: int
    code: str
    references: set[str]


class Revision:
    def __init__(self, path: str, old: str, new: str) -> None:
        self.path = path
        self._newline = "\r\n" if "\r\n" in old else "\n"
        self._data = old.encode()
        self._old, self._new = Outline(path, old), Outline(path, new)
        self._before, self._after = members_of(self._old), members_of(self._new)
        self.changes = {change.member.reference: change for change in self._differences()}

    def revised(self, references: Collection[str]) -> Revised:
        """The older file with these changes, and with the imports that they need."""
        chosen = {reference: change for reference, change in self.changes.items() if reference in references}
        edits = [*self._imports(chosen), *(self._edit(reference, change) for reference, change in chosen.items())]
        text, position = "", 0
        origins: dict[int, set[str]] = {}
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            text += self._data[position : edit.start].decode()
            code = edit.code.replace("\r\n", "\n").replace("\n", self._newline)
            last = text.count("\n") + code.count("\n") + 1
            origins |= dict.fromkeys(range(last - code.lstrip().count("\n"), last + 1), edit.references)
            text += code
            position = edit.end
        return Revised(text + self._data[position:].decode(), origins)

    def _differences(self) -> Iterator[Change]:
        for reference, new in self._after.items():
            old = self._before.get(reference)
            if old is None:
                # A new class is one change, with all its members. A new enum constant is new API.
                if (not new.owner or new.owner in self._before) and new.node.type != "enum_constant":
                    yield Change(self.path, None, new)
            elif not new.is_class and old.code != new.code and tokens(old.code) != tokens(new.code):
                yield Change(self.path, old, new)
        for reference, old in self._before.items():
            if reference not in self._after and old.is_method and old.owner in self._after:
                yield Change(self.path, old, None)

    def _edit(self, reference: str, change: Change) -> _Edit:
        if change.old:
            code = change.new.code if change.new else ""
            return _Edit(change.old.node.start_byte, change.old.node.end_byte, code, {reference})
        place = self._place_for(change.member)
        indent = " " * change.member.node.start_point[1]
        return _Edit(place, place, f"\n\n{indent}{change.member.code}", {reference})

    def _place_for(self, added: Member) -> int:
        """Places an added member after the one that it follows in the newer file, since the order of fields matters."""
        if not added.owner:
            return len(self._data)
        body = self._before[added.owner].node.child_by_field_name("body")
        assert body
        declarations = next((node for node in body.children if node.type == "enum_body_declarations"), body)
        place = declarations.start_byte + 1
        for reference, member in self._after.items():
            if member is added:
                break
            if member.owner == added.owner and member.node.type != "enum_constant" and reference in self._before:
                place = self._before[reference].node.end_byte
        return place

    def _imports(self, chosen: dict[str, Change]) -> Iterator[_Edit]:
        present = set(map(text_of, self._old.imports))
        anchor = self._old.imports[-1] if self._old.imports else self._old.package_node
        place = anchor.end_byte if anchor else 0
        added = {reference: " ".join(change.new.words) for reference, change in chosen.items() if change.new}
        for statement in map(text_of, self._new.imports):
            if statement not in present:
                users = {name for name, words in added.items() if statement.endswith("*;") or is_used(statement, words)}
                if users:
                    yield _Edit(place, place, f"\n{statement}", users)
