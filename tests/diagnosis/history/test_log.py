import pytest

from pracrepair.diagnosis.history.line_history import history_of_line
from pracrepair.diagnosis.history.log import Log
from pracrepair.errors import UsageError
from pracrepair.project.copy.git import GitError
from tests.support.projects import write_files
from tests.support.shop_history import commit, git

LONG = "".join(f"line {number}\n" for number in range(20))


def test_changes_come_newest_first_and_under_todays_names(tmp_path):
    commit(tmp_path, "First", {"old ü.txt": LONG})
    edit = commit(tmp_path, "Edit", {"old ü.txt": LONG + "more\n"})
    git(tmp_path, "mv", "old ü.txt", "new.txt")
    commit(tmp_path, "Rename")
    write_files(tmp_path, {"new.txt": LONG})
    log = Log(tmp_path)
    uncommitted, _, edited, _ = log.changes()
    assert (uncommitted.commit, edited.commit) == ("uncommitted", edit)
    assert [file.path for file in (*uncommitted.files, *edited.files)] == ["new.txt", "new.txt"]
    assert edited.files[0].before.read() == LONG.encode()


def test_a_change_on_a_merged_branch_is_listed_in_its_own_commit(tmp_path):
    first = commit(tmp_path, "First", {"a.txt": "a\n", "b.txt": "b\n"})
    git(tmp_path, "checkout", "-b", "side")
    side = commit(tmp_path, "Side", {"a.txt": "A\n"})
    git(tmp_path, "checkout", "-")
    main = commit(tmp_path, "Main", {"b.txt": "B\n"})
    git(tmp_path, "merge", "side", "-m", "Merge")
    log = Log(tmp_path, since=first)
    _, merge, older = log.changes()
    assert (merge.parents, [file.path for file in merge.files], older.commit) == ((main, side), ["a.txt"], main)
    assert [change.commit for change in log.merged(merge, side)] == [side]


def test_a_project_below_the_top_sees_only_its_own_files(tmp_path):
    commit(tmp_path, "First", {"shop/a.txt": "a\n", "other/a.txt": "a\n"})
    commit(tmp_path, "Elsewhere", {"other/a.txt": "b\n"})
    assert [[file.path for file in change.files] for change in Log(tmp_path / "shop").changes()] == [[], ["a.txt"]]


@pytest.mark.parametrize("name", ["v9", "--output=x"])
def test_an_unknown_good_commit_is_refused(tmp_path, name):
    commit(tmp_path, "First", {"a.txt": "a\n"})
    with pytest.raises(UsageError, match=f"Git knows no commit {name}"):
        Log(tmp_path, since=name)


def test_a_lines_history_follows_it_past_uncommitted_edits(tmp_path):
    commit(tmp_path, "Start", {"shop/A.java": "a\nlimit = 50\n"})
    commit(tmp_path, "Raise the limit", {"shop/A.java": "a\nlimit = 75\n"})
    write_files(tmp_path, {"shop/A.java": "new\na\nlimit = 75\n"})
    told = history_of_line(tmp_path / "shop", "A.java", 3)
    assert told[0].endswith("Raise the limit")
    assert told[1:3] == ["-limit = 50", "+limit = 75"]
    assert history_of_line(tmp_path / "shop", "A.java", 1) == ["This line is not committed yet."]


def test_a_partial_clone_is_listed_past_a_rename_whose_contents_it_lacks(tmp_path):
    origin = tmp_path / "origin"
    commit(origin, "First", {"old.txt": LONG})
    git(origin, "mv", "old.txt", "new.txt")
    commit(origin, "Rename and edit", {"new.txt": LONG + "more\n"})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "partial")
    _, renamed, _ = Log(tmp_path / "partial").changes()
    assert [file.path for file in renamed.files] == ["new.txt", "old.txt"]
    with pytest.raises(GitError, match="This partial clone lacks old files"):
        renamed.files[1].before.read()
