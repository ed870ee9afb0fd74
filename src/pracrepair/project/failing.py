"""Which tests there are to mend, or else the reason why there are none."""

from collections.abc import Sequence

from pracrepair.errors import UsageError
from pracrepair.project.builds.unrun_tests import unrun_tests
from pracrepair.project.project import Project
from pracrepair.source.test_names import select_tests


def failing_tests(project: Project, tests: Sequence[str]) -> list[str]:
    """The tests that fail in the project's own build, among `tests` if any are named."""
    baseline = project.baseline()
    failing = list(dict.fromkeys(result.id for result in baseline.failures))
    if failing and not tests:
        return failing

    def with_unrun(message: str, otherwise: str) -> UsageError:
        unrun = unrun_tests(project.layout, baseline)
        return UsageError("\n".join((message, *unrun)) if unrun else otherwise)

    if not baseline.results:
        ran_none = f"The build of {project.origin} ran no tests."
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
