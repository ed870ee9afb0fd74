import pytest

from pracrepair.llm.endpoint import Endpoint
from pracrepair.llm.exchanges import ExchangeLog
from pracrepair.llm.messages import Prompt
from pracrepair.llm.model import Model
from pracrepair.settings import load_settings
from pracrepair.values.decisions import Answer


class Client:
    """A model as a node holds it, asking for an Answer."""

    def __init__(self, folder, url, deadline=None, cancelled=None, chat=None, **settings):
        self.exchanges = ExchangeLog(folder)
        chosen = load_settings(folder, {"model": "scripted", "base_url": url, **settings})
        self._model = Model(Endpoint(chosen, chat), self.exchanges, chosen, deadline, cancelled)
        self._step = 0

    def ask(self, text="# Your task\nAnswer.", **options):
        self._step += 1
        return self._model.decide(Prompt("answer", self._step, "You debug.", text), Answer, **options).answer


@pytest.fixture
def client(tmp_path):
    return lambda server, **settings: Client(tmp_path, server and server.url, **settings)


@pytest.fixture
def client_of(client, monkeypatch):
    """A client that reaches a provider's imitation as a user would reach the provider: by name and variables."""

    def connect(imitation, **settings):
        for name, value in imitation.environment.items():
            monkeypatch.setenv(name, value)
        return client(None, **{"model": imitation.model, **settings})

    return connect


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the retry policy sleeps, which pass at once."""
    slept = []
    monkeypatch.setattr("pracrepair.llm.cancelling.sleep", slept.append)
    return slept
