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
_HELPERS = {
    "callsTo": """\
private static Object callsTo(Object mock) {
\tjava.util.List calls = new java.util.ArrayList();
\tfor (org.mockito.invocation.Invocation call : org.mockito.Mockito.mockingDetails(mock).getInvocations()) {
\t\tString name = call.getMethod().getName();
\t\tif (call.getMethod().getReturnType() == void.class
\t\t\t\t|| name.matches("(save|add|put|insert|update|delete|remove|send|publish|write|create).*")) {
\t\t\tcalls.add(name + java.util.Arrays.deepToString(call.getArguments()));
\t\t}
\t}
\treturn calls;
}""",
    "inject": """\
private static void inject(Object target, String name, Object value) throws Exception {
\tfor (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
\t\tfor (java.lang.reflect.Field field : type.getDeclaredFields()) {
\t\t\tif (field.getName().equals(name)) {
\t\t\t\tfield.setAccessible(true);
\t\t\t\tfield.set(target, value);
\t\t\t}
\t\t}
\t}
}""",
    "file": """\
private static java.io.File file(String name, String text) throws Exception {
\tjava.io.File file = java.nio.file.Files.createTempDirectory("witness").resolve(name).toFile();
\tjava.nio.file.Files.write(file.toPath(), text.getBytes("UTF-8"));
\tfile.getParentFile().deleteOnExit();
\tfile.deleteOnExit();
\treturn file;
}""",
}
"""The methods that a witness may call, as Spelling.java names them. A tab stands for one indent."""


def can_be_asserted(outcome: CallOutcome) -> bool:
    return outcome.mark in "=~[OVXC"


def witness_tests(project: Project, target: str, contrasts: Sequence[TestedWitness], taken: str = "") -> Changes:
    """Writes witnesses as a new class beside the target's own, whose name is not in the text `taken`."""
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
    code = "\n".join(line for case in cases for line in case.lines)
    for helper in (text for name, text in _HELPERS.items() if re.search(rf"(?<![\w.]){name}\(", code)):
        members.append("".join(f"{step}{line}\n" for line in helper.replace("\t", step).splitlines()))
    body = "\n".join(members)
    used = {framework.annotation, *(name for case in cases for name in case.imports)}
    assertions = sorted(set(re.findall(r"^\s+(assert\w+)\(", body, re.MULTILINE))) if framework.assertions else []
    members_used = {name for name in used if name.startswith("static ")}
    members_used |= {f"static {framework.assertions}.{name}" for name in assertions}
    package = neighbour.outline.package
    parent = "" if framework.annotation else " extends junit.framework.TestCase"
    blocks = [
        _licence_of(neighbour) + (f"package {package};\n" if package else ""),
        "".join(f"import {name};\n" for name in sorted(members_used)),
        "".join(f"import {name};\n" for name in sorted(filter(None, used - members_used))),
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
