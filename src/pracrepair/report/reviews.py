"""The closing texts of `review` and `check`."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.report import screen
from pracrepair.report.change_text import changed_steps, witness_entries
from pracrepair.report.screen import Entry, Style
from pracrepair.values.weakenings import WeakenedTest
from pracrepair.workspace.branch_review import BranchReview
from pracrepair.workspace.patch_checks import PatchCheck

_FEW = 4
_FAILURE_ROWS = 6


def _heading(review: BranchReview) -> str:
    """Says in a few words what a branch does."""
    methods = len({witness.method for witness in review.witnesses})
    findings = [
        f"{count(len(review.newly_failing), 'test')} newly failing" if review.newly_failing else "",
        f"{count(len(review.weakened_tests), 'test')} weakened" if review.weakened_tests else "",
        f"other results from {count(methods, 'method')}" if methods else "",
    ]
    if review.differing:
        otherwise = "some inputs had other results, but none could be confirmed"
    elif review.inputs:
        otherwise = f"the same results on {count(review.inputs, 'input')}"
    else:
        otherwise = "no test newly fails or is weakened"
    return f"Against {review.branch} ({review.base[:10]}): {', '.join(filter(None, findings)) or otherwise}"


def review_screen(review: BranchReview, tests_file: str = "", *, verbose: bool = False) -> list[Entry]:
    """Returns the closing text of `review`. `tests_file` is where the witnesses' tests were saved."""
    style = Style.BAD if review.has_harmed_tests else Style.CAUTION if review.differing else Style.GOOD
    entries = [screen.heading(_heading(review), style), *_failures(review.diagnostics, verbose=verbose)]
    entries += _weakened(review.weakened_tests, verbose=verbose)
    entries += witness_entries(review.witnesses, verbose=verbose)
    unreached = [Entry("Untested", str(one), Style.CAUTION) for one in review.unreached]
    entries += _few(unreached, _FEW, verbose=verbose)
    if unreached and review.unmeasured_test_classes:
        left_out = f"{review.unmeasured_test_classes} of the test classes"
        entries.append(Entry("Untested", f"The coverage of {left_out} was not measured, and may include this code."))
    entries += [Entry("Checked", sentence, Style.GOOD) for sentence in review.checked]
    if review.newly_failing:
        entries.append(Entry("Next", "`pracrepair why` tells what broke the tests."))
    if tests_file:
        keeping = f"`git apply {shlex.quote(tests_file)}`"
        entries.append(Entry("Next", f"If the new results are meant, {keeping} keeps them as tests."))
    return entries


def check_screen(check: PatchCheck, *, verbose: bool = False) -> list[Entry]:
    """Returns the closing text of `check` for one patch."""
    judge = ", by the project's own build" if check.confirmed else ""
    style = Style.GOOD if check.verdict == "plausible" else Style.BAD
    entries = [screen.heading(f"{check.patch}: {check.verdict} ({check.seconds:.2f} s{judge})", style)]
    entries += _weakened(check.weakened_tests, verbose=verbose) or _failures(check.diagnostics, verbose=verbose)
    entries.append(screen.code("Evidence", check.trace_diff if verbose else changed_steps(check.trace_diff)))
    entries += witness_entries(check.witnesses, verbose=verbose)
    entries += [Entry("Checked", sentence, Style.GOOD) for sentence in check.checked]
    entries += [Entry("Doubt", sentence, Style.CAUTION) for sentence in check.doubts]
    if check.verdict == "plausible" and not check.confirmed:
        entries.append(Entry("Next", "Without --quick, the project's own build confirms it."))
    elif check.tests_diff:
        entries.append(Entry("Next", "With --json, `tests_diff` has these changes as tests to keep."))
    elif check.trace_diff and not verbose:
        entries.append(Entry("Next", "--verbose shows all that the patch changes in the failing run."))
    return entries


def _failures(diagnostics: str, *, verbose: bool) -> Iterator[Entry]:
    for row in (diagnostics if verbose else screen.first_rows(diagnostics.splitlines(), _FAILURE_ROWS)).splitlines():
        yield Entry("Fails", row, Style.BAD, screen.Form.CODE if row.startswith(" ") else screen.Form.PROSE)


def _weakened(tests: Sequence[WeakenedTest], *, verbose: bool) -> list[Entry]:
    """Gives an entry to each weakened test, or one to all tests of a file to which the same was done."""
    entries = []
    for _, group in groupby(tests, lambda test: () if verbose else (test.file, test.how)):
        first, *others = group
        if verbose or not others[1:]:
            entries += [Entry("Weakened", str(test), Style.BAD) for test in (first, *others)]
        else:
            entries.append(Entry("Weakened", f"{first}, and {len(others)} more in that file", Style.BAD))
    return _few(entries, _FEW, verbose=verbose)


def _few(entries: list[Entry], most: int, *, verbose: bool) -> list[Entry]:
    return entries if verbose else screen.first_few(entries, most)
