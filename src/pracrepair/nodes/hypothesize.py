"""Turn what is known into a hypothesis of the fault."""

import logging

from pracrepair.decisions import Hypothesis, SkepticalHypothesis
from pracrepair.llm.reading import UnusableReply
from pracrepair.nodes.session import Session
from pracrepair.source.syntax import Method
from pracrepair.state import State, ToolUse, Update
from pracrepair.tools.toolbox import find_tool, run_tool

log = logging.getLogger(__name__)

FREE_LOOP_TURNS = 20


def hypothesize(state: State, session: Session) -> Update:
    uses: list[ToolUse] = []
    toolbox = session.toolbox(uses) if state.variant.diagnosis == "free-loop" else None
    traces = _traces(session) if state.variant.diagnosis == "one-prompt" else []
    prompt = session.prompt("hypothesize", state, has_tools=bool(toolbox), traces=traces)
    kind = SkepticalHypothesis if state.variant.additions else Hypothesis
    try:
        decided = session.model.decide(prompt, kind, tools=toolbox, tool_turns=FREE_LOOP_TURNS)
    except UnusableReply as fault:
        log.warning("No usable hypothesis (%s); patching without one", fault)
        return {"hypothesis": None}
    hypothesis = SkepticalHypothesis.model_validate(decided.model_dump())
    log.info("Hypothesis: %s\n  Suggestion: %s", hypothesis.root_cause, hypothesis.suggestion)
    reason = (
        f"the evidence points at the test, not the code: {hypothesis.root_cause}" if hypothesis.test_is_wrong else ""
    )
    return {"hypothesis": hypothesis, "reason": reason}


def _traces(session: Session) -> list[str]:
    methods = [code.declaration for code in session.briefing.code if isinstance(code.declaration, Method)]
    tool = find_tool("get_execution_path")
    return [run_tool(session.investigation, tool, {"method": f"{m.owner}#{m.signature}"}) for m in methods]
