"""The closing texts of `review` and `check`."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.report import screen
from pracrepair.report.screen import Entry, Style
from pracrepair.values.records import Witness
from pracrepair.values.weakenings import WeakenedTest
from pracrepair.workspace.branch_review import BranchReview
from pracrepair.workspace.patch_checks import PatchCheck

_FEW = 4
_WITNESSES = 8
_FAILURE_ROWS = 6
_TRACE_ROWS = 4
_LONGEST_TEXT = 100
_TEXT = re.compile(r'"((?:[^"\\]|\\.)*)"')
_REST = "which --verbose and --json list"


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
    entries += _witnesses(review.witnesses, verbose=verbose)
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
    rows = check.trace_diff.splitlines()
    # The first method's name stands above the first indented row. What comes before it is headings.
    steps = rows[next((max(number - 1, 0) for number, row in enumerate(rows) if row.startswith(" ")), 0) :]
    entries.append(screen.code("Evidence", "\n".join(rows if verbose else _first(steps, _TRACE_ROWS))))
    entries += _witnesses(check.witnesses, verbose=verbose)
    entries += [Entry("Checked", sentence, Style.GOOD) for sentence in check.checked]
    entries += [Entry("Doubt", sentence, Style.CAUTION) for sentence in check.doubts]
    if check.verdict == "plausible" and not check.confirmed:
        entries.append(Entry("Next", "Without --quick, the project's own build confirms it."))
    elif check.tests_diff:
        entries.append(Entry("Next", "With --json, `tests_diff` has these changes as tests to keep."))
    elif steps[_TRACE_ROWS:] and not verbose:
        entries.append(Entry("Next", "--verbose shows all that the patch changes in the failing run."))
    return entries


def _failures(diagnostics: str, *, verbose: bool) -> Iterator[Entry]:
    rows = diagnostics.splitlines()
    for row in rows if verbose else _first(rows, _FAILURE_ROWS):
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


def _witnesses(witnesses: Sequence[Witness], *, verbose: bool) -> list[Entry]:
    shown = (one if verbose else one.model_copy(update={"call": _TEXT.sub(_cut, one.call)}) for one in witnesses)
    return _few([Entry("Changes", str(witness), Style.CAUTION) for witness in shown], _WITNESSES, verbose=verbose)


def _cut(literal: re.Match[str]) -> str:
    text = literal[1]
    return literal[0] if len(text) <= _LONGEST_TEXT else f'"{text[:30]}...{len(text) - 50} more...{text[-20:]}"'


def _few(entries: list[Entry], most: int, *, verbose: bool) -> list[Entry]:
    return entries if verbose else screen.first_few(entries, most, _REST)


def _first(rows: Sequence[str], most: int) -> list[str]:
    return [*rows[:most], *(["..."] if rows[most:] else [])]
