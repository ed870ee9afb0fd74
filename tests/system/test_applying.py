"""`apply` writes every file or none, and changes nothing about a file but its content."""

import errno
import itertools
import os
import signal
import sys
from pathlib import Path

import pytest

from pracrepair.errors import EnvironmentFault, UsageError
from pracrepair.runs import Run
from pracrepair.state import State
from pracrepair.values.records import DELETED
from tests.support.command import pracrepair, snapshot
from tests.support.projects import write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX owners, limits and signals")

BEFORE = {"A.java": b"old a", "B.java": b"old b, which shrinks", "C.java": b"old c"}
AFTER = {"A.java": b"new a, longer", "B.java": b"new b", "C.java": b"new c" * 1000}
WITH_LITTLE_SPACE = """
import resource, sys
from pracrepair.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
sys.exit(main())
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    for name, content in BEFORE.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def run(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path / "home"))
    run = Run.new()
    run.save(State(project=str(project), run=run.id, status="plausible"))
    run.save_patch(BEFORE, AFTER, b"a diff")
    return run


def contents(project):
    return {str(path): content for path, content in snapshot(project).items()}


def test_owner_mode_and_links_stay(project, run, tmp_path):
    if os.geteuid() == 0:
        os.chown(project / "A.java", 1234, 1234)
    (project / "A.java").chmod(0o664)
    (tmp_path / "hard").hardlink_to(project / "A.java")
    (project / "B.java").rename(project / "real")
    (project / "B.java").symlink_to("real")
    before = (project / "A.java").stat()
    assert run.apply() == list(AFTER)
    assert contents(project) == AFTER | {"real": AFTER["B.java"]}
    assert (project / "A.java").stat()[:6] == before[:6]  # Mode, inode, device, links, owner and group.
    assert (tmp_path / "hard").read_bytes() == AFTER["A.java"]
    assert (project / "B.java").is_symlink()
    assert run.apply() == []


def test_a_read_only_file_is_announced_and_stays_so(project, run, caplog):
    (project / "C.java").chmod(0o444)
    run.apply()
    assert (contents(project), (project / "C.java").stat().st_mode & 0o777) == (AFTER, 0o444)
    assert "C.java is read-only. It was patched all the same" in caplog.text


def test_one_file_under_two_names_is_not_patched_in_two_ways(project, run):
    (project / "twin").hardlink_to(project / "A.java")
    run.save_patch({"A.java": b"old a", "twin": b"old a"}, {"A.java": b"one", "twin": b"other"}, b"a diff")
    with pytest.raises(UsageError, match="are one file"):
        run.apply()
    assert (project / "A.java").read_bytes() == b"old a"


def test_when_space_runs_out_the_files_already_written_are_put_back(project, run):
    ran = pracrepair("apply", entry=("-c", WITH_LITTLE_SPACE))
    assert (ran.code, contents(project)) == (3, BEFORE)
    assert "C.java: File too large. Nothing was changed." in ran.stderr
    assert (pracrepair("apply").code, contents(project)) == (0, AFTER)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_stop_between_files_leaves_none_written_however_often_it_comes(project, run, monkeypatch, name):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(getattr(signal, name)))
    with pytest.raises(KeyboardInterrupt):
        run.apply()
    assert contents(project) == BEFORE


def test_a_file_that_cannot_be_put_back_is_named_with_its_old_content(project, run, monkeypatch):
    def broken_disk(_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    monkeypatch.setattr(os, "fsync", broken_disk)
    with pytest.raises(EnvironmentFault, match="could not be put back") as raised:
        run.apply()
    backup = run.folder / "before/A.java"
    assert f"{backup} to {project / 'A.java'}" in str(raised.value)
    assert backup.read_bytes() == BEFORE["A.java"]


KILLED_AT_A_STEP = """
import os, sys
from pracrepair.runs import Run
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("open", "os.remove", "os.rename") and sys.argv[2] in str(arguments[0]):
        if not (left := left - 1):
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
Run.named("last").apply()
"""


def test_a_kill_at_any_step_leaves_no_other_file_and_the_next_apply_finishes(project, run):
    after = {"A.java": b"new a", "B.java": DELETED, "C.java": DELETED, "D.java": b"new d"}
    run.save_patch(BEFORE, after, b"a diff")
    for step in itertools.count(1):
        (project / "D.java").unlink(missing_ok=True)
        write_files(project, BEFORE)
        killed = pracrepair(step, project, entry=("-c", KILLED_AT_A_STEP)).code
        assert contents(project).keys() <= after.keys()
        run.apply()
        assert contents(project) == {"A.java": b"new a", "D.java": b"new d"}
        if not killed:
            break
    assert step > 4


def test_when_a_file_cannot_be_deleted_all_others_are_put_back(project, run, monkeypatch):
    def unlink(path, missing_ok=False, really=Path.unlink):
        if path == project / "C.java":
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        really(path, missing_ok)

    run.save_patch(BEFORE, {"A.java": b"new a", "B.java": DELETED, "C.java": DELETED, "new/D.java": b"d"}, b"a diff")
    (project / "B.java").chmod(0o750)
    monkeypatch.setattr(Path, "unlink", unlink)
    with pytest.raises(EnvironmentFault, match=r"C.java: Permission denied\. Nothing was changed"):
        run.apply()
    assert (contents(project), (project / "B.java").stat().st_mode & 0o777) == (BEFORE, 0o750)
