"""Reading the JUnit XML reports that build tools write."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from xml.etree import ElementTree

from pracrepair.source.test_ids import TestId
from pracrepair.values.records import TestResult

REPORT_FILES = {
    "Maven": ("target/surefire-reports/TEST-*.xml", "target/failsafe-reports/TEST-*.xml"),
    "Gradle": ("build/test-results/*/TEST-*.xml",),
}
"""Where the user's own build leaves a module's reports, those of the unit tests first."""

_LONGEST_TEXT = 20_000
_FAULTS = ("failure", "error")
_RETRIED_FAULTS = ("flakyFailure", "flakyError")
_NO_METHOD = {"", "initializationError", "classMethod", "executionError"}
_CLASS = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_TYPE = r"(?:[\w$]+\.)*(?:[A-Z][\w$]*|boolean|byte|char|short|int|long|float|double)(?:\[\])*"
_METHOD = re.compile(r"(?P<method>[\w$]*)(?:\([^)]*\)|\{[^}]*\}|\(.*\)(?= \[))?\s*(?P<case>\[.*|)", re.DOTALL)
"""The name of a Java method, perhaps with its parameters or their values."""
_PHRASE = re.compile(rf"(?P<method>[^\[]*?)(?:(?<! )[({{](?:{_TYPE}(?:, ?{_TYPE})*)?[)}}])?(?P<case>\[.*|)", re.DOTALL)
"""A name in Kotlin's backticks, or a Spock feature. It may hold any bracket but a square one."""


class Flaw(Enum):
    """Why a report could not be read to its end."""

    CUT_SHORT = auto()
    MALFORMED = auto()
    DOCTYPE = auto()
    """It declares a document type. No runner writes one, and its entities could expand without bound."""


@dataclass
class Report:
    """One file of test results, as far as it could be read."""

    results: list[TestResult] = field(default_factory=list)
    retried: list[TestResult] = field(default_factory=list)
    """The failures of tests that passed when the build ran them again."""
    properties: dict[str, str] = field(default_factory=dict)
    """The test JVM's system properties, which Surefire records."""
    began: dict[str, str] = field(default_factory=dict)
    """When each test's suite began, where the report tells."""
    flaw: Flaw | None = None
    flawed_line: int = 0


def read_reports(files: Iterable[Path]) -> list[TestResult]:
    """A JVM that dies leaves a report that breaks off. What comes before the break still counts."""
    return [result for file in sorted(files) for result in read_report(file).results]


def read_report(file: Path) -> Report:
    with file.open("rb") as stream:
        return parse_report(iter(lambda: stream.read(1 << 20), b""))


def parse_report(chunks: Iterable[bytes | str]) -> Report:
    report = Report()
    parser = ElementTree.XMLParser(target=_Cases(report))
    flaw = Flaw.MALFORMED
    try:
        for chunk in chunks:
            parser.feed(chunk)
        flaw = Flaw.CUT_SHORT
        parser.close()
    except ElementTree.ParseError as error:
        report.flaw, report.flawed_line = flaw, error.position[0]
    except _Doctype:
        report.flaw = Flaw.DOCTYPE
    return report


def identify(class_name: str, name: str) -> tuple[str, str]:
    """The test id and the case for the names that runners give: `adds`, `adds[2]`, `adds(int, int)[2]`."""
    class_name = class_name.partition("[")[0].strip()
    parts = _METHOD.fullmatch(name) or _PHRASE.fullmatch(name)
    assert parts
    method = parts["method"].strip()
    if method in _NO_METHOD or method == class_name:
        return class_name, parts["case"]
    return f"{class_name}#{method}", parts["case"]


class _Doctype(Exception):
    """Ends the parsing before any entity is declared."""


class _Cases(ElementTree.TreeBuilder):
    """Fills a report as it is parsed, and drops the tests' output, which can be huge."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report
        self._suite = self._began = self._tag = ""
        self._attempts: dict[tuple[str, str], int] | None = None
        """Where each failure is among the results, in a report that lists a retry as another case, as Gradle's does."""

    def doctype(self, *_: object) -> None:
        raise _Doctype

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self._tag = tag
        if tag == "testsuite":
            self._suite, self._began = attributes.get("name", ""), attributes.get("timestamp", "")
            self._attempts = {} if "hostname" in attributes else None
        elif tag == "property":
            self._report.properties[attributes.get("name", "")] = attributes.get("value", "")
        return super().start(tag, attributes)

    def data(self, text: str, /) -> None:
        if self._tag in (*_FAULTS, *_RETRIED_FAULTS, "stackTrace"):
            super().data(text)

    def end(self, tag: str, /) -> ElementTree.Element:
        element = super().end(tag)
        if tag == "testcase":
            # A test that passed when Surefire ran it again has only `flakyFailure` children, and counts as passed.
            result = _result(element, self._suite, _FAULTS)
            self._add(result)
            self._report.began[result.id] = self._began
            if not result.broken and any(child.tag in _RETRIED_FAULTS for child in element):
                self._report.retried.append(_result(element, self._suite, _RETRIED_FAULTS))
        return element

    def _add(self, result: TestResult) -> None:
        results, key = self._report.results, (result.id, result.case)
        # The cases of different methods may share a label such as `[1] true`, and are then no retries.
        if self._attempts is None or not TestId.parse(result.id).method or result.status == "skipped":
            results.append(result)
        elif (place := self._attempts.get(key)) is None:
            self._attempts |= {key: len(results)} if result.broken else {}
            results.append(result)
        elif not result.broken:
            self._report.retried.append(results[place])
            results[self._attempts.pop(key)] = result


def _owner(class_name: str, suite: str) -> str:
    """Cucumber has a feature's title in the place of a class. The class that runs it then stands in."""
    is_title = " " in class_name.partition("[")[0].strip() or ("." in suite and "." not in class_name)
    return suite if not class_name or (is_title and _CLASS.fullmatch(suite)) else class_name


def _result(case: ElementTree.Element, suite: str, faults: tuple[str, str]) -> TestResult:
    test, label = identify(_owner(case.get("classname", ""), suite), case.get("name", ""))
    seconds = float(re.sub(r"[^\d.]", "", case.get("time", "")) or 0)
    fault = next((child for child in case if child.tag in faults), None)
    if fault is None:
        skipped = case.find("skipped") is not None
        return TestResult(id=test, case=label, status="skipped" if skipped else "passed", seconds=seconds)
    # Surefire takes the type from the exception's own text, in which Spock's, for one, have none.
    exception = fault.get("type", "").partition(":")[0]
    return TestResult(
        id=test,
        case=label,
        status="failed" if fault.tag == faults[0] else "error",
        exception=exception if _CLASS.fullmatch(exception) else "",
        message=fault.get("message", "").removeprefix(f"{exception}: ")[:_LONGEST_TEXT],
        stack=(fault.findtext("stackTrace") or fault.text or "").strip()[:_LONGEST_TEXT],
        seconds=seconds,
    )
