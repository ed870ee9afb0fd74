"""Which tests there are to mend, or else the reason why there are none."""

from collections.abc import Sequence

from pracrepair.errors import UsageError
from pracrepair.project.project import Project
from pracrepair.project.test_names import select_tests


def failing_tests(project: Project, tests: Sequence[str]) -> list[str]:
    """The tests that fail in the project's own build, among `tests` if any are named."""
    baseline = project.baseline()
    if not baseline.results:
        raise UsageError(f"The build of {project.origin} ran no tests. Add a failing test, or check its profiles.")
    failing = list(dict.fromkeys(result.id for result in baseline.failures))
    if not tests:
        if not failing:
            count = sum(result.status == "passed" for result in baseline.results)
            raise UsageError(f"Nothing to repair: no test fails ({count} passed). Add a test that shows the bug.")
        return failing
    chosen = select_tests(tests, baseline)
    if named := [test for test in chosen if test in failing]:
        return named
    others = f"Failing are: {', '.join(failing[:5])}." if failing else "No other test fails either."
    raise UsageError(f"Nothing to repair: {', '.join(tests)} does not fail. {others}")
