"""Finding a bug's triggering tests, for a benchmark that does not list them."""

from pracrepair.errors import UsageError
from pracrepair.eval.benchmark import Case
from pracrepair.workspace.workspace import Workspace


def with_triggering_tests(case: Case) -> Case:
    """Names the tests that the developers' fix mends, so that a repair never aims at one that fails anyway."""
    with Workspace.open(case.project, build_args=case.build_args) as workspace:
        workspace.refresh(with_tests=True)
        failing = sorted({failure.id for failure in workspace.service.results.build_all().failures})
        passing = workspace.service.build(case.fix, failing).report.passing if failing else frozenset()
    if tests := tuple(test for test in failing if test in passing):
        return case.model_copy(update={"tests": tests})
    raise UsageError(
        "No test fails with the bug and passes with the developers' fix. "
        "Check that the checkout is at a revision that has the fix's tests, and that they run with this JDK."
    )
