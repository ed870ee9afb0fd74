"""Which test classes have cases that code works out, so that a patch can make them fewer without failing one."""

import re
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from pracrepair.source.layout import Layout
from pracrepair.source.sources import SourceFile, qualified_name
from pracrepair.source.syntax import text_of
from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult

_COMPUTES_CASES = re.compile(
    r"@(?:[\w.]+\.)?(?:MethodSource|FieldSource|ArgumentsSource|EnumSource|TestFactory|TestTemplate|Cartesian\w+"
    r"|Parameters|DataProvider|Factory|Theory|Property|Suite)\b"
    r"|@RunWith\((?![\w.]*(?:Mockito|Spring|JUnit4))|\bdataProvider\b|\bsuite\s*\(\s*\)"
)
_OF_A_JUPITER_METHOD = re.compile(r"@(?:MethodSource|FieldSource|ArgumentsSource|EnumSource|TestFactory)\b")
_SWITCHED_OFF = (
    r"@(?:[\w.]+\.)?(?:Ignore|Disabled|(?:Dis|En)abled(?:On|For)\w+|(?:Dis|En)abledIf(?:System|Environment)\w+)\b"
)
_MAY_BRING_TESTS = re.compile(
    r"@(?!Override\b|SuppressWarnings\b|Deprecated\b)(?:\w+\.)*[A-Z]|\b(?:extends|implements|suite|test\w*\s*\()"
)
_INHERITS = re.compile(r"\b(?:extends|implements)\s+([\w.<>, ]+)|@(\w+)")


class TestClasses:
    """The test classes that a build selects, with their Java sources."""

    __test__ = False

    def __init__(self, layout: Layout) -> None:
        self.selected = {TestId.parse(name).outer_class for module in layout.modules for name in module.tests.classes}
        self._files = {qualified_name(file): file for file in _test_sources(layout)}
        self._by_simple_name = {name.rpartition(".")[2]: file for name, file in self._files.items()}

    def computed(self) -> set[str]:
        """Returns the test classes whose cases are computed.

        They compute cases, or inherit from a class or bear an annotation that does, or are not Java.
        """
        tests = (name for name in self.selected if not self.is_helper(name))
        return {name for name in tests if name not in self._files or self._computes(self._files[name])}

    def computing(self, name: str) -> list[str]:
        """The tests of such a class that compute cases, if its own methods' annotations tell. Otherwise the class."""
        file = self._files.get(name)
        if not file or any(_COMPUTES_CASES.search(other.text) for other in self._related(file)[1:]):
            return [name]
        marks = {
            m: len(_OF_A_JUPITER_METHOD.findall(_modifiers(m.node))) for m in file.outline.methods if m.owner == name
        }
        if sum(marks.values()) != len(_COMPUTES_CASES.findall(file.text)):
            return [name]
        return sorted({str(TestId(name, method.name)) for method, count in marks.items() if count})

    def is_helper(self, name: str) -> bool:
        """Whether a selected class can have no tests of its own: it is abstract, or has no annotation or supertype."""
        file = self._files.get(name)
        if not file:
            return False
        is_abstract = re.search(rf"\b(?:abstract\s+class|interface)\s+{name.rpartition('.')[2]}\b", file.text)
        return bool(is_abstract and len(file.outline.types) == 1) or not _MAY_BRING_TESTS.search(file.text)

    def is_switched_off(self, skipped: TestResult) -> bool:
        """Whether an annotation, and so no patch, is why a test was skipped."""
        test = TestId.parse(skipped.id)
        file = self._files.get(test.outer_class)
        if not file:
            return False
        methods = (method for method in file.outline.methods if method.name == test.method)
        types = (declared for declared in file.outline.types if declared.owner in (test.owner, test.outer_class))
        return any(re.search(_SWITCHED_OFF, _modifiers(one.node)) for one in (*methods, *types))

    def _computes(self, file: SourceFile) -> bool:
        return any(_COMPUTES_CASES.search(one.text) for one in self._related(file))

    def _related(self, file: SourceFile) -> list[SourceFile]:
        """Returns the file, and then the files of its supertypes and annotations."""
        related, seen = [file], {file.path}
        for one in related:
            words = (word for found in _INHERITS.findall(one.text) for word in re.findall(r"\w+", "".join(found)))
            for other in filter(None, map(self._by_simple_name.get, words)):
                if other.path not in seen:
                    seen.add(other.path)
                    related.append(other)
        return related


def _modifiers(declaration: Node) -> str:
    return "".join(text_of(child) for child in declaration.children if child.type == "modifiers")


def _test_sources(layout: Layout) -> Iterator[SourceFile]:
    for module in layout.modules:
        for file in filter(Path.is_file, (file for root in module.test_roots for file in root.rglob("*.java"))):
            yield SourceFile(file.as_posix(), file.read_bytes(), module.encoding, "test")
