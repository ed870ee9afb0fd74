"""All the changes between two releases' main sources, or between their test sources."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from pracrepair.errors import UsageError
from pracrepair.eval.members import source_path, without_nodes
from pracrepair.eval.recent.declarations import Member, members_of, tokens
from pracrepair.eval.recent.revision import Change, Revised, Revision
from pracrepair.eval.released.layout import as_bytes, as_text
from pracrepair.source.syntax import Outline


class Difference:
    """The differences between two releases.

    A file is compared when it is first asked for. A new file counts as a bare class that gains members.
    """

    def __init__(self, root: str, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
        self.root, self.old, self.new = root, old, new
        self.paths = [
            path
            for path, data in new.items()
            if path.startswith(root) and not path.endswith("-info.java") and _code(data) != _code(old.get(path, b""))
        ]
        self._by_name: dict[str, list[str]] = {}
        for path in self.paths:
            self._by_name.setdefault(Path(path).stem, []).append(path)
        self._revisions: dict[str, Revision] = {}
        self._needs: dict[str, set[str]] = {}

    def changes(self, paths: Iterable[str] | None = None) -> dict[str, Change]:
        """Returns the changes by reference; by default those of every file."""
        revisions = (self._revision(path) for path in (self.paths if paths is None else paths) if path in self.paths)
        return {reference: change for revision in revisions for reference, change in revision.changes.items()}

    def change(self, reference: str) -> Change | None:
        path = self.path_of(reference)
        return self._revision(path).changes.get(reference) if path in self.paths else None

    def path_of(self, reference: str) -> str:
        return self.root + source_path(reference)

    def with_needs(self, references: Iterable[str]) -> set[str]:
        """Returns these changes, and the added members and classes that they name, directly or not."""
        found, pending = set(), list(references)
        while pending:
            reference = pending.pop()
            if reference not in found:
                found.add(reference)
                if reference not in self._needs:
                    self._needs[reference] = self._named_by(reference)
                pending += self._needs[reference]
        return found

    def revised(self, references: Collection[str]) -> dict[str, Revised]:
        for reference in references:
            if not self.change(reference) and not self._is_new_file(reference):
                raise UsageError(f"The two releases do not differ in {reference}. Mine them again.")
        return {path: self._revision(path).revised(references) for path in sorted(set(map(self.path_of, references)))}

    def files(self, references: Collection[str]) -> dict[str, bytes]:
        """The files that these changes touch, with them."""
        return {path: as_bytes(revised.text) for path, revised in self.revised(references).items()}

    def _is_new_file(self, reference: str) -> bool:
        path = self.path_of(reference)
        return path in self.paths and path not in self.old and not re.search("[#$]", reference)

    def _revision(self, path: str) -> Revision:
        if path not in self._revisions:
            new = as_text(self.new[path])
            self._revisions[path] = Revision(path, as_text(self.old[path]) if path in self.old else _bare(new), new)
        return self._revisions[path]

    def _named_by(self, reference: str) -> set[str]:
        path = self.path_of(reference)
        change = self.change(reference)
        if change:
            words = change.new.words if change.new else frozenset()
        else:
            words = frozenset(re.findall(r"[\w$]+", " ".join(tokens(self._revision(path).revised(()).text))))
        # A member of another class is reached through that class's name, or is inherited, or imported.
        header = re.findall(r"(?:extends|implements|import static [\w.]*?)[ .]([A-Z]\w*)", as_text(self.new[path]))
        others = [other for name in (*words, *header) for other in self._by_name.get(name, ())]
        named = set()
        for other in {path, *others}:
            if other not in self.old and (other == path or Path(other).stem in words):
                named.add(other.removeprefix(self.root).removesuffix(".java").replace("/", "."))
            for name, added in self._revision(other).changes.items():
                if not added.old and added.member.name in words and not added.member.is_test:
                    named.add(name)
        return {name for name in named if self.path_of(name) in self.paths}


def _code(data: bytes) -> bytes:
    """Returns a file without the licence above the package, which changes in every file at once."""
    return data[max(0, data.find(b"\npackage ")) :].replace(b"\r\n", b"\n")


def _bare(text: str) -> str:
    """A class without its tests, the members that are used only by name, and its imports for those."""
    outline = Outline("", text)
    members = members_of(outline).values()
    top = {member.reference for member in members if not member.owner}
    return without_nodes(
        outline, text, [member.node for member in members if member.owner in top and _is_optional(member)]
    )


def _is_optional(member: Member) -> bool:
    if member.is_test:
        return True
    if member.node.type == "constructor_declaration" or "@" in member.modifiers.replace("@SuppressWarnings", ""):
        return False
    return (member.is_method or member.is_class) and bool(re.search(r"\b(private|static)\b", member.modifiers))
