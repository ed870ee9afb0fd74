"""The search for a smallest set of changed members that makes a test pass."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from pracrepair.diagnosis.history.narrowing import narrowed
from pracrepair.eval.recent.bench import Bench
from pracrepair.eval.recent.manifest import outer_classes
from pracrepair.eval.recent.pruning import compilable
from pracrepair.eval.recent.revision import Change

Fix = tuple[str, ...]

_MOST_TRIED_ALONE = 12


def is_reached(change: Change, reached: Collection[str]) -> bool:
    """Whether a test that ran these methods can notice the change. Any use of a class may read its fields."""
    member = change.member
    if not member.is_method:
        return not outer_classes([member.reference]).isdisjoint(outer_classes(reached))
    name = member.name if member.node.type == "method_declaration" else "<init>"
    return f"{member.owner}#{name}" in reached


class Fixes:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._main = bench, bench.pair.main
        self._compiled: dict[frozenset[str], Path | None] = {}
        self._found: list[Fix] = []

    def classes(self, references: Iterable[str]) -> Path | None:
        """The older release's files with these changes, compiled. None if they do not compile."""
        key = frozenset(references)
        if key not in self._compiled:
            compiled = self._bench.compile(self._users_of_fields(key) | self._main.files(key))
            self._compiled[key] = None if compiled.errors else compiled.classes
        return self._compiled[key]

    def find(self, test: str, test_classes: Path, reached: Collection[str]) -> Fix | None:
        """`reached` has the methods that the test runs on either release."""

        def mends(references: Iterable[str]) -> bool:
            classes = self.classes(references)
            return classes is not None and bool(self._bench.passing([test], [classes, test_classes]))

        def mends_with_needs(references: Sequence[str]) -> bool:
            return mends(self._main.with_needs(references))

        changes = self._main.changes(set(map(self._main.path_of, reached)))
        # An added field or class does nothing until other code names it. An added method may override one.
        candidates = [
            reference
            for reference, change in changes.items()
            if is_reached(change, reached) and change.path in self._main.old and (change.old or change.member.is_method)
        ]
        enough: Sequence[str] | None
        enough = next((fix for fix in self._found if set(fix) & set(candidates) and mends(fix)), None)
        if not enough and (start := self._start(candidates, mends_with_needs)):
            enough = sorted(self._main.with_needs(narrowed(start, mends_with_needs)))
        if not enough:
            return None
        fix = tuple(narrowed(enough, mends))
        if fix not in self._found:
            self._found.append(fix)
        return fix

    def _start(self, candidates: list[str], mends: Callable[[Sequence[str]], bool]) -> Sequence[str]:
        """Returns some candidates that suffice. All of them may not, as a change can depend on one that did not run."""
        if not candidates or mends(candidates):
            return candidates
        kept = compilable(self._bench, self._main, candidates)
        if kept and mends(kept):
            return kept
        return next(([one] for one in candidates[:_MOST_TRIED_ALONE] if mends([one])), [])

    def _users_of_fields(self, references: Iterable[str]) -> dict[str, bytes]:
        """The files that may have inlined a changed constant."""
        users: dict[str, bytes] = {}
        for change in filter(None, map(self._main.change, references)):
            if change.old and not change.old.is_method and "private" not in change.old.modifiers:
                names = (change.old.name.encode(), Path(change.path).stem.encode())
                users |= {path: data for path, data in self._main.old.items() if all(name in data for name in names)}
        return users
