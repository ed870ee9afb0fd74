"""Reading the JUnit XML reports that build tools write."""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from pracrepair.values.records import TestResult

REPORT_FILES = {
    "Maven": ("target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml"),
    "Gradle": ("build/test-results/*/TEST-*.xml",),
}
"""Where the user's own build leaves a module's reports, those of the unit tests first."""

_LONGEST_TEXT = 20_000
_NO_METHOD = {"", "initializationError", "classMethod", "executionError"}
_CLASS = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_METHOD = re.compile(r"(?P<method>[^(\[{]*)(?:\([^)]*\)|\{[^}]*\})?\s*(?P<case>.*)", re.DOTALL)


def read_reports(files: Iterable[Path]) -> list[TestResult]:
    return [result for file in sorted(files) for result in _read(file)]


def identify(class_name: str, name: str) -> tuple[str, str]:
    """The test id and the case for the names that runners give: `adds`, `adds[2]`, `adds(int, int)[2]`."""
    class_name = class_name.partition("[")[0].strip()
    parts = _METHOD.fullmatch(name)
    assert parts
    method = parts["method"].strip()
    if method in _NO_METHOD or method == class_name:
        return class_name, parts["case"]
    return f"{class_name}#{method}", parts["case"]


class _Cases(ElementTree.TreeBuilder):
    """Collects results as they are parsed, and drops the tests' output, which can be huge."""

    def __init__(self) -> None:
        super().__init__()
        self.results: list[TestResult] = []
        self._suite = self._tag = ""

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self._tag = tag
        if tag == "testsuite":
            self._suite = attributes.get("name", "")
        return super().start(tag, attributes)

    def data(self, text: str, /) -> None:
        if self._tag in ("failure", "error"):
            super().data(text)

    def end(self, tag: str, /) -> ElementTree.Element:
        element = super().end(tag)
        if tag == "testcase":
            self.results.append(_result(element, self._suite))
        return element


def _read(file: Path) -> list[TestResult]:
    cases = _Cases()
    parser = ElementTree.XMLParser(target=cases)
    # A JVM that dies leaves a report that breaks off. What comes before the break still counts.
    with contextlib.suppress(ElementTree.ParseError), file.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            parser.feed(chunk)
    return cases.results


def _owner(class_name: str, suite: str) -> str:
    """Cucumber has a feature's title in the place of a class. The class that runs it then stands in."""
    is_title = " " in class_name.partition("[")[0].strip() or ("." in suite and "." not in class_name)
    return suite if not class_name or (is_title and _CLASS.fullmatch(suite)) else class_name


def _result(case: ElementTree.Element, suite: str) -> TestResult:
    test, label = identify(_owner(case.get("classname", ""), suite), case.get("name", ""))
    seconds = float(re.sub(r"[^\d.]", "", case.get("time", "")) or 0)
    # A test that passed when Surefire ran it again has only `flakyFailure` children, and counts as passed.
    fault = next((child for child in case if child.tag in ("failure", "error")), None)
    if fault is None:
        skipped = case.find("skipped") is not None
        return TestResult(id=test, case=label, status="skipped" if skipped else "passed", seconds=seconds)
    # Surefire takes the type from the exception's own text, in which Spock's, for one, have none.
    exception = fault.get("type", "").partition(":")[0]
    return TestResult(
        id=test,
        case=label,
        status="failed" if fault.tag == "failure" else "error",
        exception=exception if _CLASS.fullmatch(exception) else "",
        message=fault.get("message", "").removeprefix(f"{exception}: ")[:_LONGEST_TEXT],
        stack=(fault.text or "").strip()[:_LONGEST_TEXT],
        seconds=seconds,
    )
