import os

from pracrepair.project.copy.slot import MOST_COPIES, Slot, remove_unused_copies
from pracrepair.project.copy.snapshot import Snapshot
from tests.support.projects import write_files


def test_edits_are_new_changed_and_deleted_files_but_no_build_output(tmp_path):
    before = Snapshot.take(write_files(tmp_path, {"pom.xml": "", "a.txt": "a", "old/b.txt": "b", "same.txt": "s"}))
    (tmp_path / "old/b.txt").unlink()
    (tmp_path / "old").rmdir()
    write_files(tmp_path, {"a.txt": "A", "new/c.txt": "c", "same.txt": "s", "target/A.class": ""})
    edits = Snapshot.take(tmp_path, (), before).edits_since(before)
    assert edits.files == {"a.txt": b"A", "new/c.txt": b"c", "old/b.txt": None}
    assert edits.folders == {"new": True, "old": False}


def test_an_edit_that_keeps_size_and_time_is_seen(tmp_path):
    file = write_files(tmp_path, {"a.txt": "a"}) / "a.txt"
    os.utime(file, (1, 1))
    before = Snapshot.take(tmp_path)
    file.write_text("b")
    os.utime(file, (1, 1))
    assert Snapshot.take(tmp_path, (), before).edits_since(before).files == {"a.txt": b"b"}


def test_a_new_link_asks_for_a_new_copy(tmp_path):
    before = Snapshot.take(write_files(tmp_path, {"a.txt": "a"}))
    (tmp_path / "link").symlink_to("a.txt")
    assert Snapshot.take(tmp_path, (), before).edits_since(before).beyond == "link has changed"


def test_only_the_latest_copies_and_the_open_ones_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("PRACREPAIR_HOME", str(tmp_path))
    slots = [Slot(f"key{number}") for number in range(MOST_COPIES + 2)]
    for age, slot in enumerate(reversed(slots)):
        os.utime(slot.folder, (0, slot.folder.stat().st_mtime - 100 * age))
    for slot in slots[1:]:
        slot.release()
    remove_unused_copies()
    assert [slot.folder.is_dir() for slot in slots] == [True, False, *[True] * MOST_COPIES]
    slots[0].release()
