"""Turn what is known into a hypothesis of the fault."""

import logging

from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.report.diagnosis import failure_line
from pracrepair.source.syntax import Method
from pracrepair.state import State, ToolUse, Update
from pracrepair.tools.toolbox import find_tool, run_tool
from pracrepair.values.decisions import Conclusion, Hypothesis, SkepticalHypothesis

log = logging.getLogger(__name__)

FREE_LOOP_TURNS = 20


def hypothesize(state: State, session: Session) -> Update:
    conclusion = state.conclusion
    try:
        hypothesis = _drawn_from(conclusion, state) if conclusion else _asked_for(state, session)
    except UnusableReply as fault:
        log.warning("No usable hypothesis (%s); patching without one", fault)
        return {"hypothesis": None}
    log.debug("Hypothesis: %s\n  Suggestion: %s", hypothesis.root_cause, hypothesis.suggestion)
    can_update = state.settings.update_tests and (not conclusion or conclusion.has_patch)
    if hypothesis.test_is_wrong and not can_update:
        reason = f"the evidence points at the test, not the code: {hypothesis.root_cause}"
        return {"hypothesis": hypothesis, "reason": reason, "conclusion": None}
    return {"hypothesis": hypothesis, "reason": ""}


def _asked_for(state: State, session: Session) -> SkepticalHypothesis:
    uses: list[ToolUse] = []
    toolbox = session.toolbox(uses) if state.variant.diagnosis == "free-loop" else None
    traces = _traces(session) if state.variant.diagnosis == "one-prompt" else []
    prompt = session.prompt("hypothesize", state, has_tools=bool(toolbox), traces=traces)
    kind = SkepticalHypothesis if state.variant.additions else Hypothesis
    decided = session.model.decide(prompt, kind, tools=toolbox, tool_turns=FREE_LOOP_TURNS)
    return SkepticalHypothesis.model_validate(decided.model_dump())


def _drawn_from(conclusion: Conclusion, state: State) -> SkepticalHypothesis:
    return SkepticalHypothesis(
        faulty_behaviour=failure_line(state.failures),
        evidence=conclusion.evidence,
        root_cause=conclusion.root_cause,
        suggestion=conclusion.explanation,
        places=tuple(f"{edit.path}:{edit.line}" if edit.line else edit.path for edit in conclusion.edits),
        test_is_wrong=conclusion.test_is_wrong,
    )


def _traces(session: Session) -> list[str]:
    methods = [code.declaration for code in session.briefing().code if isinstance(code.declaration, Method)]
    tool = find_tool("get_execution_path")
    return [run_tool(session.investigate(), tool, {"method": f"{m.owner}#{m.signature}"}) for m in methods]
