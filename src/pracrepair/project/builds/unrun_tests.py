"""The tests that a project has and its build did not run for us. Any of them may be the one that fails."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pracrepair.source.layout import Layout
from pracrepair.source.test_ids import TestId
from pracrepair.system.plain_text import some_of
from pracrepair.toolchain.build_causes import ANDROID
from pracrepair.values.records import TestReport

_MOST_NAMED = 5
_LANGUAGES = (".java", ".kt", ".groovy", ".scala")
_NO_TESTS_IN = {"main", "resources", "node_modules", "target"}
_HAS_TESTS = re.compile(
    r"^[^*/\n]*(?:@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)\b"
    r"|\bextends (?:\w+\.)*(?:TestCase|Specification)\b)",
    re.MULTILINE,
)
FAILSAFE_NAME = re.compile(r"IT[A-Z]\w*|\w+IT(?:Case)?")
WITHOUT_INTEGRATION_TESTS = (
    "Failsafe's integration tests were not run. To have them run, name one with --test, or set "
    'integration_tests = "always".'
)


def unrun_tests(layout: Layout, report: TestReport) -> list[str]:
    """A sentence or two for each kind of test that did not run, with the way to run it."""
    ran = {part for result in report.results for part in re.split(r"[.$]", TestId.parse(result.id).owner)}
    files = [file for file, classes in _test_files(layout) if ran.isdisjoint(classes)]
    android = [file for file in files if any(map(file.is_relative_to, layout.android_folders))]
    others = [file.stem for file in files if file not in android]
    skipped = list(dict.fromkeys(result.id for result in report.results if result.status == "skipped"))
    notes = []
    if others:
        notes.append(f"Not run: {_few(others)}. {_how_to_run(layout, others)}")
    if android:
        notes.append(f"Not run: {_few([file.stem for file in android])}. {ANDROID}")
    if skipped:
        notes.append(f"Skipped: {some_of(skipped, 1)}.")
    if groups := [group for module in layout.modules for group in module.tests.excluded_groups]:
        notes.append(f"The build leaves out the tests in these groups: {_few(groups)}.")
    if groups := [group for module in layout.modules for group in module.tests.groups]:
        notes.append(f"The build runs only the tests in these groups: {_few(groups)}.")
    return notes


def _test_files(layout: Layout) -> Iterator[tuple[Path, list[str]]]:
    """Each source file with tests, and its classes. We look beyond the layout, which lacks what was not built."""
    for file in sorted(layout.root.rglob("*")):
        if file.suffix in _LANGUAGES and file.is_file() and _may_hold_tests(layout, file):
            text = file.read_text(encoding="latin-1")
            inherited_only = re.search(rf"\b(?:abstract class|interface) {re.escape(file.stem)}\b", text)
            heir = FAILSAFE_NAME.fullmatch(file.stem) and re.search(rf"\b{file.stem}\s+extends\b", text)
            if (heir or _HAS_TESTS.search(text)) and not inherited_only:
                yield file, [file.stem, *re.findall(r"\bclass (\w+)", text)]


def _may_hold_tests(layout: Layout, file: Path) -> bool:
    if any(file.is_relative_to(root) for module in layout.modules for root in module.test_roots):
        return True
    path = file.relative_to(layout.root)
    return layout.module_of(path.as_posix()) is None and _NO_TESTS_IN.isdisjoint(path.parts)


def _how_to_run(layout: Layout, classes: Sequence[str]) -> str:
    if layout.tool == "Maven":
        if layout.lacks_integration_tests:
            return WITHOUT_INTEGRATION_TESTS
        return (
            "With these settings Maven leaves them out. Switch on a profile with --build-arg, or have Surefire run a "
            f"class, as with --build-arg=-Dtest={classes[0]}"
        )
    if layout.tool == "Gradle":
        return (
            "PracRepair runs the test tasks of `check` and those of your last build, with their filters. For another "
            "task, name one of its tests with --test, or add it with --build-arg=TASK."
        )
    return "Check `test_roots`, `includes` and `excludes` in pracrepair.toml."


def _few(names: Sequence[str]) -> str:
    return some_of(list(dict.fromkeys(names)), _MOST_NAMED)
