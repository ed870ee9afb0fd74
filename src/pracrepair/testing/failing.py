"""Which tests there are to mend, or else the reason why there are none."""

import contextlib
from collections.abc import Sequence

from pracrepair.errors import UsageError
from pracrepair.project.builds.unrun_tests import unrun_tests
from pracrepair.project.focus import files_named
from pracrepair.source.test_ids import TestId
from pracrepair.source.test_names import select_tests
from pracrepair.testing.service import TestService
from pracrepair.values.records import TestReport, TestResult


def tests_named(service: TestService, name: str) -> list[str]:
    """What a name stands for. The build runs the whole suite only if neither known results nor sources tell."""
    if service.results.is_whole():
        return select_tests([name], service.results.known())
    sources = service.project.sources
    paths = files_named(name, (file.path for file in sources if file.role == "test"))
    methods = (method for path in paths for method in sources[path].outline.methods)
    declared = (TestResult(id=str(TestId(method.owner, method.name)), status="skipped") for method in methods)
    for report in (service.results.known(), TestReport(results=tuple(declared))):
        with contextlib.suppress(UsageError):
            return select_tests([name], report)
    return select_tests([name], service.results.build_all())


def failing_among(report: TestReport, tests: Sequence[str]) -> list[str]:
    """The tests that fail in a report of a part of the suite. None if it lacks one that is named."""
    failing = list(dict.fromkeys(result.id for result in report.failures))
    try:
        return [test for test in select_tests(tests, report) if test in failing] if tests else failing
    except UsageError:
        return []


def failing_tests(service: TestService, tests: Sequence[str]) -> list[str]:
    """The tests of the whole suite that fail, among `tests` if any are named."""
    baseline = service.results.known() if service.results.is_whole() else service.results.build_all()
    failing = list(dict.fromkeys(result.id for result in baseline.failures))
    if failing and not tests:
        return failing

    def with_unrun(message: str, otherwise: str) -> UsageError:
        unrun = unrun_tests(service.project.layout, baseline)
        return UsageError("\n".join((message, *unrun)) if unrun else otherwise)

    if not baseline.results:
        ran_none = f"The build of {service.project.origin} ran no tests."
        raise with_unrun(ran_none, f"{ran_none} Add a failing test, or check its profiles.")
    passed = [result.id for result in baseline.results if result.status == "passed"]
    if not tests:
        raise with_unrun(
            f"Nothing to repair among the tests that ran ({len(passed)} passed), but not all tests ran.",
            f"Nothing to repair: no test fails ({len(passed)} passed). Add a test that shows the bug.",
        )
    try:
        chosen = select_tests(tests, baseline)
    except UsageError as error:
        raise with_unrun(str(error), str(error)) from None
    if named := [test for test in chosen if test in failing]:
        return named
    if skipped := [test for test in chosen if test not in passed]:
        raise UsageError(f"Nothing to repair: the build skips {', '.join(skipped[:5])}. Enable what shows the bug.")
    passes = f"Nothing to repair: {', '.join(tests)} does not fail."
    if failing:
        raise UsageError(f"{passes} Failing are: {', '.join(failing[:5])}.")
    raise with_unrun(f"{passes} Nor does any other test that ran.", f"{passes} No other test fails either.")
