"""Have the model test its plausible patch further. A sound test that the patch fails goes back as feedback."""

import logging
import re
from dataclasses import replace

from pracrepair.decisions import FurtherTests, SoundTests
from pracrepair.errors import EditRejected
from pracrepair.instrumentation.tracing.trace_text import count
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.prompts.briefing import Excerpt
from pracrepair.records import Changes, TestReport, TestResult
from pracrepair.source.diffs import readable_diff, unified_diff
from pracrepair.source.patching import changed_methods, is_all_java
from pracrepair.source.sources import SourceFile
from pracrepair.source.syntax import Method, text_of
from pracrepair.source.test_ids import TestId
from pracrepair.state import FAILS_FURTHER_TEST, State, Update
from pracrepair.validation.diagnostics import Diagnostics
from pracrepair.validation.further_tests import FurtherTestClass

log = logging.getLogger(__name__)


def write_tests(state: State, session: Session) -> Update:
    trial = state.trials[-1]
    sources, changes = session.workspace.project.sources, session.changes(trial)
    tests = FurtherTestClass.beside(sources, state.targets[0])
    if not tests or tests.neighbour.hidden or not is_all_java(changes):
        return {}
    while any(f"/{tests.name}.java" in episode.tests_diff for episode in state.episodes):
        tests = replace(tests, name=tests.name.removesuffix("Test") + "MoreTest")
    try:
        tests = replace(tests, source=state.further_tests or _written(state, session, tests, changes))
        report = _run(session, tests, changes)
    except (UnusableReply, EditRejected) as fault:
        cause = str(fault).splitlines()[0].rstrip(":")
        doubt = f"No further test was run, as the model's could not be used: {cause}"
        return {"trials": state.with_last_trial(doubts=(*trial.doubts, doubt))}

    before = _failing_unpatched(session, tests)
    state = state.model_copy(update={"further_tests": tests.source})
    sound = _sound(state, session, report.failures, before) if report.failures else []
    unsound = sorted({_method(failure) for failure in report.failures if failure not in sound})
    passed = report.passing
    checked = (
        f"The patch passes {count(len(passed), 'further test')} by the model; "
        f"the original code fails {len(passed & before)} of them."
    )
    doubts = [f"{FAILS_FURTHER_TEST}{_method(failure)}." for failure in sound]
    if unsound:
        doubts.append(f"The patch fails further tests that the model then withdrew as wrong: {', '.join(unsound)}.")
    log.info("%s", " ".join([checked, *doubts]))

    tests = tests.without(unsound)
    session.run.save_tests(unified_diff(sources, tests.as_changes, session.diff_prefix))
    update: Update = {
        "further_tests": tests.source,
        "tests_diff": readable_diff(sources, tests.as_changes, session.diff_prefix),
        "trials": state.with_last_trial(
            checked=(*trial.checked, checked),
            doubts=(*trial.doubts, *doubts),
            objection=_objection(session, tests.without([TestId.parse(test).method for test in passed]), sound),
        ),
    }
    if best := state.model_copy(update=update).best:  # An earlier patch may be the better one again.
        session.store_patch(best)
    return update


def _run(session: Session, tests: FurtherTestClass, changes: Changes) -> TestReport:
    return tests.run(session.workspace.worker, changes, session.investigation.validator)


def _method(result: TestResult) -> str:
    return TestId.parse(result.id).method


def _changed_code(state: State, session: Session) -> list[Excerpt]:
    """The changed methods; of a long one, the part around the change."""
    sources, bug = session.workspace.project.sources, session.briefing

    def edited_lines(method: Method) -> tuple[int, ...]:
        own = (e for e in state.trials[-1].edits if e.path == method.path and method.start <= e.start <= method.end)
        return tuple(sources[method.path].text.count("\n", 0, edit.start) + 1 for edit in own)

    own = session.changes_of(state.trials[-1].edits)
    methods = changed_methods(sources, own)
    return [bug.excerpt(method, edited_lines(method), most=80) for method in methods[:4]]


def _called_by_the_test(session: Session, file: SourceFile) -> list[Excerpt]:
    """Its set-up and the methods of its class that it calls, which show how to drive the code."""
    bug = session.briefing
    shown = bug.tests
    called = {"setUp", *(name for test in shown for name in re.findall(r"(?<![\w.])(\w+)\(", test.code))}
    methods = [m for m in file.outline.methods if m.name in called and all(m != test.declaration for test in shown)]
    return [bug.excerpt(method, most=25) for method in methods[:4]]


def _written(state: State, session: Session, tests: FurtherTestClass, changes: Changes) -> str:
    def runs(written: FurtherTests) -> None:
        try:
            _run(session, replace(tests, source=written.source), changes)
        except EditRejected as error:
            raise UnusableReply(str(error)) from None

    outline = tests.neighbour.outline
    beginning = [*map(text_of, outline.imports), tests.neighbour.quote(outline.types[0].line)]
    examples = _called_by_the_test(session, tests.neighbour)
    facts = {"name": tests.name, "package": outline.package, "beginning": beginning, "examples": examples}
    prompt = session.prompt("write_tests", state, code=_changed_code(state, session), **facts)
    return session.model.decide(prompt, FurtherTests, check=runs).source


def _failing_unpatched(session: Session, tests: FurtherTestClass) -> set[str]:
    try:
        return {failure.id for failure in _run(session, tests, {}).failures}
    except EditRejected:  # They use a member that the patch adds.
        return set()


def _sound(state: State, session: Session, failures: list[TestResult], before: set[str]) -> list[TestResult]:
    describe = Diagnostics(session.workspace.project.sources).describe
    told = (
        f"{describe([f])}\nIt {'fails' if f.id in before else 'does not fail'} without the patch." for f in failures
    )
    prompt = session.prompt("write_tests", state, code=_changed_code(state, session), failures="\n".join(told))
    try:
        names = {name.rpartition("#")[2].removesuffix("()") for name in session.model.decide(prompt, SoundTests).sound}
    except UnusableReply:
        return failures
    return [failure for failure in failures if _method(failure) in names]


def _objection(session: Session, tests: FurtherTestClass, sound: list[TestResult]) -> str:
    if not sound:
        return ""
    described = Diagnostics(session.workspace.project.sources).describe(sound)
    return f"```java\n{tests.source.strip()}\n```\n{described}"
