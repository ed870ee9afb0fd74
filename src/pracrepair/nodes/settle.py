"""With the setting `pause`: ask a person the one question that tells two passing patches apart."""

from langgraph.types import interrupt

from pracrepair.errors import EditRejected
from pracrepair.nodes.decided import expectation_from, judge_by_answers, tests_asserting
from pracrepair.nodes.session import Session
from pracrepair.state import State, Update

HOW = 'Resume with "a" or "b", with another Java literal or "throws SomeException", or with "skip".'


def settle(state: State, session: Session) -> Update:
    trial = state.trials[-1]
    assert trial.dispute
    witness, how = trial.dispute.witness, HOW
    answers = {"a": witness.after, "b": witness.before}
    question = {"call": witness.call, "answers": answers, "diffs": {"a": trial.diff, "b": trial.rival}}
    while True:
        reply = interrupt({"question": question, "how": how})
        answer = reply.strip() if isinstance(reply, str) else str(reply).lower()
        if answer.lower() in ("", "s", "skip"):
            return {}
        answer = answers.get(answer.lower(), answer)
        decided = [*state.decided, expectation_from(trial.dispute, answer, len(state.decided) + 1)]
        tests = tests_asserting(session, decided)
        try:
            tests.run(session.open_workspace().service, session.changes(trial))
            break
        except EditRejected:
            how = f"{answer} is no Java literal that the call can give. {HOW}"
    waiting = sorted(state.waiting, key=lambda other: other.diff != trial.rival)
    update: Update = {"decided": decided, "further_tests": tests.source, "waiting": waiting}
    if state.settings.uses_model:
        return update | {"trials": state.with_last_trial(dispute=None)}
    return update | judge_by_answers(state.model_copy(update=update), session)
