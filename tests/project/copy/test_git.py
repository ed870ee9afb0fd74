import pytest

from pracrepair.diagnosis.history.line_history import history_of_line
from pracrepair.diagnosis.history.log import Log
from pracrepair.project.copy.git import GitError, git_bytes, git_text, has_commits
from tests.support.shop_history import commit, git


def test_a_warning_is_no_part_of_the_answer(tmp_path):
    first = commit(tmp_path, "First", {"a.txt": "a\n"})
    git(tmp_path, "branch", "twice")
    git(tmp_path, "tag", "twice")
    assert git_text(tmp_path, "rev-parse", "twice") == f"{first}\n"


def test_a_failure_has_gits_own_reason(tmp_path):
    commit(tmp_path, "First", {"a.txt": "a\n"})
    with pytest.raises(GitError, match=r"`git cat-file` failed: path 'b.txt' does not exist in 'HEAD'\."):
        git_bytes(tmp_path, "cat-file", "blob", "HEAD:b.txt")


def test_a_machine_without_git_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="Cannot start git"):
        git_bytes(tmp_path, "status")


def test_a_repository_of_another_owner_is_refused_until_the_user_trusts_it(tmp_path, monkeypatch):
    commit(tmp_path, "First", {"a.txt": "a\n"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    with pytest.raises(GitError, match=f"dubious ownership.*git config --global --add safe.directory {tmp_path}"):
        has_commits(tmp_path)
    git(tmp_path, "config", "--global", "--add", "safe.directory", str(tmp_path))
    assert has_commits(tmp_path)


def test_the_users_configuration_and_variables_change_no_answer(tmp_path, monkeypatch):
    commit(tmp_path, "Start", {"A.java": "limit = 50\n"})
    commit(tmp_path, "Raise the limit, é", {"A.java": "limit = 75\n"})
    plain = history_of_line(tmp_path, "A.java", 1), list(Log(tmp_path).changes())
    habits = {"color.diff": "always", "blame.ignoreRevsFile": "gone", "diff.external": "false", "diff.noprefix": "1"}
    habits |= {"diff.orderFile": "gone", "log.showRoot": "false", "i18n.logOutputEncoding": "UTF-16"}
    for name, value in habits.items():
        git(tmp_path, "config", name, value)
    variables = {"GIT_DIR": "elsewhere", "GIT_LITERAL_PATHSPECS": "1", "GIT_EXTERNAL_DIFF": "false"}
    variables |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "color.ui", "GIT_CONFIG_VALUE_0": "always"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert (history_of_line(tmp_path, "A.java", 1), list(Log(tmp_path).changes())) == plain
    assert plain[0][1:3] == ["-limit = 50", "+limit = 75"]
