import shutil
import zipfile

import pytest

from pracrepair.errors import BadReference
from pracrepair.settings import Settings
from pracrepair.tools.file_tools import get_history_of_line, read_file, search_text
from pracrepair.tools.library_tools import get_library_class
from pracrepair.workspace.workspace import Workspace
from tests.support.projects import maven_project, price, price_test, write_files
from tests.support.shop_history import commit, git

pytestmark = pytest.mark.jvm

LIBRARY = "org.apache.commons:commons-lang3:3.17.0"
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
    files = price(2) | price_test() | HIDDEN | SHOWN
    project = maven_project(tmp_path_factory.mktemp("shop"), files, dependencies=[LIBRARY])
    (project / "linked.txt").symlink_to(outside / "linked.txt")
    commit(project, "Set the price")
    with Workspace(project, Settings(exclude=("vault",))) as opened:
        opened.refresh()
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


def test_a_library_class_is_shown_by_its_signatures_or_by_the_sources_beside_its_jar(workspace, tmp_path, monkeypatch):
    [module] = workspace.project.layout.modules
    original = next(entry for entry in module.compile_class_path if "lang3" in entry.name)
    (tmp_path / "3.17.0").mkdir()
    jar = tmp_path / "3.17.0" / original.name
    shutil.copy(original, jar)
    tests = module.tests.model_copy(update={"class_path": ()})
    modules = (module.model_copy(update={"compile_class_path": (jar,), "tests": tests}),)
    monkeypatch.setattr(workspace.project, "layout", workspace.project.layout.model_copy(update={"modules": modules}))
    signatures = get_library_class(workspace, name="StringUtils", member="isBlank")
    assert "public static boolean isBlank(CharSequence);" in signatures
    assert "isEmpty" not in signatures
    source = "package org.apache.commons.lang3;\nclass StringUtils {\n  boolean isBlank() { return marker; }\n}\n"
    with zipfile.ZipFile(jar.with_stem(f"{jar.stem}-sources"), "w") as archive:
        archive.writestr("org/apache/commons/lang3/StringUtils.java", source)
    assert "return marker;" in get_library_class(workspace, name="StringUtils", member="isBlank")


def test_a_class_of_the_jdk_is_shown_too(workspace):
    assert "orElseThrow" in get_library_class(workspace, name="java.util.Optional")


@pytest.mark.parametrize("name", ["NoSuchClass", "-J-version", "../Price.class"])
def test_an_unknown_library_class_is_answered_with_advice(workspace, name):
    with pytest.raises(BadReference, match="class"):
        get_library_class(workspace, name=name)


@pytest.fixture
def nested(tmp_path):
    """A project with a repository inside it, and in each a file that only Git knows to be ignored."""
    project = maven_project(tmp_path, price(2) | price_test())
    for folder in (project / "part", project):
        commit(folder, "Start", {"shown.txt": "plain\n"})
        write_files(folder, {".git/info/exclude": "local.txt\n", "local.txt": "hunter2\n"})
    with Workspace(project, Settings()) as opened:
        opened.refresh()
        yield opened


def test_what_git_ignores_stays_hidden_in_a_submodule_after_a_warning_and_when_git_refuses(nested, monkeypatch):
    def shown():
        return sorted(file.path for file in nested.files if not file.hidden and file.path.endswith(".txt"))

    assert shown() == ["part/shown.txt", "shown.txt"]
    git(nested.project.origin, "config", "core.fsyncObjectFiles", "true")  # Git warns that it is deprecated.
    assert shown() == ["part/shown.txt", "shown.txt"]
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert shown() == []
