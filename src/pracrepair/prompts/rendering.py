"""Filling in a node's template."""

import jinja2

from pracrepair.llm.messages import Prompt
from pracrepair.llm.model import CALLS_A_TURN
from pracrepair.prompts.briefing import Briefing
from pracrepair.state import State

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("pracrepair.prompts", "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, state: State, briefing: Briefing, **facts: object) -> Prompt:
    facts |= {"state": state, "bug": briefing, "calls_a_turn": CALLS_A_TURN}
    text = _TEMPLATES.get_template(f"{template}.md.jinja").render(facts)
    system = _TEMPLATES.get_template("system.md.jinja").render(state=state)
    return Prompt(template, state.step, system, text.strip().encode("utf-8", "backslashreplace").decode())
