"""Finding the project's tests under the names that reports and logs give them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pracrepair.project.focus import folder_focus
from pracrepair.source.frames import read_frame
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.source.syntax import Method
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult

_QUALIFIED = re.compile(r"(\w+\.)+\w+")


class TestNames:
    """The project's test classes. Gradle's log leaves out packages, and runners may give display names."""

    __test__ = False

    def __init__(self, origin: Path, ignore: Sequence[str]) -> None:
        everything = folder_focus(origin, ignore, origin)
        self._origin, self._paths = origin, everything.files
        self._files: dict[str, SourceFile | None] = {}
        self._classes: dict[str, list[str]] = defaultdict(list)
        for name in everything.classes:
            self._classes[name.rpartition(".")[2]].append(name)

    def class_of(self, test: str, stack: str = "") -> str | None:
        """The top-level class of a test, or None if the project has none of that name."""
        name = TestId.parse(test).outer_class
        if _QUALIFIED.fullmatch(name):
            return name if name in self._classes[name.rpartition(".")[2]] else None
        in_stack = (frame.file.partition(".")[0] for frame in map(read_frame, reversed(stack.splitlines())) if frame)
        namesakes = next(filter(None, (self._classes[stem] for stem in (name, *in_stack))), [])
        return max(namesakes, key=lambda namesake: f"{namesake}." in stack, default=None)

    def id_of(self, test: str, stack: str = "") -> str | None:
        """The id of a test or a class. The stack of its failure tells what a display name stands for."""
        if not (outer := self.class_of(test, stack)):
            return None
        owner, method = TestId.parse(test)
        owner = "".join((outer, *owner.partition("$")[1:]))
        if not method or not (file := self._file_of(outer)):
            return str(TestId(owner, method))
        if found := next(_methods_meant(file, TestId(owner, method), stack), None):
            if re.search("@(Before|After)", file.text[found.start : found.end]):
                return found.owner
            is_nested = owner != outer and any(declared.owner == owner for declared in file.outline.types)
            return str(TestId(owner if is_nested else found.owner, found.name))
        return str(TestId(owner, method if method.isidentifier() else ""))  # It may be inherited.

    def renamed(self, failure: TestResult) -> TestResult | None:
        owner, method = TestId.parse(failure.id)
        # Gradle names an invocation of a parameterized test by its case alone.
        test = self.id_of(str(TestId(owner, method or failure.case)), failure.stack)
        return failure.model_copy(update={"id": test}) if test else None

    def _file_of(self, name: str) -> SourceFile | None:
        if name not in self._files:
            paths = (path for path in self._paths if path.endswith(f"{name.rpartition('.')[2]}.java"))
            files = (SourceFile(path, (self._origin / path).read_bytes(), "utf-8", "test") for path in paths)
            self._files[name] = next((file for file in files if qualified_name(file) == name), None)
        return self._files[name]


def _methods_meant(file: SourceFile, test: TestId, stack: str) -> Iterator[Method]:
    """Yields the methods that a name may stand for, the likeliest first."""
    methods = file.outline.methods
    yield from sorted((m for m in methods if m.name == test.method), key=lambda m: m.owner != test.owner)
    displayed = re.compile(rf'@DisplayName\(\s*"{re.escape(test.method)}\s*["(\[{{]')
    yield from (method for method in methods if displayed.search(file.text, method.start, method.end))
    for frame in map(read_frame, reversed(stack.splitlines())):
        method = file.outline.method_at(frame.line or 0) if frame and file.path.endswith(frame.file) else None
        if method and re.search(r"@[\w.]*Test", file.text[method.start : method.end]):
            yield method
