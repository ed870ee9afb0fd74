"""An answer about an input, from a person or the model, becomes a test."""

import re
from collections.abc import Sequence

from pracrepair.nodes.session import Session
from pracrepair.source.diffs import readable_diff, unified_diff
from pracrepair.source.test_ids import TestId
from pracrepair.state import State, Update
from pracrepair.testing.diagnostics import Diagnostics
from pracrepair.values.doubts import Doubt, DoubtKind
from pracrepair.values.records import Expectation, TestedWitness, TestResult
from pracrepair.verdict.validation.further_tests import FurtherTestClass
from pracrepair.verdict.witnesses.outcomes import CallOutcome
from pracrepair.verdict.witnesses.written_tests import can_be_asserted, with_cases


def expectation_from(contrast: TestedWitness, answer: str, number: int) -> Expectation:
    """Turns an answer into an expectation.

    `answer` is written as a witness's outcomes are. `number` sets the test's name apart.
    """
    answer = answer.strip().removeprefix("returns ")
    known = {contrast.witness.before: contrast.before, contrast.witness.after: contrast.after}
    name = re.sub(r"\d+$", str(number), contrast.after.name)
    if answer in known and can_be_asserted(CallOutcome(known[answer].outcome)):
        return known[answer].model_copy(update={"name": name})
    printed = [mark for expectation in known.values() if (mark := expectation.outcome[0]) in "~["]
    if thrown := re.fullmatch(r"throws ([\w.$]+)(?:\((\".*\")\))?", answer):
        outcome = f"X{thrown[1]} ? {thrown[2] or ''}"
    elif answer == "normally":
        outcome = "V"
    else:
        outcome = f'{printed[0]}"{answer}"' if printed and answer != "null" else f"={answer}"
    checks_message = bool(thrown and thrown[2] and contrast.after.checks_message)
    return contrast.after.model_copy(update={"name": name, "outcome": outcome, "checks_message": checks_message})


def tests_asserting(session: Session, decided: Sequence[Expectation]) -> FurtherTestClass:
    """Returns the further tests with a case for each answer."""
    tests, prober = session.further_tests(), session.prepare_prober()
    assert tests and prober, "only a patch with witnesses leads to a question"
    return with_cases(tests, prober.module, decided)


def judge_by_answers(state: State, session: Session) -> Update:
    """Judges the latest patch by what the person has answered, in a run with no model."""
    trial, tests = state.trials[-1], tests_asserting(session, state.decided)
    failures = tests.run(session.open_workspace().service, session.changes(trial)).failures
    if failures:
        doubts = (*trial.doubts, Doubt(kind=DoubtKind.AGAINST_ANSWER))
        return {"trials": state.with_last_trial(doubts=doubts, objection=objection(session, tests, failures))}
    grounds = (*trial.grounds, "it does what you answered, where the passing patches disagree")
    return store_tests(session, tests) | {"trials": state.with_last_trial(grounds=grounds)}


def store_tests(session: Session, tests: FurtherTestClass) -> Update:
    sources = session.open_workspace().project.sources
    session.run.save_tests(unified_diff(sources, tests.as_changes, session.diff_prefix))
    return {"further_tests": tests.source, "tests_diff": readable_diff(sources, tests.as_changes, session.diff_prefix)}


def objection(session: Session, tests: FurtherTestClass, failures: Sequence[TestResult]) -> str:
    if not failures:
        return ""
    described = Diagnostics(session.open_workspace().project.sources).describe(failures)
    return f"```java\n{tests.source.strip()}\n```\n{described}"


def method_of(result: TestResult) -> str:
    return TestId.parse(result.id).method
