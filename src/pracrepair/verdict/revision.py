"""One file before and after a patch, compared by syntax so that layout, comments and moves do not count."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from tree_sitter import Node

from pracrepair.source.layout import Layout
from pracrepair.source.sources import SourceFile, Sources
from pracrepair.source.syntax import Method, descendants, text_of
from pracrepair.values.records import Changes


@dataclass(frozen=True)
class Revision:
    """One file before and after a change. A file that is absent is empty."""

    before: SourceFile
    after: SourceFile

    def added(self, *kinds: str) -> list[Node]:
        return _surplus(self.after, self.before, kinds)

    def removed(self, *kinds: str) -> list[Node]:
        return _surplus(self.before, self.after, kinds)

    @property
    def is_of_production(self) -> bool:
        """Whether the file is handwritten Java, and no test."""
        return self.after.role == "main" and self.after.path.endswith(".java")

    @cached_property
    def reversed(self) -> "Revision":
        return Revision(self.after, self.before)

    @cached_property
    def changed_methods(self) -> list[Method]:
        """The methods of `after` that are new or have other code."""
        kept = {(method.owner, method.node.text) for method in self.before.outline.methods}
        edited = [method for method in self.after.outline.methods if (method.owner, method.node.text) not in kept]
        names = {method.name for method in edited}
        alike = {(m.owner, tokens(m.node)) for m in self.before.outline.methods if m.name in names}
        return [method for method in edited if (method.owner, tokens(method.node)) not in alike]

    def lines_of(self, method: Method) -> list[int]:
        """Returns the changed lines within one of the methods of `after`."""
        return [line for line in self.changed_lines if method.first_line <= line <= method.last_line]

    @cached_property
    def changed_lines(self) -> list[int]:
        """The lines of `after` that hold new or other code. Comments, imports and layout do not count."""
        old, new = _code_lines(self.reversed), _code_lines(self)
        steps = SequenceMatcher(None, list(old.values()), list(new.values()), autojunk=False).get_opcodes()
        return [line for step, _, _, start, end in steps if step != "equal" for line in list(new)[start:end]]

    @property
    def name(self) -> str:
        return self.after.path.rpartition("/")[2]

    def where(self, node: Node) -> str:
        return f"{self.name}:{node.start_point[0] + 1}"


def revisions(sources: Sources, changes: Changes, layout: Layout | None = None) -> list[Revision]:
    """Pairs each changed file with its original. A new file is compared with an empty one.

    Without a `layout`, a new file counts as production code.
    """

    def absent(path: str) -> SourceFile:
        module = layout and layout.module_of(path)
        if not layout or not module:
            return SourceFile(path, b"", "UTF-8", "other" if layout else "main")
        return SourceFile(path, b"", module.encoding, "main" if layout.is_production_code(path) else "test")

    files = (sources.files.get(path) or absent(path) for path in sorted(changes))
    return [Revision(file, file.with_data(changes[file.path])) for file in files]


def tokens(node: Node) -> tuple[str, ...]:
    leaves = (part for part in descendants(node) if not part.children and not part.type.endswith("comment"))
    return tuple(map(text_of, leaves))


def quoted(node: Node, most: int = 70) -> str:
    text = " ".join(text_of(node).split())
    return f"`{text}`" if len(text) <= most else f"`{text[: most - 3]}...`"


def _code_lines(revision: Revision) -> dict[int, tuple[str, ...]]:
    """Returns the tokens of each line of `after`, less those of the imports and of the unchanged methods."""
    file = revision.after
    same = {method.node.id for method in file.outline.methods if method not in revision.changed_methods}
    lines: dict[int, tuple[str, ...]] = {}
    pending = [file.outline.root] if file.data else []
    while pending:
        if (node := pending.pop()).id not in same and not node.type.endswith(("comment", "import_declaration")):
            pending.extend(reversed(node.children))
            if not node.children:
                line = node.start_point[0] + 1
                lines[line] = (*lines.get(line, ()), text_of(node))
    return lines


def _surplus(file: SourceFile, other: SourceFile, kinds: tuple[str, ...]) -> list[Node]:
    """The nodes that the file's changed members have more often than the other's. A kind is the end of a type."""
    known = Counter(_wording(node) for node in _changed_nodes(other, file, kinds))
    surplus = []
    for node in _changed_nodes(file, other, kinds):
        known[wording := _wording(node)] -= 1
        if known[wording] < 0:
            surplus.append(node)
    return surplus


def _wording(node: Node) -> tuple[str, ...]:
    return tokens(node) or (text_of(node),)


def _changed_nodes(file: SourceFile, other: SourceFile, kinds: tuple[str, ...]) -> Iterator[Node]:
    kept = {(method.owner, method.node.text) for method in other.outline.methods}
    unchanged = {method.node.id for method in file.outline.methods if (method.owner, method.node.text) in kept}
    pending = [file.outline.root]
    while pending:
        if (node := pending.pop()).id not in unchanged:
            if node.type.endswith(kinds):
                yield node
            pending.extend(reversed(node.named_children))
