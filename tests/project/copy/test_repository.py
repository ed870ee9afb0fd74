import pytest

from pracrepair.project.copy.repository import Repository
from pracrepair.project.copy.working_copy import copy_project, root_in
from tests.support.projects import contents, write_files
from tests.support.shop_history import commit, git


@pytest.fixture
def clone(tmp_path):
    top = write_files(tmp_path / "my clone", {"services/shop/A.java": "a", "services/shop/B.java": "b"})
    commit(top)
    git(top, "tag", "v1")
    git(top, "pack-refs", "--all")
    return top


def copy_of(origin, tree):
    copy_project(origin, tree)
    Repository.around(origin).lend_to(root_in(tree, origin))
    return root_in(tree, origin)


@pytest.mark.parametrize("inside", [".", "services", "services/shop"])
def test_git_sees_in_the_copy_the_tag_and_the_uncommitted_change(clone, tmp_path, inside):
    write_files(clone, {"services/shop/B.java": "changed"})
    root = copy_of(clone / inside, tmp_path / "copy")
    assert git(root, "describe", "--tags") == "v1"
    assert git(root, "status", "--porcelain") == "M services/shop/B.java"


def test_what_git_writes_in_the_copy_never_reaches_the_user(clone, tmp_path):
    git(clone, "config", "core.worktree", str(clone))
    git(clone, "config", "core.hooksPath", str(clone / "hooks"))
    git(clone, "remote", "add", "origin", str(tmp_path / "theirs"))
    before = contents(clone)
    root = copy_of(clone, tmp_path / "copy")
    commit(write_files(root, {"services/shop/A.java": "patched"}))
    git(root, "tag", "--delete", "v1")
    git(root, "gc", "--prune=now")
    assert git(root, "show", "HEAD:services/shop/A.java", "HEAD~:services/shop/A.java") == "patcheda"
    assert (git(root, "remote"), git(root, "rev-parse", "--git-path", "hooks")) == ("", ".git/hooks")
    assert contents(clone) == before


@pytest.mark.parametrize("files", [{".git": "gitdir: ../gone"}, {".git/HEAD": ""}])
def test_a_broken_repository_counts_as_none(tmp_path, files):
    assert Repository.around(write_files(tmp_path, files)) is None
