"""Have the model review its patch's witnesses, or test it further. A sound test that fails goes back as feedback."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from pracrepair.errors import EditRejected
from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.decided import expectation_from, method_of, objection, store_tests, tests_asserting
from pracrepair.nodes.session import Session
from pracrepair.prompts.briefing import Excerpt
from pracrepair.prompts.neighbour import beginning_of, helpers_of
from pracrepair.source.masking import SECRET_NAMES, masked_lines
from pracrepair.source.patching import changed_methods, is_all_java
from pracrepair.source.syntax import Method
from pracrepair.source.test_ids import TestId
from pracrepair.state import State, Update
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.values.decisions import FurtherTests, SoundTests, WitnessReview
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.values.records import Changes, Expectation, TestedWitness, TestReport, TestResult
from pracrepair.verdict.validation.further_tests import FurtherTestClass

log = logging.getLogger(__name__)

_LINES_OF_A_CHANGE = 20


def write_tests(state: State, session: Session) -> Update:
    trial, tests = state.trials[-1], session.further_tests()
    changes = session.changes(trial)
    if not tests or not is_all_java(changes) or session.open_workspace().project.only_build_can_run(changes):
        return {}
    update: Update = {}
    try:
        is_settled = not tests.source or (state.decided and not _run(session, tests, changes).failures)
        if trial.contrasts and is_settled:
            update = _reviewed(state, session, tests, changes)
        elif not tests.source:
            update = {"further_tests": _written(state, session, tests, changes)}
        reviewed = state.model_copy(update=update)
        if not reviewed.further_tests:
            return update
        tests = replace(tests, source=reviewed.further_tests)
        report = _run(session, tests, changes)
    except (UnusableReply, EditRejected) as fault:
        cause = str(fault).splitlines()[0].rstrip(":")
        doubt = Doubt(kind=DoubtKind.NO_FURTHER_TEST, subject=cause)
        return {"trials": state.with_last_trial(doubts=(*trial.doubts, doubt))}
    update |= _judged(reviewed, session, tests, report)
    if best := state.model_copy(update=update).best:  # An earlier patch may be the better one again.
        session.store_patch(best)
    return update


def _reviewed(state: State, session: Session, tests: FurtherTestClass, changes: Changes) -> Update:
    trial = state.trials[-1]
    contrasts = [*trial.contrasts, *filter(None, [trial.dispute])]

    def usable(review: WitnessReview) -> None:
        decided = _decided(state, contrasts, review)
        if decided != state.decided:
            _require_running(session, tests_asserting(session, decided), changes)
        elif review.source.strip() and not decided:
            _require_running(session, replace(tests, source=review.source), changes)

    calls = [str(contrast.witness) for contrast in trial.contrasts]
    if disputed := trial.dispute and trial.dispute.witness:
        calls.append(f"`{disputed.call}` gives {disputed.after}; with your earlier patch it gave {disputed.before}")
    shown = list(masked_lines(calls, (*SECRET_NAMES, *state.settings.mask)))
    facts = {"calls": shown, "name": tests.name, "package": tests.neighbour.outline.package}
    prompt = session.prompt("write_tests", state, code=_changed_code(state, session), **facts)
    review = session.model.decide(prompt, WitnessReview, check=usable)
    decided = _decided(state, contrasts, review)
    grounds = trial.grounds
    legible = set(shown) & set(calls)  # A masked one tells the model nothing.
    if decided == state.decided and legible:
        grounds += (f"the model finds no wrong outcome among {count(len(legible), 'changed one')}",)
    source = tests_asserting(session, decided).source if decided else review.source.strip()
    return {"decided": decided, "further_tests": source, "trials": state.with_last_trial(grounds=grounds)}


def _decided(state: State, contrasts: Sequence[TestedWitness], review: WitnessReview) -> list[Expectation]:
    decided = list(state.decided)
    for raised in review.objections:
        if not 1 <= raised.number <= len(contrasts):
            raise UnusableReply(f"there is no call {raised.number}")
        contrast = contrasts[raised.number - 1]
        expected = expectation_from(contrast, raised.expected, len(decided) + 1)
        if expected.outcome != contrast.after.outcome:
            decided.append(expected)
    return decided


def _judged(state: State, session: Session, tests: FurtherTestClass, report: TestReport) -> Update:
    trial, passed = state.trials[-1], report.passing
    before = _failing_unpatched(session, tests)
    sound = report.failures if state.decided or not report.failures else _sound(state, session, report.failures, before)
    unsound = sorted({method_of(failure) for failure in report.failures if failure not in sound})
    doubts = [Doubt(kind=DoubtKind.FAILS_FURTHER_TEST, subject=method_of(failure)) for failure in sound]
    if unsound:
        doubts.append(Doubt(kind=DoubtKind.FAILS_WITHDRAWN_TESTS, subject=", ".join(unsound)))
    for doubt in doubts:
        log.info("%s", doubt)
    grounds = trial.grounds
    if passed & before:
        grounds += (
            f"it passes {count(len(passed), 'further test')}, of which the original fails {len(passed & before)}",
        )
    tests = tests.without(unsound)
    failing = tests.without([TestId.parse(test).method for test in passed])
    found = {"grounds": grounds, "doubts": (*trial.doubts, *doubts), "objection": objection(session, failing, sound)}
    return store_tests(session, tests) | {"trials": state.with_last_trial(**found)}


def _run(session: Session, tests: FurtherTestClass, changes: Changes) -> TestReport:
    return tests.run(session.open_workspace().service, changes, session.investigate().prepare_validator())


def _require_running(session: Session, tests: FurtherTestClass, changes: Changes) -> None:
    try:
        _run(session, tests, changes)
    except EditRejected as error:
        raise UnusableReply(str(error)) from None


def _changed_code(state: State, session: Session) -> list[Excerpt]:
    """Returns the changed methods, and of a long one the part around the change."""
    sources, bug = session.open_workspace().project.sources, session.briefing()

    def edited_lines(method: Method) -> tuple[int, ...]:
        own = (e for e in state.trials[-1].edits if e.path == method.path and method.start <= e.start <= method.end)
        return tuple(sources[method.path].text.count("\n", 0, edit.start) + 1 for edit in own)

    own = session.changes_of(state.trials[-1].edits)
    methods = changed_methods(sources, own)
    return [bug.excerpt(method, edited_lines(method), most=_LINES_OF_A_CHANGE) for method in methods[:4]]


def _written(state: State, session: Session, tests: FurtherTestClass, changes: Changes) -> str:
    def runs(written: FurtherTests) -> None:
        _require_running(session, replace(tests, source=written.source), changes)

    bug, file = session.briefing(), tests.neighbour
    examples = [bug.excerpt(method, most=25) for method in helpers_of(file, bug.tests)]
    beginning = beginning_of(file, [*bug.tests, *examples])
    facts = {"name": tests.name, "package": file.outline.package, "beginning": beginning, "examples": examples}
    prompt = session.prompt("write_tests", state, code=_changed_code(state, session), **facts)
    return session.model.decide(prompt, FurtherTests, check=runs).source


def _failing_unpatched(session: Session, tests: FurtherTestClass) -> set[str]:
    try:
        return {failure.id for failure in _run(session, tests, {}).failures}
    except EditRejected:  # They use a member that the patch adds.
        return set()


def _sound(state: State, session: Session, failures: list[TestResult], before: set[str]) -> list[TestResult]:
    describe = Diagnostics(session.open_workspace().project.sources).describe
    told = (
        f"{describe([f])}\nIt {'fails' if f.id in before else 'does not fail'} without the patch." for f in failures
    )
    prompt = session.prompt("write_tests", state, code=_changed_code(state, session), failures="\n".join(told))
    try:
        names = {name.rpartition("#")[2].removesuffix("()") for name in session.model.decide(prompt, SoundTests).sound}
    except UnusableReply:
        return failures
    return [failure for failure in failures if method_of(failure) in names]
