import pytest

from pracrepair.decisions import Answer
from pracrepair.llm.endpoint import Endpoint
from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.llm.model import Model, Prompt
from pracrepair.settings import Settings


class Client:
    """A model as a node holds it, asking for an Answer."""

    def __init__(self, folder, url, deadline=None, cancelled=None, **settings):
        self.exchanges = ExchangeLog(folder)
        chosen = Settings(**{"model": "scripted", "base_url": url, **settings})
        self._model = Model(Endpoint(chosen), self.exchanges, chosen, deadline, cancelled)
        self._step = 0

    def ask(self, text="# Your task\nAnswer.", **options):
        self._step += 1
        return self._model.decide(Prompt("answer", self._step, "You debug.", text), Answer, **options).answer


@pytest.fixture
def client(tmp_path):
    return lambda server, **settings: Client(tmp_path, server and server.url, **settings)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the retry policy sleeps, which pass at once."""
    slept = []
    monkeypatch.setattr("pracrepair.llm.cancelling.sleep", slept.append)
    return slept
