"""The closing text of a repair. The diff goes to standard output, between the two halves."""

from collections.abc import Collection, Iterator, Sequence

from pracrepair.report import screen
from pracrepair.report.cause_text import IN_FULL, cause_entries, others_entries
from pracrepair.report.change_text import witness_entries
from pracrepair.report.screen import Entry, Style
from pracrepair.runs import Run
from pracrepair.state import State
from pracrepair.system.plain_text import some_of
from pracrepair.values.records import Cause

UNJUDGED_LEAD = "This edit makes the tests pass. With no model, nothing knows whether it is what was meant."


def heading(state: State) -> str:
    """Says in a few words what the run has to show."""
    if state.status != "plausible":
        return {"lead": "A lead, not a repair", "unrepaired": "No patch", "unfinished": "An unfinished run"}[
            state.status
        ]
    patch = "A plausible patch" if state.is_mended else "A plausible patch for some of the failures"
    return patch + (", but only a guess" if state.is_guess else "")


def before_the_diff(state: State, *, verbose: bool = False) -> Iterator[Entry]:
    spent = f"{state.seconds:.0f} s" + (f", {state.usage}" if state.settings.uses_model else "")
    replayed = " from a replay" if state.settings.replay else ""
    style = Style.BAD if state.status == "unrepaired" else Style.GOOD if state.is_mended else Style.CAUTION
    yield screen.heading(f"{heading(state)}{replayed} ({spent})", style)
    yield from causes_entries(state, verbose=verbose)
    reason = state.reason.rstrip(".")
    if state.status == "unrepaired" and not any(reason in cause.explanation for cause in state.causes[:IN_FULL]):
        yield Entry("Result", f"No patch: {reason}.")
    if state.status == "lead":
        yield Entry("Lead", UNJUDGED_LEAD, Style.CAUTION)
        yield screen.diff(state.lead)
    if state.has_updated_tests:
        yield screen.diff(state.tests_diff)


def causes_entries(state: State, *, verbose: bool = False) -> Iterator[Entry]:
    """Tells in full of the first causes that the run worked on, and gives a line to each of the next few."""
    offered = [(e.cause.tests, e.patch) for e in state.episodes] or [(tuple(state.targets), state.offered)]
    patches = {tests[0]: patch for tests, patch in offered if tests and patch}
    causes = state.causes if verbose else _joined(state.causes, patches)
    worked_on = [cause for cause in causes if cause.status not in ("not attempted", "environment")]
    in_full = causes if verbose else worked_on[:IN_FULL] or causes[:1]
    for number, cause in enumerate(in_full, 1):
        if in_full[1:]:
            yield screen.heading(f"Cause {number}, {cause.status}")
        patch = patches.get(cause.tests[0]) if _passes(cause) else None
        yield from cause_entries(cause, patch, verbose=verbose)
    yield from others_entries([cause for cause in causes if cause not in in_full])


def _joined(causes: Sequence[Cause], patched: Collection[str]) -> list[Cause]:
    """Counts the tests that needed no patch of their own with the cause before them, whose patch mended them."""
    joined: list[Cause] = []
    for cause in causes:
        mender = next((earlier for earlier in reversed(joined) if _passes(earlier)), None)
        if mender and _passes(cause) and cause.tests[0] not in patched:
            joined[joined.index(mender)] = mender.model_copy(update={"tests": (*mender.tests, *cause.tests)})
        else:
            joined.append(cause)
    return joined


def _passes(cause: Cause) -> bool:
    return bool(cause.tests) and cause.status in ("mended", "lead")


def after_the_diff(run: Run, state: State, *, verbose: bool = False, applies: bool = False) -> Iterator[Entry]:
    yield from witness_entries(state.witnesses, verbose=verbose)
    yield from (Entry("Checked", line, Style.GOOD) for line in state.checked)
    yield from (Entry("Doubt", line, Style.CAUTION) for line in state.doubts)
    if state.status == "plausible" and state.still_failing:
        yield Entry("Still red", f"With this patch, these fail: {some_of(state.still_failing, 3)}", Style.BAD)
    if state.has_updated_tests:
        yield Entry("Tests", f"Their update, which `apply` writes too, is a diff of its own: {run.tests_diff_file}")
    elif state.tests_diff:
        which = "The test for the report is" if state.reported else "New tests to keep are"
        yield Entry("Tests", f"{which} in {run.tests_diff_file}")
    yield from (Entry("Next", step) for step in _next_steps(run, state, applies=applies))


def _next_steps(run: Run, state: State, *, applies: bool) -> Iterator[str]:
    flaky = (cause.reproduction for cause in state.causes if cause.reproduction and cause.status != "mended")
    blames_test = (state.hypothesis and state.hypothesis.test_is_wrong) or any(one.at_fault == "test" for one in flaky)
    if blames_test and not state.settings.update_tests:
        yield "If the test is what has to change, `pracrepair fix --update-tests` lets the model update it."
    if state.status == "lead":
        yield f"Nothing was written. If it is right, write it with `pracrepair apply --guess {run.id}`."
    elif state.status != "plausible":
        yield f"`pracrepair show {run.id}` tells what was tried."
    elif not applies:
        yield f"Read it, then write it with `pracrepair apply {run.id}`."
    if state.limit:
        flag = state.limit.replace("_", "-")
        yield f"To go on from here: `pracrepair resume {run.id} --{flag} N`, with a higher limit for the whole run."
