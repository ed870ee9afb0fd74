"""Inputs and their outcomes as an ordinary test class, in the framework of the failing test."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pracrepair.project.project import Project
from pracrepair.source.layout import Module
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import text_of
from pracrepair.values.records import Changes, Expectation, TestedWitness
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.verdict.witnesses.outcomes import CallOutcome


class _Framework(NamedTuple):
    mark: str
    """What a test's source or a jar's name holds."""
    assertions: str
    annotation: str


_FRAMEWORKS = (
    _Framework("junit.jupiter", "org.junit.jupiter.api.Assertions", "org.junit.jupiter.api.Test"),
    _Framework("testng", "org.testng.AssertJUnit", "org.testng.annotations.Test"),
    _Framework(r"org.junit.(?!platform)|junit-4", "org.junit.Assert", "org.junit.Test"),
)
_JUNIT_3 = _Framework("junit.framework", "", "")
_QUIET = '@SuppressWarnings({"rawtypes", "unchecked", "deprecation"})'


def can_be_asserted(outcome: CallOutcome) -> bool:
    return outcome.mark in "=~[OVXC"


def witness_tests(project: Project, target: str, contrasts: Sequence[TestedWitness], taken: str = "") -> Changes:
    """A new class beside the target's own, whose name is not in the text `taken`."""
    tests = FurtherTestClass.beside(project.sources, target, "Witness", taken)
    module = tests and project.layout.module_of(tests.path)
    if not tests or not module or not contrasts:
        return {}
    return with_cases(tests, module, [contrast.after for contrast in contrasts]).as_changes


def with_cases(tests: FurtherTestClass, module: Module, cases: Sequence[Expectation]) -> FurtherTestClass:
    neighbour = tests.neighbour
    framework = _framework_of(neighbour, module)
    step = _indent_of(neighbour)
    members = []
    for case in cases:
        heading = [*(["@Test"] if framework.annotation else []), f"public void {case.name}() throws Throwable {{"]
        lines = [*heading, *(step + line for line in _body(case, step)), "}"]
        members.append("".join(f"{step}{line}\n" for line in lines))
    body = "\n".join(members)
    used = {name for case in cases for name in case.imports}
    assertions = sorted(set(re.findall(r"^\s+(assert\w+)\(", body, re.MULTILINE))) if framework.assertions else []
    package = neighbour.outline.package
    parent = "" if framework.annotation else " extends junit.framework.TestCase"
    blocks = [
        _licence_of(neighbour) + (f"package {package};\n" if package else ""),
        "".join(f"import static {framework.assertions}.{name};\n" for name in assertions),
        "".join(f"import {name};\n" for name in sorted(filter(None, [*used, framework.annotation]))),
        f"{_QUIET}\npublic class {tests.name}{parent} {{\n{body}}}\n",
    ]
    return replace(tests, source="\n".join(filter(None, blocks)))


def _body(case: Expectation, step: str) -> Iterator[str]:
    *statements, expression = case.lines
    expected = CallOutcome(case.outcome)
    yield from statements
    if expected.mark == "V":
        yield f"{expression};"
    elif expected.throws:
        yield from ("Throwable thrown = null;", "try {", f"{step}{expression};")
        yield from ("} catch (Throwable caught) {", f"{step}thrown = caught;", "}", "assertNotNull(thrown);")
        name = re.split(r"[.$]", expected.exception)[-1]
        yield f'assertEquals("{name}", thrown.getClass().getSimpleName());'
        if case.checks_message:
            yield f"assertEquals({expected.message}, thrown.getMessage());"
    else:
        yield f"Object actual = {expression};"
        yield _assertion(expected)


def _assertion(expected: CallOutcome) -> str:
    if expected.mark == "O":
        return "assertNotNull(actual);"
    if expected.mark == "~":
        return f"assertEquals({expected.text}, String.valueOf(actual));"
    if expected.mark == "[":
        return f'assertEquals("[{expected.text[1:-1]}]", java.util.Arrays.deepToString(new Object[] {{actual}}));'
    return "assertNull(actual);" if expected.text == "null" else f"assertEquals({expected.text}, actual);"


def _framework_of(neighbour: SourceFile, module: Module) -> _Framework:
    imported = " ".join(map(text_of, neighbour.outline.imports))
    jars = " ".join(entry.name for entry in module.tests.class_path)
    found = (one for text in (imported, jars) for one in (*_FRAMEWORKS, _JUNIT_3) if re.search(one.mark, text))
    return next(found, _JUNIT_3)


def _indent_of(neighbour: SourceFile) -> str:
    lines = (neighbour.lines[method.first_line - 1] for method in neighbour.outline.methods)
    return next(filter(None, (line[: len(line) - len(line.lstrip())] for line in lines)), "    ")


def _licence_of(neighbour: SourceFile) -> str:
    """Returns a test file's licence header, without which some builds refuse a file."""
    first = neighbour.outline.root.children[0]
    is_licence = first.type == "block_comment" and re.search(r"(?i)licen[sc]e|copyright", text_of(first))
    return "\n".join(text_of(first).splitlines()) + "\n" if is_licence else ""
