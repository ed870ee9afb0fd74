"""The real graph with stand-ins for the nodes that need a JVM, for tests of what surrounds the nodes."""

import sys

import psutil

from pracrepair.graph import workflow
from pracrepair.state import Finding
from pracrepair.system.process import Child
from pracrepair.values.decisions import Answer, Question, SkepticalHypothesis
from tests.support.shop import HYPOTHESIS


class StandIns:
    """`prepare` starts a process that the session owns. Every question is asked, and no patch is written."""

    def __init__(self, monkeypatch, project):
        self.processes = []
        self.given = {"project": str(project), "model": "m"}
        self._monkeypatch = monkeypatch
        for name in ("prepare", "locate", "ask", "answer", "hypothesize", "patch"):
            self.replace(name, getattr(self, name))

    def replace(self, name, work):
        def node(state, session):
            return work(state, session)

        node.__name__ = name
        self._monkeypatch.setattr(workflow, name, node)

    def prepare(self, state, session):
        child = session._open.enter_context(Child([sys.executable, "-c", "import time; time.sleep(600)"]))
        self.processes.append(psutil.Process(child.pid))
        return {}

    def locate(self, state, session):
        return {}

    def ask(self, state, session):
        more = len(state.asked) < state.settings.questions
        return {"question": Question(action="ask", kind="why", question="Why?") if more else None}

    def answer(self, state, session):
        answer = Answer(evidence="None.", answer="Because.", implication="None.")
        return {"findings": [*state.findings, Finding(attempt=1, round=0, question=state.question, answer=answer)]}

    def hypothesize(self, state, session):
        return {"hypothesis": SkepticalHypothesis(**HYPOTHESIS)}

    def patch(self, state, session):
        return {"reason": "the stand-in has no patch"}
