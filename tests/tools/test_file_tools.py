import pytest

from pracrepair.errors import BadReference
from pracrepair.settings import Settings
from pracrepair.tools.file_tools import get_history_of_line, read_file, search_text
from pracrepair.workspace.workspace import Workspace
from tests.support.projects import maven_project, price, price_test, write_files
from tests.support.shop_history import commit

pytestmark = pytest.mark.jvm

RESOURCES = "src/main/resources"
HIDDEN = {
    ".env": "A=hunter2\n",
    "local.properties": "a=hunter2\n",
    f"{RESOURCES}/server.pem": "hunter2\n",
    f"{RESOURCES}/service.json": '{"a": "-----BEGIN PRIVATE KEY----- hunter2"}\n',
    f"{RESOURCES}/vault/notes.txt": "hunter2\n",
}
SHOWN = {
    f"{RESOURCES}/shop.properties": "greeting=Grüße\r\ndb.password=hunter2\r\n".encode("latin-1"),
    ".gitignore": "local.properties\n",
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    outside = write_files(tmp_path_factory.mktemp("outside"), {"linked.txt": "hunter2\n"})
    project = maven_project(tmp_path_factory.mktemp("shop"), price(2) | price_test() | HIDDEN | SHOWN)
    (project / "linked.txt").symlink_to(outside / "linked.txt")
    commit(project, "Set the price")
    with Workspace(project, Settings(exclude=("vault",))) as opened:
        yield opened


def test_text_is_found_in_any_file_whatever_its_case_and_encoding(workspace):
    assert f"{RESOURCES}/shop.properties\n  1| greeting=Grüße" in search_text(workspace, text="grÜße")
    assert "pom.xml" in search_text(workspace, text="junit")
    assert "pom.xml" not in search_text(workspace, text="junit", path="*.java")


def test_a_secret_can_be_neither_read_nor_guessed(workspace):
    assert "2| db.password=[masked]" in read_file(workspace, path="shop.properties")
    assert search_text(workspace, text="hunter").endswith("None.")


@pytest.mark.parametrize("path", [*HIDDEN, "linked.txt", "../linked.txt", ".git/config"])
def test_ignored_files_keys_excluded_paths_and_files_outside_are_not_shown(workspace, path):
    with pytest.raises(BadReference):
        read_file(workspace, path=path)


def test_a_lines_history_has_its_commits_message(workspace):
    assert "Set the price" in get_history_of_line(workspace, path="Price.java", line=4)
