"""What the developers' fix says about a bug: where it is, how wide it is, and whether a patch is the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from tree_sitter import Node

from pracrepair.eval.benchmark import Case, Scenario
from pracrepair.source.syntax import Declaration, Method, Outline, text_of
from pracrepair.values.records import Changes

_Line = tuple[int, tuple[str, ...]]
"""A line's number and its tokens."""


@dataclass(frozen=True)
class FixPart:
    declaration: Declaration
    """The method, or else the class, that holds it."""
    lines: tuple[int, ...]
    """The lines in the buggy file. For an insertion, the line that follows."""
    size: int
    adds_member: bool = False


class GroundTruth:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._originals = case.originals(case.fix)
        self._versions = [
            (_outline(path, data), _outline(path, case.fix[path]))
            for path, data in self._originals.items()
            if path.endswith(".java")
        ]
        self._hunks = [hunk for buggy, fixed in self._versions for hunk in _hunks(buggy, fixed)]
        if not self._hunks:
            self._hunks = [hunk for buggy, fixed in self._versions for hunk in _changed_imports(buggy, fixed)]

    @property
    def scenario(self) -> Scenario | None:
        if self._case.scenario:
            return self._case.scenario
        if len(self._versions) < len(self._case.fix):  # It adds a file, or changes one that is not Java.
            return "MF"
        if not self._hunks:
            return None
        first, *others = self._hunks
        if not isinstance(first.declaration, Method) or any(hunk.declaration != first.declaration for hunk in others):
            return self._scenario_beyond_a_method()
        if others:
            return "SF"
        return "SL" if first.size == 1 else "SH"

    def statements(self) -> list[str]:
        places = (f"{hunk.declaration.path}:{line}" for hunk in self._faults() for line in hunk.lines)
        return list(dict.fromkeys(places)) or list(self._case.at)

    def methods(self) -> list[str]:
        return list(dict.fromkeys(_reference(hunk.declaration) for hunk in self._faults()))

    def rank(self, suspects: Sequence[tuple[str, int]]) -> int | None:
        """The place of the first faulty method among suspects, each given by its file and line."""
        faulty = [hunk.declaration for hunk in self._faults() if isinstance(hunk.declaration, Method)]
        for place, (path, line) in enumerate(suspects, 1):
            if any(method.path == path and method.first_line <= line <= method.last_line for method in faulty):
                return place
        return None

    def is_identical(self, changes: Changes) -> bool | None:
        """Whether the patch gives the same syntax trees as the fix. None when no fix is known."""
        if not self._case.fix:
            return None
        paths = {*changes, *self._case.fix}
        before = dict.fromkeys(paths, b"") | dict(self._case.originals(paths))
        patched, fixed = before | dict(changes), before | self._case.fix
        return all(_is_same(path, patched[path], fixed[path]) for path in paths)

    def _scenario_beyond_a_method(self) -> Scenario:
        """A field, a signature or an import may be mended in one line or one hunk too."""
        stretches = [hunk for buggy, fixed in self._versions for hunk in _stretches(buggy, fixed)] or self._hunks
        if len(stretches) > 1:
            return "MF"
        if stretches[0].size == 1:
            return "SL"
        keeps_methods = all(_outer_methods(old).keys() == _outer_methods(new).keys() for old, new in self._versions)
        changes_method = any(isinstance(hunk.declaration, Method) for hunk in self._hunks)
        return "SH" if keeps_methods and not changes_method else "MF"

    def _faults(self) -> list[FixPart]:
        named = [hunk for hunk in self._hunks if _reference(hunk.declaration) in self._case.methods]
        return named or [hunk for hunk in self._hunks if not hunk.adds_member] or self._hunks


def _reference(declaration: Declaration) -> str:
    return f"{declaration.owner}#{declaration.signature}" if isinstance(declaration, Method) else declaration.owner


def _outline(path: str, data: bytes) -> Outline:
    return Outline(path, data.decode("utf-8" if is_utf8(data) else "latin-1"))


def is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "ignore").encode() == data


def _is_same(path: str, one: bytes, other: bytes) -> bool:
    if path.endswith(".java"):
        return _syntax(one) == _syntax(other)
    return one.splitlines() == other.splitlines()


def _syntax(data: bytes) -> tuple[set[tuple[str, ...]], list[str]]:
    """Returns a file's imports and tokens.

    Java's grammar has one tree for each sequence of tokens. The order of imports means nothing.
    """
    outline = _outline("", data)
    rest = (node for node in outline.root.children if node not in outline.imports)
    return _imports(outline), [text_of(token) for node in rest for token in _tokens(node)]


def _tokens(node: Node, skipped: Sequence[Node] = ()) -> Iterator[Node]:
    """Yields the tokens without comments, `final` and `@Override`, which later releases add in passing."""
    pending = [node]
    while pending:
        node = pending.pop()
        noise = node.type in ("line_comment", "block_comment", "final")
        if noise or (node.type == "marker_annotation" and text_of(node) == "@Override") or node in skipped:
            continue
        if node.child_count and node.type != "string_literal":
            pending.extend(reversed(node.children))
        else:
            yield node


def _lines(node: Node, skipped: Sequence[Node] = ()) -> list[_Line]:
    lines: dict[int, list[str]] = {}
    for token in _tokens(node, skipped):
        lines.setdefault(token.start_point[0] + 1, []).append(text_of(token))
    return [(number, tuple(tokens)) for number, tokens in lines.items()]


def _hunks(buggy: Outline, fixed: Outline) -> Iterator[FixPart]:
    """Methods are matched by signature and compared one by one, so that a new one cannot shift the alignment."""
    before, after = _outer_methods(buggy), _outer_methods(fixed)
    for reference, method in before.items():
        if reference in after:
            yield from _differences(method, _lines(method.node), _lines(after[reference].node))
        else:
            yield FixPart(method, (method.line,), len(_lines(method.node)))
    if not buggy.types:
        return
    for reference, method in after.items():
        if reference not in before:
            owner = next((declared for declared in buggy.types if declared.owner == method.owner), buggy.types[0])
            yield FixPart(owner, (owner.line,), len(_lines(method.node)), adds_member=True)
    remainders = (
        _lines(outline.root, [*outline.imports, *(method.node for method in methods.values())])
        for outline, methods in ((buggy, before), (fixed, after))
    )
    yield from _differences(buggy.types[0], *remainders)


def _stretches(buggy: Outline, fixed: Outline) -> Iterator[FixPart]:
    """The runs of changed lines in a whole file, imports aside."""
    if buggy.types:
        yield from _differences(buggy.types[0], _lines(buggy.root, buggy.imports), _lines(fixed.root, fixed.imports))


def _changed_imports(buggy: Outline, fixed: Outline) -> Iterator[FixPart]:
    """The class stands for the place, since an import lies in none."""
    before, after = _imports(buggy), _imports(fixed)
    if buggy.types and before != after:
        yield FixPart(buggy.types[0], (buggy.types[0].line,), max(len(before - after), len(after - before)))


def _imports(outline: Outline) -> set[tuple[str, ...]]:
    return {tuple(map(text_of, _tokens(node))) for node in outline.imports}


def _outer_methods(outline: Outline) -> dict[str, Method]:
    methods: dict[str, Method] = {}
    end = 0
    for method in outline.methods:
        if method.start >= end:
            reference = _reference(method)
            while reference in methods:  # Static initializers share a name.
                reference += "'"
            methods[reference], end = method, method.end
    return methods


def _differences(declaration: Declaration, before: list[_Line], after: list[_Line]) -> Iterator[FixPart]:
    matcher = SequenceMatcher(None, [line[1] for line in before], [line[1] for line in after], autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        old, new = before[start:end], after[new_start:new_end]
        if [token for line in old for token in line[1]] != [token for line in new for token in line[1]]:
            lines = tuple(line[0] for line in old) or (before[min(start, len(before) - 1)][0],)
            adds_member = not old and not isinstance(declaration, Method)
            yield FixPart(declaration, lines, max(len(old), len(new)), adds_member)
