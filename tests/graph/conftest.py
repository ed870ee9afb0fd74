import pytest

from pracrepair import build_graph
from tests.support.endpoint import Endpoint
from tests.support.shop import debugger, shop_project
from tests.support.stand_ins import StandIns


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return shop_project(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def repair(shop):
    """Invokes the graph against a scripted endpoint, and gives the result and that endpoint."""

    def invoke(script=debugger, project=shop, at=("Packer#boxes",), **options):
        with Endpoint(script) as server:
            given = {
                "project": str(project),
                "at": list(at),
                "model": "m",
                "options": {"base_url": server.url, **options},
            }
            return build_graph().invoke(given), server

    return invoke


@pytest.fixture
def stand_ins(monkeypatch, tmp_path):
    return StandIns(monkeypatch, tmp_path)
